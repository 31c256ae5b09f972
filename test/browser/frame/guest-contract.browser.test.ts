// The frame in hosts with non-default capabilities and context.
import { expect, test } from "vitest";
import {
  collectFindings,
  getFrameText,
  getToolCallArguments,
  openView,
  openWidget,
} from "../../support/frame.ts";
import { card, createCrateRows, table } from "../../support/frame-fixtures.ts";
import { startServer } from "../../support/server.ts";

const server = await startServer();
const client = await server.client();
const getComputedProperty = (live, selector: string, property: string) =>
  live.frame
    .locator(selector)
    .evaluate((element, name) => getComputedStyle(element).getPropertyValue(name), property);

test.each(["both", "html", "widget", "page", "app"])(
  "a stripped result of the format %s renders",
  async (format) => {
    const live = await openWidget(client, { ...card, format }, { profile: "stripped" });
    expect(await getFrameText(live, ".wg-card")).toContain("16 m");
    expect(await collectFindings(live)).toEqual([]);
  },
);

test("a host that does not advertise MCP Apps gets the frame, and all of a stripped table", async () => {
  const clientWithoutUi = await server.client({ ui: false });
  const live = await openWidget(
    clientWithoutUi,
    { widget: "table", data: createCrateRows(5000) },
    { profile: "stripped" },
  );
  await live.frame.getByRole("button", { name: "Last page" }).click();
  await expect.poll(() => getFrameText(live, "tbody")).toContain("Crate 5000");
});

test("the host's variables become tokens", async () => {
  const pairs = [
    ["--color-text-secondary", "muted", "rgb(1, 1, 1)"],
    ["--color-border-primary", "border", "rgb(2, 2, 2)"],
    ["--color-text-info", "accent", "rgb(3, 3, 3)"],
    ["--border-radius-md", "radius", "4px"],
    ["--shadow-sm", "shadow", "0 0 5px red"],
  ];
  const variables = Object.fromEntries(pairs.map(([name, , value]) => [name, value]));
  const live = await openWidget(client, card, { hostContext: { styles: { variables } } });
  for (const theme of ["light", "dark"] as const) {
    await live.changeContext({ theme });
    for (const [, token, value] of pairs)
      expect(await getComputedProperty(live, ".wg-card", `--wg-${token}`)).toBe(value);
  }
});

test("safe area insets become padding, and a fixed container height is not overridden", async () => {
  const safeAreaInsets = { top: 1, right: 2, bottom: 30, left: 4 };
  const live = await openWidget(client, table, { hostContext: { safeAreaInsets } });
  expect(await getComputedProperty(live, "body", "padding")).toBe("1px 2px 30px 4px");
  await live.changeContext({ containerDimensions: { width: 760, height: 500 } });
  await expect.poll(() => live.frame.evaluate("document.documentElement.style.height")).toBe("");
});

test("content beyond the host's maxHeight is scrollable", async () => {
  const hostContext = { containerDimensions: { width: 760, maxHeight: 120 } };
  const live = await openWidget(client, table, { hostContext });
  await live.page.locator("iframe").evaluate((iframe) => iframe.style.setProperty("max-height", "120px"));
  await live.page.mouse.move(300, 20);
  await live.page.mouse.wheel(0, 2000);
  await expect.poll(() => live.frame.evaluate("scrollY")).toBeGreaterThan(0);
});

test("a row has twelve columns, and cells beyond them wrap", async () => {
  const createCell = (span: number) => ({ widget: "card", span, props: { data: span } });
  const layout = [{ row: [3, 9, 6].map(createCell) }];
  const live = await openView(client, { layout }, { viewport: { width: 1200, height: 700 } });
  const [small, large, wrapped] = await live.frame
    .locator("[data-wg-cell]")
    .evaluateAll((elements) => elements.map((element) => element.getBoundingClientRect().toJSON()));
  expect([large.top, wrapped.left]).toEqual([small.top, small.left]);
  expect(wrapped.top).toBeGreaterThan(small.top);
  expect(wrapped.width).toBeCloseTo((small.width + large.width) / 2, 0);
});

test("a form in a dashboard can write to the conversation, and then sets no key", async () => {
  const props = { data: { fields: [{ name: "city", value: "Oslo" }] }, hints: { mode: "message" } };
  const live = await openView(client, { layout: [{ row: [{ widget: "form", props }] }] });
  await live.frame.getByRole("button", { name: "Send" }).click();
  await expect.poll(() => live.recording.messages).toEqual(["City: Oslo"]);
  expect(getToolCallArguments(live, "refresh-view")).toEqual([]);
});

test("a stripped dashboard is read from its view, and its steps do not run again", async () => {
  const layout = [{ row: [{ widget: "card", props: { data: card.data } }] }];
  const live = await openView(client, { layout }, { profile: "stripped" });
  expect(await getFrameText(live)).toContain("16 m");
  expect(live.recording.toolCalls.map(({ name }) => name)).toEqual(["get_view"]);
});
