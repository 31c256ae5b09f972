import { beforeAll, expect, test } from "vitest";
import { profileNames } from "../../../src/check/index.ts";
import { renderDashboardTree } from "../../../src/widgets/dashboard.ts";
import {
  collectFindings,
  getFrameText,
  getToolCallArguments,
  interceptToolCalls,
  openView,
  saveScreenshot,
} from "../../support/frame.ts";
import {
  createCrateRows,
  createGate,
  createTreeResult,
  EXPIRED_RESULT,
  NO_TOOLS,
  PORTS,
} from "../../support/frame-fixtures.ts";
import { callTool, startServer } from "../../support/server.ts";

let client;
beforeAll(async () => {
  const server = await startServer();
  client = await server.client({ key: await server.createKey("read,execute") });
});

const fields = [
  { name: "region", label: "Region", options: { from: "ports", field: "region" } },
  { name: "least", label: "At least", type: "number" },
];
const where = { region: { $key: "region" }, containers: { gte: { $key: "least" } } };
const overview = [
  { row: [{ widget: "form", props: { data: { fields } } }] },
  {
    row: [
      { widget: "table", span: 6, props: { from: "chosen", meta: { title: "Ports" } } },
      { widget: "chart", span: 6, props: { from: "chosen", hints: { x: "port", y: "containers" } } },
    ],
  },
];
const view = {
  title: "Port traffic",
  keys: { ports: PORTS },
  steps: [{ id: "chosen", step: "data:query", args: { from: "ports", where } }],
  layout: {
    tabs: [
      { label: "Overview", rows: overview },
      { label: "Crates", rows: [{ row: [{ widget: "table", props: { data: createCrateRows(200) } }] }] },
    ],
  },
};

const readPortNames = (live) =>
  live.frame.locator("[role=tabpanel]:visible tbody td:first-child").allInnerTexts();
const selectRegion = (live, label) =>
  live.frame.getByRole("combobox", { name: "Region" }).selectOption({ label });
const clickRefresh = (live) => live.frame.getByRole("button", { name: "Refresh" }).click();
const interceptRefresh = (handleRefresh) =>
  interceptToolCalls(client, (toolCall, proceed) =>
    toolCall.name === "refresh-view" ? handleRefresh(proceed, toolCall.arguments) : proceed(),
  );

test("a dashboard has no findings under any profile, and its grid stacks at 320 pixels", async () => {
  const live = await openView(client, view, {
    profiles: [...profileNames],
    viewport: { width: 960, height: 700 },
  });
  expect(live.result.findings).toEqual([]);
  expect(await collectFindings(live)).toEqual([]);
  await saveScreenshot(live, "dashboard-light");
  const readCellTops = () =>
    live.frame.locator(".wg-cell-medium").evaluateAll((elements) => elements.map((cell) => cell.offsetTop));
  expect(new Set(await readCellTops()).size).toBe(1);

  await live.page.setViewportSize({ width: 320, height: 700 });
  await live.changeContext({ theme: "dark" });
  expect(new Set(await readCellTops()).size).toBe(2);
  expect(await collectFindings(live)).toEqual([]);
  await saveScreenshot(live, "dashboard-narrow");
});

test("tabs work by keyboard", async () => {
  const live = await openView(client, view);
  await live.frame.getByRole("tab", { name: "Overview" }).focus();
  for (const [key, label] of Object.entries({
    ArrowLeft: "Crates",
    ArrowRight: "Overview",
    End: "Crates",
    Home: "Overview",
  })) {
    await live.page.keyboard.press(key);
    expect(await getFrameText(live, "[aria-selected=true]:focus")).toBe(label);
    expect(await live.frame.getByRole("tabpanel", { name: label }).isVisible()).toBe(true);
  }
});

test("a refresh keeps the tab, the sort, the scroll position and typed input", async () => {
  const live = await openView(client, view);
  await live.frame.getByRole("spinbutton").fill("42");
  await live.frame.getByRole("tab", { name: "Crates" }).click();
  await live.frame.getByRole("button", { name: "weight" }).click();
  const sortedNames = await readPortNames(live);
  const scroller = live.frame.locator(".wg-table-scroll:visible");
  await scroller.evaluate((element) => element.scrollTo(0, 120));

  await clickRefresh(live);
  await expect.poll(() => getToolCallArguments(live, "refresh-view")).toHaveLength(1);
  await live.settle();
  expect(await readPortNames(live)).toEqual(sortedNames);
  expect(await scroller.evaluate((element) => element.scrollTop)).toBe(120);
  expect(await live.frame.locator("[type=number]").inputValue()).toBe("42");
  expect(await live.frame.locator("[data-pending]").textContent()).toBe("At leastNot applied");
});

test("filters set and clear keys, in a sandbox without allow-forms, and update the model context", async () => {
  const live = await openView(client, view, { profile: "strict" });
  await selectRegion(live, "Europe");
  await expect.poll(() => readPortNames(live)).toEqual(["Rotterdam", "Antwerp"]);
  await live.frame.getByRole("spinbutton").fill("13000");
  await live.page.keyboard.press("Enter");
  await expect.poll(() => readPortNames(live)).toEqual(["Rotterdam"]);
  await selectRegion(live, "All");
  await expect.poll(() => readPortNames(live)).toEqual(["Rotterdam", "Busan"]);
  expect(getToolCallArguments(live, "refresh-view").map(({ keys }) => keys)).toEqual([
    { region: "Europe" },
    { least: 13_000 },
    { region: null },
  ]);
  await expect
    .poll(() => live.recording.modelContext?.content?.[0])
    .toMatchObject({
      text: expect.stringContaining('{"region":null,"least":13000}'),
    });
  expect(await collectFindings(live)).toEqual([]);
});

test.each([
  ["still stored", (viewId) => viewId],
  ["evicted", () => `vw_${"0".repeat(32)}`],
])("a reloaded view shows the reader's filter and tab, with its derived view %s", async (_, getDerivedId) => {
  const initialResult = await callTool(client, "render-view", view);
  const { viewId } = initialResult.structuredContent;
  const keys = { region: "Asia" };
  const derived = await callTool(client, "refresh-view", { viewId, keys });
  const viewState = {
    viewId,
    keys,
    tab: "Crates",
    derivedViewId: getDerivedId(derived.structuredContent.viewId),
  };
  const live = await openView(client, view, { deliver: false, hostContext: { viewState } });
  await live.sendResult(initialResult);
  expect(await getFrameText(live, "[aria-selected=true]")).toBe("Crates");
  await live.frame.getByRole("tab", { name: "Overview" }).click();
  await expect.poll(() => readPortNames(live)).toEqual(["Busan"]);
  expect(await getFrameText(live, "option:checked")).toBe("Asia");
});

test("another reader's filter does not change the first result", async () => {
  const initialResult = await callTool(client, "render-view", view);
  await callTool(client, "refresh-view", {
    viewId: initialResult.structuredContent.viewId,
    keys: { region: "Asia" },
  });
  const live = await openView(client, view, { deliver: false });
  await live.sendResult({ content: initialResult.content });
  await expect.poll(() => readPortNames(live)).toEqual(["Rotterdam", "Antwerp", "Busan"]);
  expect(await getFrameText(live, "option:checked")).toBe("All");
});

test("a slow response does not overwrite a later selection", async () => {
  const responseGate = createGate();
  const live = await openView(
    interceptRefresh((proceed, { keys }) =>
      keys.region === "Europe" ? responseGate.opened.then(proceed) : proceed(),
    ),
    view,
  );
  for (const label of ["Europe", "All", "Asia"]) await selectRegion(live, label);
  expect(await getFrameText(live, ".wg-form-pending")).toBe("Applying…");
  responseGate.open();
  await expect
    .poll(() => getToolCallArguments(live, "refresh-view").map(({ keys }) => keys.region))
    .toEqual(["Europe", "Asia"]);
  await live.settle();
  expect(await readPortNames(live)).toEqual(["Busan"]);
  expect(await getFrameText(live, "option:checked")).toBe("Asia");
});

test("a failed filter change keeps the data, shows its age, and resets the control", async () => {
  let isOffline = true;
  const errorResult = { isError: true, content: [{ type: "text", text: "The warehouse is offline." }] };
  const live = await openView(
    interceptRefresh((proceed) => (isOffline ? errorResult : proceed())),
    view,
  );
  await live.frame.evaluate("{ const now = Date.now; Date.now = () => now() + 3 * 3_600_000 }");
  await selectRegion(live, "Asia");
  expect(await getFrameText(live, "[role=alert]")).toBe(
    "The filter change was not applied. The warehouse is offline. The data shown is from 3 hours ago.",
  );
  expect(await readPortNames(live)).toHaveLength(3);
  expect(await getFrameText(live, "option:checked")).toBe("All");
  await saveScreenshot(live, "state-refresh-failed");

  isOffline = false;
  await selectRegion(live, "Asia");
  await expect.poll(() => readPortNames(live)).toEqual(["Busan"]);
  await expect.poll(() => live.frame.getByRole("alert").count()).toBe(0);
});

test("a cell whose step fails in a refresh shows the timestamp of its retained data", async () => {
  const cell = { id: "a", span: 12, tree: "Kept", asOf: Date.UTC(2027, 0, 5, 8, 30) };
  const live = await openView(client, view, { deliver: false, hostContext: { timeZone: "Europe/Oslo" } });
  await live.sendResult(createTreeResult(renderDashboardTree({ notices: [], tabs: [{ rows: [[cell]] }] })));
  expect(await getFrameText(live, ".wg-cell-stale")).toBe("Not refreshed. As of 2027-01-05 09:30");
});

test("an expired view is run again from its parameters, with the reader's filters", async () => {
  let expiredViewId: string | undefined;
  const live = await openView(
    interceptRefresh((proceed, { viewId }) => {
      expiredViewId ??= viewId;
      return viewId === expiredViewId ? EXPIRED_RESULT : proceed();
    }),
    view,
  );
  await selectRegion(live, "Asia");
  await expect.poll(() => readPortNames(live)).toEqual(["Busan"]);
  await expect.poll(() => live.recording.viewState?.viewId).not.toBe(expiredViewId);
});

test("an empty result without a view id is rebuilt by the refresh tool", async () => {
  const live = await openView(client, view, { profile: "reload" });
  expect(await readPortNames(live)).toHaveLength(3);
  expect(getToolCallArguments(live, "refresh-view")).toEqual([view]);
});

test("the interval refresh pauses while the document is hidden", async () => {
  const live = await openView(client, { ...view, refreshSeconds: 600 });
  const countRefreshes = () => getToolCallArguments(live, "refresh-view").length;
  const setHidden = (hidden) =>
    live.frame.evaluate(`
      Object.defineProperty(document, "hidden", { value: ${hidden}, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));`);
  expect(countRefreshes()).toBe(0);
  await live.settle(610_000);
  expect(countRefreshes()).toBe(1);

  await setHidden(true);
  await live.settle(610_000);
  expect(countRefreshes()).toBe(1);
  await setHidden(false);
  await live.settle(1000);
  expect(countRefreshes()).toBe(2);
});

test("the interval refresh pauses outside the viewport and resumes inside it", async () => {
  const live = await openView(client, { ...view, refreshSeconds: 600 });
  /** Resolves after the frame's IntersectionObservers have reported the new position. */
  async function translateFrame(top: number) {
    await live.page.locator("iframe").evaluate((iframe, offset) => {
      iframe.style.translate = `0 ${offset}px`;
    }, top);
    await live.frame.evaluate(`new Promise((resolve) => new IntersectionObserver((entries) => {
      if (entries.at(-1).isIntersecting === ${top === 0}) resolve();
    }).observe(document.body))`);
  }
  await translateFrame(5000);
  await live.settle(1_300_000);
  expect(getToolCallArguments(live, "refresh-view")).toEqual([]);
  await translateFrame(0);
  await live.settle(610_000);
  expect(getToolCallArguments(live, "refresh-view")).toHaveLength(1);
});

test("without server tools there is no Refresh, and the filters are disabled", async () => {
  const live = await openView(client, view, NO_TOOLS);
  expect(await live.frame.getByRole("button", { name: "Refresh" }).count()).toBe(0);
  expect(await live.frame.getByRole("combobox").isDisabled()).toBe(true);
  expect(await getFrameText(live, ".wg-form-locked")).toContain(
    "This host does not let a view reach its server.",
  );
});

test("a failed step is reported above the grid and affects only its cells", async () => {
  const live = await openView(client, {
    keys: { ports: PORTS },
    steps: [{ id: "heavy", step: "data:query", args: { from: "ports", sort: ["tonnage"] } }],
    layout: [{ row: ["heavy", "ports"].map((from) => ({ widget: "table", span: 6, props: { from } })) }],
  });
  expect(await getFrameText(live, ".wg-dashboard-errors")).toBe(
    "The data lacks a column that this view needs.",
  );
  expect(await getFrameText(live)).not.toMatch(/heavy|tonnage/);
  expect(await live.frame.locator(".wg-cell-error").count()).toBe(1);
  expect(await getFrameText(live, "tbody")).toContain("Busan");
  expect(await collectFindings(live)).toEqual([]);
  await saveScreenshot(live, "state-step-failed");
});
