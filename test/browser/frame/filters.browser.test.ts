// A filter's control is consistent with the displayed data, or it is marked as pending.
import { beforeAll, expect, test } from "vitest";
import {
  collectFindings,
  getFrameText,
  getToolCallArguments,
  openView,
  saveScreenshot,
} from "../../support/frame.ts";
import { startServer } from "../../support/server.ts";

let client;
beforeAll(async () => {
  client = await (await startServer()).client();
});

const EVENTS = [
  { day: "1994-06-01", site: "a", size: 1 },
  { day: "1995-03-01", site: "b", size: 2 },
  { day: "2001-01-01", site: "c", size: 3 },
  { day: "2002-01-01", site: "", size: 4 },
];

function openFilteredView(field: object, value: unknown, where: object) {
  return openView(client, {
    keys: { events: EVENTS, filter: value },
    steps: [{ id: "matching", step: "data:query", args: { from: "events", where, select: ["size"] } }],
    layout: [
      { row: [{ widget: "form", props: { data: { fields: [{ name: "filter", ...field }] } } }] },
      { row: [{ widget: "table", props: { from: "matching" } }] },
    ],
  });
}

const FILTER = { $key: "filter" };
const openDateFilter = (value: unknown) =>
  openFilteredView({ type: "date" }, value, { day: { gte: FILTER } });
const readSizes = (live) => live.frame.locator("tbody td").allInnerTexts();
const countPending = (live) => live.frame.locator("[data-pending]").count();

test("a date cleared with Backspace is pending part by part, and then clears the filter", async () => {
  const live = await openDateFilter("2000-01-01");
  await live.frame.getByLabel("Filter").focus();
  for (const key of ["Backspace", "Tab", "Backspace", "Tab"]) await live.page.keyboard.press(key);
  expect(await getFrameText(live, ".wg-form-pending")).toBe("Not applied");
  expect(await readSizes(live)).toEqual(["3", "4"]);
  expect(await collectFindings(live)).toEqual([]);
  await saveScreenshot(live, "filter-pending");

  await live.page.keyboard.press("Backspace");
  await expect.poll(() => readSizes(live)).toEqual(["1", "2", "3", "4"]);
  await expect.poll(() => countPending(live)).toBe(0);
});

test.each([0, 200, 900])(
  "a date typed over another at %i ms per keystroke is never rewritten",
  async (delay) => {
    const live = await openDateFilter("2000-01-01");
    const input = live.frame.getByLabel("Filter");
    await input.focus();
    await live.page.keyboard.type("03011995", { delay });
    await expect.poll(() => readSizes(live)).toEqual(["2", "3", "4"]);
    await expect.poll(() => countPending(live)).toBe(0);
    expect(await input.inputValue()).toBe("1995-03-01");
    const sentDates = getToolCallArguments(live, "refresh-view").map(({ keys }) => keys.filter);
    expect(sentDates.filter((date) => !/^(2000|1995)-/.test(date))).toEqual([]);
  },
);

test("a select whose key is a list shows every value", async () => {
  const options = [{ value: "a", label: "Alpha" }, "b", "c"];
  const live = await openFilteredView({ options }, ["a", "b"], { site: FILTER });
  expect([await getFrameText(live, "option:checked"), await readSizes(live)]).toEqual([
    "Alpha, b",
    ["1", "2"],
  ]);
  await live.frame.getByRole("button", { name: "Refresh" }).click();
  await expect.poll(() => getToolCallArguments(live, "refresh-view")).toHaveLength(1);
  await live.settle();
  expect([await getFrameText(live, "option:checked"), await readSizes(live)]).toEqual([
    "Alpha, b",
    ["1", "2"],
  ]);
  await live.frame.getByRole("combobox").selectOption({ label: "c" });
  await expect.poll(() => readSizes(live)).toEqual(["3"]);
});

test.each([
  [{ type: "date" }, "2001", { day: FILTER }, "2001", ["3"]],
  [{ type: "number" }, [1, 2], { size: FILTER }, "1, 2", ["1", "2"]],
  [{ type: "text" }, ["a", null], { site: FILTER }, "a, (blank)", ["1", "4"]],
  [{ type: "checkbox" }, 3, { size: FILTER }, "3", ["3"]],
])(
  "a field %j shows the key %j, which its control cannot hold, as text",
  async (field, value, where, text, sizes) => {
    const live = await openFilteredView(field, value, where);
    expect([
      await live.frame.getByRole("textbox", { name: "Filter" }).inputValue(),
      await readSizes(live),
    ]).toEqual([text, sizes]);
    await live.frame.getByRole("textbox", { name: "Filter" }).fill("");
    await live.page.keyboard.press("Enter");
    await expect.poll(() => readSizes(live)).toEqual(["1", "2", "3", "4"]);
  },
);

test("a list in a text field is edited as a list", async () => {
  const live = await openFilteredView({ type: "text" }, ["a", "b"], { site: FILTER });
  await live.frame.getByRole("textbox", { name: "Filter" }).fill("a, b, c");
  await live.page.keyboard.press("Enter");
  await expect.poll(() => readSizes(live)).toEqual(["1", "2", "3"]);
  await expect.poll(() => countPending(live)).toBe(0);
});
