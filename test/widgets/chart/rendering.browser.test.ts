import { beforeAll, describe, expect, test } from "vitest";
import { gallery } from "../../support/chart-gallery.ts";
import { collectFindings, getFrameText, openWidget, saveScreenshot } from "../../support/frame.ts";
import { startServer } from "../../support/server.ts";

let client;
beforeAll(async () => {
  client = await (await startServer()).client();
});

/** Runs in the browser: every label that overlaps another, leaves its panel or is too small to read. */
function labelFaults() {
  const faults: string[] = [];
  let measured = 0;
  for (const panel of document.querySelectorAll(".wg-chart, .wg-metric")) {
    const bounds = panel.getBoundingClientRect();
    const labels = [
      ...panel.querySelectorAll(
        "text, [class$=-title], .wg-chart-side > *, .wg-chart-bottom span, .wg-chart-name, .wg-chart-figure, .wg-metric > *",
      ),
    ]
      .map((element) => ({ element, box: element.getBoundingClientRect() }))
      .filter(({ element, box }) => element.textContent && box.width > 0);
    measured += labels.length;
    labels.forEach(({ element, box }, index) => {
      const name = `${panel.firstElementChild?.textContent}: "${element.textContent}"`;
      if (box.left < bounds.left || box.right > bounds.right || box.bottom > bounds.bottom)
        faults.push(`${name} is clipped`);
      if (Number.parseFloat(getComputedStyle(element).fontSize) < 12) faults.push(`${name} is too small`);
      for (const { element: other, box: next } of labels.slice(index + 1)) {
        const across = Math.min(box.right, next.right) - Math.max(box.left, next.left);
        const down = Math.min(box.bottom, next.bottom) - Math.max(box.top, next.top);
        if (across > 0.5 && down > 0.5) faults.push(`${name} overlaps "${other.textContent}"`);
      }
    });
  }
  for (const { firstChild } of document.querySelectorAll(".wg-metric-value")) {
    const range = new Range();
    range.selectNode(firstChild as Node);
    if (/^\S{1,16}$/.test(`${range}`) && range.getClientRects().length > 1) faults.push(`${range} wraps`);
  }
  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth) faults.push("the page scrolls sideways");
  return measured > 200 ? faults : [`only ${measured} labels were found`];
}

const WIDTHS = [320, 360, 430, 540, 700, 900, 1280];

describe("labels neither collide nor clip", () => {
  const input = { widget: "group", data: { items: gallery } };

  test("in the frame, which also passes axe in light and dark", async () => {
    const live = await openWidget(client, input);
    await live.frame.locator("button.wg-chart-entry").first().waitFor();
    for (const width of WIDTHS) {
      await live.page.setViewportSize({ width, height: 700 });
      await live.changeContext({ containerDimensions: { width } });
      await expect.poll(() => live.frame.evaluate("innerWidth")).toBe(width);
      await live.settle();
      await expect.poll(() => live.frame.evaluate(labelFaults), { message: `at ${width} px` }).toEqual([]);
    }
    expect(await collectFindings(live)).toEqual([]);
    await live.changeContext({ theme: "dark" });
    expect(await collectFindings(live)).toEqual([]);
  });

  test("on a page without script", async () => {
    const { content } = await client.callTool({
      name: "render_widget",
      arguments: { ...input, format: "page" },
    });
    const live = await openWidget(client, { widget: "card", data: "" });
    const page = await live.page.context().browser().newPage();
    await page.setContent(content[0].text);
    for (const width of WIDTHS) {
      await page.setViewportSize({ width, height: 700 });
      expect(await page.evaluate(labelFaults), `at ${width} px`).toEqual([]);
    }
    await page.close();
  });
});

describe("a reader", () => {
  const data = [
    { month: "2025-01", online: 10, retail: 400 },
    { month: "2025-02", online: 20, retail: null },
    { month: "2025-03", online: 30, retail: 600 },
  ];
  const open = (hints, options?) =>
    openWidget(client, { widget: "chart", data, hints: { y: ["online", "retail"], ...hints } }, options);
  const tooltip = (live) =>
    expect.poll(async () => (await getFrameText(live, ".wg-chart-tooltip")).replace(/\s+/g, " "));

  test("sees the values under the pointer, in a tooltip that stays inside a narrow chart", async () => {
    const live = await open({ stacked: true }, { viewport: { width: 320, height: 600 } });
    const plot = live.frame.locator(".wg-chart-plot");
    const { width } = await plot.boundingBox();
    await plot.hover({ position: { x: width - 5, y: 20 } });
    await tooltip(live).toBe("Mar 2025 Online 30 Retail 600 Total 630");
    await plot.hover({ position: { x: width / 2, y: 20 } });
    await tooltip(live).toBe("Feb 2025 Online 20");
    const [box, panel] = await Promise.all(
      [".wg-chart-tooltip", ".wg-chart"].map((each) => live.frame.locator(each).boundingBox()),
    );
    expect(box.x).toBeGreaterThanOrEqual(panel.x);
    expect(box.x + box.width).toBeLessThanOrEqual(panel.x + panel.width);
    await live.frame.locator(".wg-chart-legend").hover();
    await tooltip(live).toBe("");
  });

  test("navigates the values by keyboard, on the dates as written in any time zone", async () => {
    const live = await open({ type: "line" }, { hostContext: { timeZone: "America/Los_Angeles" } });
    await live.frame.locator("button.wg-chart-entry").last().focus();
    for (const [key, expected] of [
      ["Tab", ""],
      ["ArrowRight", "Jan 2025 Online 10 Retail 400"],
      ["End", "Mar 2025 Online 30 Retail 600"],
      ["ArrowLeft", "Feb 2025 Online 20"],
      ["Escape", ""],
      ["Home", "Jan 2025 Online 10 Retail 400"],
    ]) {
      await live.page.keyboard.press(key);
      await tooltip(live).toBe(expected);
    }
    expect(await collectFindings(live)).toEqual([]);
    await saveScreenshot(live, "chart-keyboard");
  });

  test("switches a series off, and the axis follows", async () => {
    const live = await open({ type: "bar" });
    const top = () => expect.poll(() => getFrameText(live, ".wg-chart-side > :last-child"));
    const retail = live.frame.getByRole("button", { name: "Retail" });
    await top().toBe("600");
    await retail.press("Enter");
    await top().toBe("30");
    expect(await retail.getAttribute("aria-pressed")).toBe("false");
    await live.page.keyboard.press("Space");
    await top().toBe("600");
  });

  test("points at a slice of a donut, and takes one out of the total", async () => {
    const live = await openWidget(client, {
      widget: "chart",
      data: { a: 75, b: 25 },
      hints: { type: "donut" },
    });
    await live.frame.locator(".wg-chart-plot").hover({ position: { x: 40, y: 40 } });
    await tooltip(live).toBe("b Value 25");
    await live.frame.locator("button[value=a]").click();
    await expect.poll(() => getFrameText(live, ".wg-chart-total b")).toBe("25");
  });

  test("finds the name of a point in a scatter chart", async () => {
    const cars = [
      ["Coupe", 90, 30],
      ["Van", 200, 12],
    ].map(([model, power, range]) => ({ model, power, range }));
    const live = await openWidget(client, { widget: "chart", data: cars, hints: { type: "scatter" } });
    await live.frame.locator(".wg-chart-plot").hover({ position: { x: 5, y: 5 } });
    await tooltip(live).toBe("Coupe Power 90 Range 30");
  });
});
