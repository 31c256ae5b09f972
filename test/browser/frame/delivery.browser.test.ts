// For every way that a host alters or drops a result, the frame shows the data or an explanation.
import { beforeAll, expect, test } from "vitest";
import {
  collectFindings,
  getFrameText,
  getToolCallArguments,
  interceptToolCalls,
  openWidget,
  saveScreenshot,
} from "../../support/frame.ts";
import {
  card,
  createCrateRows,
  EMPTY_RESULT,
  EXPIRED_RESULT,
  NO_TOOLS,
  PORTS,
  table,
} from "../../support/frame-fixtures.ts";
import { callTool, startServer } from "../../support/server.ts";

let client;
let leanClient;
beforeAll(async () => {
  const server = await startServer();
  [client, leanClient] = await Promise.all([server.client(), server.client({ lean: true })]);
});

const openWithoutResult = (options = {}, testClient = client) =>
  openWidget(testClient, table, { deliver: false, ...options });
const getToolCallNames = (live) => live.recording.toolCalls.map(({ name }) => name);
const createExpiredViewClient = () =>
  interceptToolCalls(client, async ({ name }, proceed) => (name === "get_view" ? EXPIRED_RESULT : proceed()));

test("full and lean results render without another tool call", async () => {
  for (const testClient of [client, leanClient]) {
    const live = await openWidget(testClient, table);
    expect(await getFrameText(live)).toContain("Rotterdam");
    expect(getToolCallNames(live)).toEqual([]);
  }
});

test("a stripped result is fetched by the id in its text, and the tool does not run again", async () => {
  const live = await openWidget(leanClient, card, { profile: "stripped" });
  expect(await getFrameText(live)).toContain("16 m");
  expect(getToolCallNames(live)).toEqual(["get_view"]);
});

test("the view id in the host's view state restores the view when no result is replayed", async () => {
  const { viewState } = (await openWidget(client, card)).recording;
  const live = await openWithoutResult({ hostContext: { viewState } });
  await expect.poll(() => getFrameText(live)).toContain("16 m");
});

test("the view id is saved to and read from window.openai", async () => {
  const { viewId } = (await callTool(client, "render_widget", card)).structuredContent;
  const live = await openWithoutResult({ hostCapabilities: { viewState: undefined } });
  await live.frame.evaluate(
    `window.openai = { widgetState: { viewId: "${viewId}" }, setWidgetState(state) { window.savedState = state } }`,
  );
  await live.sendResult(EMPTY_RESULT);
  expect(await getFrameText(live)).toContain("16 m");

  const otherResult = await callTool(client, "render_widget", table);
  const secondFrame = await openWithoutResult();
  await secondFrame.frame.evaluate("window.openai = { setWidgetState(state) { window.savedState = state } }");
  await secondFrame.sendResult(otherResult);
  expect(await secondFrame.frame.evaluate("savedState")).toEqual({
    viewId: otherResult.structuredContent.viewId,
  });
});

test.each([
  ["a table, in the frame", table, {}, "Rotterdam"],
  ["a card, by the server", card, {}, "Berth 7"],
  ["a card without server tools, as JSON", card, NO_TOOLS, '"depth": "16 m"'],
  ["input that came as JSON text", { widget: "table", data: JSON.stringify(PORTS) }, NO_TOOLS, "13,400"],
])("an empty result is rendered from the input: %s", async (_name, input, options, expected) => {
  const live = await openWidget(client, input, { profile: "reload", ...options });
  expect(await getFrameText(live)).toContain(expected);
  expect(await getFrameText(live)).not.toContain("Drawing");
});

test("input that arrives after an empty result is rendered", async () => {
  const live = await openWithoutResult();
  await live.sendResult(EMPTY_RESULT);
  expect(await getFrameText(live)).toContain("There is nothing to show.");
  await saveScreenshot(live, "state-nothing");
  await live.sendInput(table);
  expect(await getFrameText(live)).toContain("Rotterdam");
  expect(await getFrameText(live)).not.toContain("Drawing");
});

test("with the view expired and no input, the payload block is rendered with a warning", async () => {
  const live = await openWithoutResult({}, createExpiredViewClient());
  const { content } = await callTool(client, "render_widget", table);
  await live.sendResult({ content });
  expect(await getFrameText(live)).toMatch(/may be incomplete\. It expired\.[\s\S]*Rotterdam/);
});

test("the result timeout shows a message, and a late result replaces it", async () => {
  const live = await openWithoutResult();
  await live.frame.getByRole("status", { name: "Loading" }).waitFor();
  await saveScreenshot(live, "state-loading");
  await live.settle(9000);
  expect(await getFrameText(live)).toContain("The host did not deliver it.");
  await live.sendResult(await callTool(client, "render_widget", table));
  expect(await getFrameText(live)).toContain("Rotterdam");
});

test("results of later calls are ignored", async () => {
  const live = await openWidget(client, table);
  const initialText = await getFrameText(live);
  await live.sendInput(card);
  for (const laterResult of [await callTool(client, "render_widget", card), EXPIRED_RESULT, EMPTY_RESULT])
    await live.sendResult(laterResult);
  await live.sendCancelled("Another call");
  expect(await getFrameText(live)).toBe(initialText);
});

test("an unstored view is not replaced by a later stored view", async () => {
  const live = await openWithoutResult();
  await live.sendResult({ content: [], structuredContent: { tree: "Berth 9" } });
  await live.sendResult(await callTool(client, "render_widget", table));
  expect(await getFrameText(live)).toBe("Berth 9");
});

test("an error result shows its message in place of the preview", async () => {
  const live = await openWithoutResult();
  await live.sendInput(table);
  await live.sendResult(await callTool(client, "render_widget", { widget: "tabel", data: [] }));
  expect(await getFrameText(live, "[role=alert]")).toContain(
    'Unknown widget kind "tabel". Did you mean "table"?',
  );
  expect(await getFrameText(live)).not.toMatch(/Rotterdam|UNKNOWN_KIND/);
  expect(await live.audit()).toEqual([]);
  await saveScreenshot(live, "state-error");
});

test("a cancellation shows its reason", async () => {
  const live = await openWithoutResult();
  await live.sendPartialInput(table);
  await live.sendCancelled("Stopped by the user.");
  expect(await getFrameText(live)).toMatch(/^The request was cancelled\.\s+Stopped by the user\.$/);
});

test("a streaming table is previewed in the frame, and the result patches it in place", async () => {
  const live = await openWithoutResult();
  await live.sendPartialInput({ widget: "tab" });
  await live.sendPartialInput({ widget: "table", data: PORTS.slice(0, 1) });
  expect(await getFrameText(live)).toMatch(/Rotterdam[\s\S]*Drawing/);
  await saveScreenshot(live, "state-preview");
  await live.frame.getByRole("searchbox").fill("an");
  await live.sendResult(await callTool(client, "render_widget", table));
  expect(await live.frame.locator("tbody td:first-child").allInnerTexts()).toEqual(["Antwerp", "Busan"]);
  expect(await live.frame.evaluate("document.activeElement.value")).toBe("an");
  expect(getToolCallNames(live)).toEqual([]);
});

test("streaming markdown is previewed by the server, ending with the latest text", async () => {
  const live = await openWithoutResult();
  // Posted in one task, so that the messages arrive together regardless of CPU load.
  await live.page.evaluate(() => {
    for (let count = 1; count <= 50; count++) {
      const params = { arguments: { widget: "markdown", data: `**Line ${count}**` } };
      frames[0].postMessage({ jsonrpc: "2.0", method: "ui/notifications/tool-input-partial", params }, "*");
    }
  });
  await expect.poll(() => getFrameText(live, "strong")).toBe("Line 50");
  expect(getToolCallArguments(live, "preview_widget").length).toBeLessThan(10);
});

test("a result too large for the host is paged and searched in full, through the stored view", async () => {
  const live = await openWidget(client, { widget: "table", data: createCrateRows(20_000) });
  expect(await getFrameText(live)).toContain("20,000");
  await live.frame.getByRole("button", { name: "Last page" }).click();
  await expect.poll(() => getFrameText(live, "tbody")).toContain("Crate 20000");
  await live.frame.getByRole("searchbox").fill("Crate 19876");
  await expect.poll(() => live.frame.locator("tbody tr").count()).toBe(1);
  expect(await collectFindings(live)).toEqual([]);
});

test("the parts of a multi-part scene are concatenated", async () => {
  const data = createCrateRows(3000).map(({ crate }) => ({ label: crate }));
  const live = await openWidget(client, { widget: "tree", data });
  expect(await live.frame.locator(".wg-tree-label").count()).toBe(3000);
  expect(getToolCallArguments(live, "get_view").length).toBeGreaterThan(1);
});

test.each([
  ["has expired", () => [createExpiredViewClient(), {}], "It expired."],
  ["is unreachable", () => [client, NO_TOOLS], "does not let a view reach its server"],
])(
  "a truncated result whose view %s shows the partial data and a warning",
  async (_name, getSetup, reason) => {
    const [testClient, options] = getSetup();
    const live = await openWidget(testClient, { widget: "table", data: createCrateRows(20_000) }, options);
    expect(await getFrameText(live, ".wg-notice")).toContain(
      "Only part of the data is shown. It has 20,000 items in all.",
    );
    expect(await getFrameText(live, ".wg-notice")).toContain(reason);
    expect(await getFrameText(live, "tbody")).toContain("Crate 1");
    await saveScreenshot(live, "state-partial");
  },
);

test("a result of an older server, with only a tree, still renders", async () => {
  const live = await openWithoutResult();
  const tree = { tag: "p", children: ["Old but whole"], live: { id: 0, kind: "gauge" } };
  await live.sendResult({ content: [], structuredContent: { tree } });
  expect(await getFrameText(live)).toBe("Old but whole");
});
