import { beforeAll, expect, test } from "vitest";
import {
  collectFindings,
  getFrameText,
  getToolCallArguments,
  interceptToolCalls,
  openView,
  openWidget,
  saveScreenshot,
} from "../../support/frame.ts";
import { callTool, startServer } from "../../support/server.ts";
import { gallery, invoices } from "../../support/widget-gallery.ts";
import { loadDataset } from "../../support/widgets.ts";

let client;
beforeAll(async () => {
  client = await (await startServer()).client();
});

const toToolInput = ({ kind, ...rest }) => ({ widget: kind, ...rest });
const cars = {
  widget: "table",
  data: loadDataset("cars").slice(0, 40),
  hints: { columns: ["Name", "Horsepower"] },
};
/** Too large for a result, so its rows stay on the server. */
const films = { ...toToolInput(gallery.tables.data.items[1]), data: loadDataset("movies") };

const clickButton = (live, name) => live.frame.getByRole("button", { name, exact: true }).click();
const fillSearch = (live, text) => live.frame.getByRole("searchbox").fill(text);
const pollFirstCell = (live) => expect.poll(() => getFrameText(live, ".wg-table-cell"));
const pollRange = (live) => expect.poll(() => getFrameText(live, ".wg-table-footer [role=status]"));

test("sorts, pages and searches in the frame, by mouse and keyboard", async () => {
  const live = await openWidget(client, cars);
  await pollRange(live).toBe("1–25 of 40 rows");
  await clickButton(live, "Horsepower");
  await pollFirstCell(live).toBe("volkswagen 1131 deluxe sedan");
  await live.page.keyboard.press("Enter");
  await pollFirstCell(live).toBe("pontiac catalina");
  expect(await live.frame.locator("th").last().getAttribute("aria-sort")).toBe("descending");

  await clickButton(live, "Last page");
  await pollRange(live).toBe("26–40 of 40 rows");
  expect(await live.frame.evaluate("document.activeElement.ariaLabel")).toBe("Last page");
  await fillSearch(live, "TOYOTA");
  await pollRange(live).toBe("2 matches in 40 rows");
  await fillSearch(live, "zeppelin");
  await expect.poll(() => getFrameText(live, ".wg-empty")).toBe("No rows match your search");
  expect(getToolCallArguments(live, "get_view")).toEqual([]);
  expect(await collectFindings(live)).toEqual([]);
});

test("sorting, search and export cover the rows that stayed on the server", async () => {
  const live = await openWidget(client, films);
  await pollRange(live).toBe("1–25 of 3,201 rows");
  await clickButton(live, "US Gross");
  await clickButton(live, "US Gross");
  await pollFirstCell(live).toBe("Avatar");
  await saveScreenshot(live, "table-films");
  await fillSearch(live, "harry potter");
  await pollRange(live).toBe("6 matches in 3,201 rows");

  await fillSearch(live, "");
  await pollRange(live).toBe("1–25 of 3,201 rows");
  await clickButton(live, "Export CSV");
  await expect.poll(() => live.recording.downloads).toHaveLength(1);
  const { uri, text } = (live.recording.downloads[0] as any).resource;
  expect(uri).toBe("file:///films.csv");
  expect(text.trimEnd().split("\r\n")).toHaveLength(3202);
  expect(text.split("\r\n")[1]).toMatch(/^Avatar,Action,760167650,/);
});

test("a late response does not replace a newer one, and a failure keeps the rows", async () => {
  let release: (() => void) | undefined;
  const slowClient = interceptToolCalls(client, async (request, proceed) => {
    const searchText = request.arguments?.query?.search;
    if (searchText === "alien")
      await new Promise<void>((resolve) => {
        release = resolve;
      });
    if (searchText === "broken") throw new Error("The connection failed.");
    return proceed();
  });
  const live = await openWidget(slowClient, films);
  await fillSearch(live, "alien");
  await expect.poll(() => release).toBeDefined();
  await fillSearch(live, "zodiac");
  await pollFirstCell(live).toBe("Zodiac");
  release?.();
  await expect
    .poll(() => getToolCallArguments(live, "get_view").map(({ query }) => query?.search))
    .toContain("alien");
  await live.settle();
  await pollFirstCell(live).toBe("Zodiac");

  await fillSearch(live, "broken");
  await expect
    .poll(() => getFrameText(live, ".wg-table-notice"))
    .toContain("not the rows that you asked for");
  await pollFirstCell(live).toBe("Zodiac");
});

test("new data keeps the sort, the focus and the scroll position, and the header is sticky", async () => {
  const live = await openWidget(client, cars, { deliver: false });
  await live.sendInput({ ...cars, data: cars.data.slice(0, 30) });
  await pollRange(live).toBe("1–25 of 30 rows");
  await live.frame.getByRole("button", { name: "Horsepower" }).press("Enter");
  await pollFirstCell(live).toBe("volkswagen 1131 deluxe sedan");
  const scroller = live.frame.locator(".wg-table-scroll");
  await scroller.evaluate((element) => element.scrollTo(0, 200));

  await live.sendResult(await callTool(client, "render_widget", cars));
  await pollRange(live).toBe("1–25 of 40 rows");
  await pollFirstCell(live).toBe("volkswagen 1131 deluxe sedan");
  expect(await scroller.evaluate((element) => element.scrollTop)).toBe(200);
  expect(await live.frame.evaluate("document.activeElement.textContent")).toBe("Horsepower");
  expect((await live.frame.locator("th").first().boundingBox())?.y).toBeCloseTo(
    (await scroller.boundingBox())?.y ?? -1,
    0,
  );
});

test("without downloadFile, the CSV is offered for copying", async () => {
  const live = await openWidget(client, toToolInput(invoices), {
    hostCapabilities: { downloadFile: undefined },
  });
  await saveScreenshot(live, "table-invoices");
  await clickButton(live, "Export CSV");
  expect(await live.frame.getByLabel("The table as CSV").inputValue()).toMatch(
    /^invoice,customer,.*\n10482,Harbour/,
  );
  expect(await collectFindings(live)).toEqual([]);
  await saveScreenshot(live, "table-copy");
});

test.each(Object.keys(gallery))(
  "the %s gallery has no findings in the frame, dark at 320 pixels",
  async (name) => {
    const live = await openWidget(client, toToolInput(gallery[name]), {
      theme: "dark",
      viewport: { width: 320, height: 700 },
    });
    expect(await collectFindings(live)).toEqual([]);
    for (const image of await live.frame.locator("img").all()) {
      await image.scrollIntoViewIfNeeded();
      await expect.poll(() => image.evaluate((element: HTMLImageElement) => element.naturalWidth)).toBe(100);
    }
    await saveScreenshot(live, `gallery-${name}`);
  },
);

test("every kind follows the host's locale, and the server's search does too", async () => {
  const amounts = Array.from({ length: 30_000 }, (_, index) => ({ amount: 1234.5 + index * 10_000 }));
  const months = [
    { month: "2024-02", sales: 8000 },
    { month: "2024-03", sales: 10_000 },
  ];
  const items = [
    { kind: "metrics", data: months },
    { kind: "metrics", data: Array.from({ length: 1200 }, (_, value) => ({ label: "A", value })) },
    {
      kind: "card",
      data: { price: 1234.5, due: "2024-03-05" },
      hints: { formats: { price: "EUR", due: "date" } },
    },
    { kind: "table", data: amounts, hints: { formats: { amount: "EUR" } } },
  ];
  const live = await openWidget(
    client,
    { widget: "group", data: { items } },
    { hostContext: { locale: "de-DE" } },
  );
  const getText = async (selector) => (await getFrameText(live, selector)).replace(/\s+/g, " ");
  await expect.poll(() => getText(".wg-metric")).toBe("Sales 10.000 ↑ 25,0 % März 2024 vs Feb. 2024");
  expect(await getText(".wg-note")).toBe("Showing 24 of 1.200 metrics.");
  expect(await getText(".wg-card")).toBe("Price 1.234,50 € Due 5. März 2024");
  await fillSearch(live, "299.991.234,50 €");
  await pollRange(live).toBe("1 match in 30.000 rows");
  expect(getToolCallArguments(live, "get_view").at(-1).query.locale).toBe("de-DE");
  await live.changeContext({ locale: "en-US" });
  await expect.poll(() => getText(".wg-metric-value")).toBe("10,000");
});

test("a filter change returns to page one, and an export has the filter and the search just typed", async () => {
  const orders = Array.from({ length: 20_000 }, (_, index) => ({
    order: `n${index}`,
    state: index % 2 ? "Texas" : "Ohio",
  }));
  let isOffline = false;
  const unreliableClient = interceptToolCalls(client, async (request, proceed) => {
    if (isOffline && request.arguments?.query) throw new Error("The connection failed.");
    return proceed();
  });
  const fields = [{ name: "state", label: "State", options: ["Texas", "Ohio"] }];
  const live = await openView(unreliableClient, {
    keys: { orders },
    steps: [
      { id: "chosen", step: "data:query", args: { from: "orders", where: { state: { $key: "state" } } } },
    ],
    layout: [
      { row: [{ widget: "form", props: { data: { fields } } }] },
      { row: [{ widget: "table", props: { from: "chosen", meta: { title: "Orders" } } }] },
    ],
  });
  const selectState = (label) => live.frame.getByRole("combobox", { name: "State" }).selectOption({ label });
  await clickButton(live, "order");
  await clickButton(live, "Last page");
  await pollRange(live).toBe("19,976–20,000 of 20,000 rows");
  await clickButton(live, "Refresh");
  await live.settle();
  await pollRange(live).toBe("19,976–20,000 of 20,000 rows");

  isOffline = true;
  await selectState("Texas");
  await expect.poll(() => getFrameText(live, ".wg-table-notice")).toContain("The connection failed.");
  await pollRange(live).toBe("1–25 of 10,000 rows");
  await pollFirstCell(live).toBe("n1");
  expect(await live.frame.locator("th[aria-sort]").count()).toBe(0);
  isOffline = false;
  await clickButton(live, "Retry");
  await expect.poll(() => live.frame.locator("th[aria-sort]").count()).toBe(1);
  await pollRange(live).toBe("1–25 of 10,000 rows");

  await live.frame.getByRole("searchbox").evaluate((input: HTMLInputElement) => {
    input.value = "n19999";
    input.dispatchEvent(new Event("input"));
    document.querySelector<HTMLElement>("[aria-label='Export CSV']")?.click();
  });
  await expect.poll(() => live.recording.downloads).toHaveLength(1);
  expect((live.recording.downloads[0] as any).resource).toMatchObject({
    uri: "file:///orders-texas-n19999.csv",
    text: "\uFEFForder,state\r\nn19999,Texas\r\n",
  });
});

test("a number that the container would clip is hidden until it scrolls into view", async () => {
  const data = [{ title: "The Lord of the Rings: Return", gross: 792_910_554_000 }];
  const live = await openWidget(client, { widget: "table", data }, { viewport: { width: 320, height: 400 } });
  const getClippedTexts = () => live.frame.locator("[data-clipped]").allTextContents();
  await expect.poll(getClippedTexts).toEqual(["792,910,554,000"]);
  expect(await getFrameText(live, ".wg-table-overflow")).toBe("Scroll for more columns →");
  await saveScreenshot(live, "table-clipped");
  await live.frame.locator(".wg-table-scroll").evaluate((scroller) => scroller.scrollTo(1000, 0));
  await expect.poll(getClippedTexts).toEqual([]);
  expect(await collectFindings(live)).toEqual([]);
});
