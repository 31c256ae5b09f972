// A stored widget's buttons, forms and images, against a local test API.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { toHtml } from "../../../src/widgets/html.ts";
import { createTempDirectory } from "../../support/cleanup.ts";
import {
  collectFindings,
  getFrameText,
  getToolCallArguments,
  interceptToolCalls,
  openView,
  openWidget,
  saveScreenshot,
} from "../../support/frame.ts";
import { createGate, NO_TOOLS, startOrigin } from "../../support/frame-fixtures.ts";
import { callTool, startServer } from "../../support/server.ts";

const SVG_IMAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><path d="M0 0h9v9z"/></svg>';

let apiOrigin: string;
let trustedImageOrigin: string;
let client;
let readOnlyClient;
let requests: { path?: string; body?: any }[];
let importWidgets: (entries: object[]) => Promise<void>;
let loadExtras: object;
let getApiResponse: () => unknown;

async function handleApiRequest(request, response) {
  const body = await text(request);
  requests.push({ path: request.url, ...(body && { body: JSON.parse(body) }) });
  if (request.url.endsWith(".svg")) return response.setHeader("Content-Type", "image/svg+xml").end(SVG_IMAGE);
  const data = request.url === "/load" ? { depth: "16 m", ...loadExtras } : await getApiResponse();
  response.writeHead(data ? 200 : 409, { "Content-Type": "application/json" }).end(JSON.stringify(data));
}

function createWidgetEntries() {
  const createHttpAction = (method, path, properties = {}) => ({
    definition: {
      kind: "http",
      method,
      url: apiOrigin + path,
      input: { type: "object", properties },
      output: { type: "object" },
    },
  });
  const createButton = (label, action) => ({
    tag: "button",
    attrs: { class: "wg-button" },
    action,
    children: [label],
  });
  const createInput = (name, attrs) => ({
    tag: "input",
    attrs: { name, "aria-label": name, class: "wg-input", ...attrs },
  });
  const propertyTypes = {
    crew: { type: "number" },
    night: { type: "boolean" },
    note: { type: "string" },
    id: { type: "string" },
  };
  const children = [
    { tag: "p", children: [{ bind: "status" }] },
    { tag: "details", children: [{ tag: "summary", children: ["More"] }, "Tidal"] },
    createButton("Close", createHttpAction("POST", "/close")),
    createButton("Ask", { definition: { kind: "prompt", text: ["Tell me about ", { bind: "id" }] } }),
    {
      tag: "form",
      children: [
        createInput("crew", { type: "number", required: "" }),
        createInput("night", { type: "checkbox" }),
        createInput("note"),
        createButton("Book", { ...createHttpAction("POST", "/book", propertyTypes), input: { id: "id" } }),
      ],
    },
  ];
  const setAction = createHttpAction("POST", "/set", {
    lit: { type: "boolean" },
    side: { type: "string" },
    tide: propertyTypes.note,
  });
  const createOption = (value) => ({
    tag: "option",
    attrs: { value, selected: { bind: value } },
    children: [value],
  });
  const createRadio = (value) => ({
    ...createInput("tide", { type: "radio", value, "aria-label": value, checked: { bind: value } }),
    action: setAction,
  });
  const controls = [
    { ...createInput("lit", { type: "checkbox", checked: { bind: "lit" } }), action: setAction },
    {
      tag: "select",
      attrs: { name: "side" },
      action: setAction,
      children: ["north", "south"].map(createOption),
    },
    ...["ebb", "flood"].map(createRadio),
    createButton("Close", createHttpAction("POST", "/close")),
  ];
  const descriptor = { description: "A berth.", dataShape: "{id, status}" };
  return [
    { kind: "berth", descriptor, template: { tag: "div", attrs: { class: "wg-panel" }, children } },
    {
      kind: "yard",
      descriptor,
      template: {
        tag: "div",
        children: [
          children[0],
          createButton("Close", createHttpAction("POST", "/close")),
          { widget: "table", data: "crates" },
        ],
      },
    },
    { kind: "beacon", descriptor, template: { tag: "div", children: controls } },
    {
      kind: "sounding",
      descriptor,
      template: { tag: "p", children: ["Depth ", { bind: "depth" }] },
      load: createHttpAction("GET", "/load"),
    },
  ];
}

const createGauge = (required: string[]) => ({
  kind: "gauge",
  descriptor: { description: "A gauge.", dataShape: "{depth}", dataSchema: { type: "object", required } },
  template: { tag: "p", children: ["Gauge ", { bind: "depth" }] },
});

beforeAll(async () => {
  [apiOrigin, trustedImageOrigin] = await Promise.all([
    startOrigin(handleApiRequest),
    startOrigin(handleApiRequest),
  ]);
  const server = await startServer(["--trust-origin", apiOrigin, "--image-origin", trustedImageOrigin]);
  importWidgets = async (entries) => {
    const file = join(createTempDirectory(), "widgets.json");
    writeFileSync(file, JSON.stringify(entries));
    expect(await server.cli(["import", file])).toMatchObject({ stderr: "", code: 0 });
  };
  await importWidgets([...createWidgetEntries(), createGauge(["depth"])]);
  client = await server.client({ key: await server.createKey("read,execute") });
  readOnlyClient = await server.client({ key: await server.createKey("read") });
});

beforeEach(() => {
  requests = [];
  loadExtras = {};
  getApiResponse = () => ({ status: "Closed" });
});

const berth = { widget: "berth", data: { id: "B7", status: "Open" } };
const getButton = (live, name) => live.frame.getByRole("button", { name, exact: true });
const readStatus = (live) => getFrameText(live, ".wg-stage p");

test("an action sets aria-busy, is sent once, and its result preserves open details, input values and focus", async () => {
  const responseGate = createGate();
  getApiResponse = () => responseGate.opened.then(() => ({ status: "Closed", log: "x".repeat(20_000) }));
  const live = await openWidget(client, berth);
  await live.frame.getByText("More").click();
  await live.frame.getByLabel("note").fill("Rope");
  await getButton(live, "Close").dblclick();
  await live.page.keyboard.press("Enter");
  expect(await getButton(live, "Close").getAttribute("aria-busy")).toBe("true");
  await saveScreenshot(live, "state-busy");

  responseGate.open();
  await expect.poll(() => readStatus(live)).toBe("Closed");
  await live.settle();
  expect(requests).toHaveLength(1);
  expect(await getFrameText(live, ":focus:not([aria-busy])")).toBe("Close");
  expect(await getFrameText(live, "details")).toContain("Tidal");
  expect(await live.frame.getByLabel("note").inputValue()).toBe("Rope");
  const modelContextText = (live.recording as any).modelContext.content[0].text;
  expect(modelContextText).toContain('"status":"Closed"');
  expect(modelContextText.length).toBeLessThanOrEqual(8192);
  expect(await collectFindings(live)).toEqual([]);
});

test.each(["strict", undefined] as const)(
  "a form's control values are sent as its action's arguments (profile: %s)",
  async (profile) => {
    const live = await openWidget(client, berth, { profile });
    await getButton(live, "Book").click();
    await live.frame.getByLabel("crew").fill("4");
    await live.page.keyboard.press("Enter");
    await expect.poll(() => readStatus(live)).toBe("Closed");
    await expect.poll(() => live.frame.getByLabel("crew").inputValue()).toBe("");
    await live.frame.getByLabel("crew").fill("4");
    await live.frame.getByLabel("night").check();
    await live.frame.getByLabel("note").fill("007");
    await getButton(live, "Book").click();
    await expect
      .poll(() => requests.map(({ body }) => body))
      .toEqual([
        { id: "B7", crew: 4, night: false },
        { id: "B7", crew: 4, night: true, note: "007" },
      ]);
    expect(await collectFindings(live)).toEqual([]);
  },
);

const beacon = { widget: "beacon", data: { lit: false, north: true, ebb: true } };

test("a checkbox and a select send their value, and then reflect the returned data", async () => {
  const live = await openWidget(client, beacon);
  const [lit, side] = [live.frame.getByLabel("lit"), live.frame.getByRole("combobox")];
  getApiResponse = () => ({ lit: true, north: true });
  await lit.click();
  await expect.poll(() => lit.getAttribute("checked")).not.toBeNull();
  getApiResponse = () => ({ lit: true, north: false, south: true });
  await side.selectOption("south");
  await expect.poll(() => side.locator("[selected]").innerText()).toBe("south");
  expect(requests.map(({ body }) => body)).toEqual([{ lit: true }, { side: "south" }]);
  expect([await lit.isChecked(), await side.inputValue()]).toEqual([true, "south"]);

  getApiResponse = () => ({ lit: false, north: true, south: false });
  await getButton(live, "Close").click();
  await expect.poll(async () => [await lit.isChecked(), await side.inputValue()]).toEqual([false, "north"]);
});

test("a control whose action fails is reset to the value in the data", async () => {
  const live = await openWidget(client, beacon);
  getApiResponse = () => undefined;
  await live.frame.getByLabel("lit").click();
  await live.frame.getByRole("combobox").selectOption("south");
  await live.frame.getByLabel("flood").click();
  const readCheckedValues = () =>
    live.frame.locator(":checked").evaluateAll((elements) => elements.map(({ value }) => value));
  await expect.poll(readCheckedValues).toEqual(["north", "ebb"]);
  expect(await getFrameText(live, "[role=alert]")).toContain("failed");
});

test("a failed action keeps the data, shows the error and is not retried", async () => {
  getApiResponse = () => undefined;
  const live = await openWidget(client, berth);
  await live.frame.getByLabel("crew").fill("4");
  await getButton(live, "Book").click();
  expect(await getFrameText(live, "[role=alert]")).toMatch(/^“Book” failed\..*409/);
  expect(await live.frame.getByLabel("crew").inputValue()).toBe("4");
  await live.settle(60_000);
  expect([await readStatus(live), requests.length]).toEqual(["Open", 1]);
  expect(await live.audit()).toEqual([]);
  await saveScreenshot(live, "state-action-failed");
  await getButton(live, "Dismiss").click();
  expect(await live.frame.getByRole("alert").count()).toBe(0);
});

test("a lost response warns that the write may have been applied", async () => {
  const lossyClient = interceptToolCalls(client, async ({ name }, proceed) => {
    const result = await proceed();
    if (name === "execute_action") throw new Error("The connection closed.");
    return result;
  });
  const live = await openWidget(lossyClient, berth);
  await getButton(live, "Close").click();
  expect(await getFrameText(live, "[role=alert]")).toMatch(/^“Close” may have gone through\..*Check before/);
});

test("a write with an invalid response is reported as applied, and its form is cleared", async () => {
  getApiResponse = () => "Booked";
  const live = await openWidget(client, berth);
  await live.frame.getByLabel("crew").fill("4");
  await getButton(live, "Book").click();
  expect(await getFrameText(live, "[role=alert]")).toMatch(/^“Book” went through, .*do not repeat it/);
  await expect.poll(() => live.frame.getByLabel("crew").inputValue()).toBe("");
  await saveScreenshot(live, "state-action-applied");
});

test("a reloaded view shows the state after the action", async () => {
  const initialResult = await callTool(client, "render_widget", berth);
  for (const shouldClick of [true, false]) {
    const live = await openWidget(client, berth, { deliver: false });
    await live.sendResult(initialResult);
    if (shouldClick) await getButton(live, "Close").click();
    await expect.poll(() => readStatus(live)).toBe("Closed");
  }
  expect(requests).toHaveLength(1);
});

test("a view that was not stored sends its payload", async () => {
  const { tree, payload } = (await callTool(client, "render_widget", berth)).structuredContent;
  const live = await openWidget(client, berth, { deliver: false });
  await live.sendResult({ content: [], structuredContent: { tree, payload } });
  await getButton(live, "Close").click();
  await expect.poll(() => readStatus(live)).toBe("Closed");
  expect(getToolCallArguments(live, "execute_action")).toMatchObject([{ widget: "berth", payload }]);
});

test("an action finds its item in a group and its cell in a dashboard", async () => {
  const item = { kind: "berth", data: berth.data };
  const cell = { widget: "berth", props: { data: berth.data } };
  for (const live of [
    await openWidget(client, { widget: "group", data: { items: [item, item] } }),
    await openView(client, { layout: [{ row: [cell, cell] }] }),
  ]) {
    await getButton(live, "Close").nth(1).click();
    await expect.poll(() => live.frame.locator(".wg-stage p").allInnerTexts()).toEqual(["Open", "Closed"]);
  }
});

test("a prompt goes to the host, even one that does not advertise messages", async () => {
  const live = await openWidget(readOnlyClient, berth, { hostCapabilities: { message: undefined } });
  await getButton(live, "Ask").click();
  await expect.poll(() => live.recording.messages).toEqual(["Tell me about B7"]);
});

test.each([
  ["a key without the scope", () => [readOnlyClient, {}], "execute scope"],
  ["a host without server tools", () => [client, NO_TOOLS], "does not let a view reach its server"],
])("with %s an action is disabled and shows the reason", async (_name, getSetup, reason) => {
  const [testClient, options] = getSetup();
  const live = await openWidget(testClient, berth, options);
  expect(await getButton(live, "Close").isDisabled()).toBe(true);
  await getButton(live, "Close").press("Enter");
  expect(await getFrameText(live, "[role=alert]")).toContain(reason);
  expect(requests).toEqual([]);
});

test("each load action runs once, also when the result is stripped", async () => {
  const item = { kind: "sounding", data: {} };
  const live = await openWidget(
    client,
    { widget: "group", data: { items: [item, item] } },
    { profile: "stripped" },
  );
  await live.settle(60_000);
  expect(await live.frame.locator(".wg-stage p").allInnerTexts()).toEqual(["Depth 16 m", "Depth 16 m"]);
  expect(requests).toHaveLength(2);
});

const createImageTable = (urls) => ({
  widget: "table",
  data: urls.map((flag, index) => ({ flag, ship: `Ship ${index}` })),
});
const countLoadedImages = (live) =>
  live.frame
    .locator("img")
    .evaluateAll((elements) => elements.filter((image) => image.naturalWidth > 0).length);

test("images are fetched only on request, 24 per click", async () => {
  const live = await openWidget(
    client,
    createImageTable(Array.from({ length: 25 }, (_, index) => `${apiOrigin}/${index}.svg`)),
  );
  expect(await live.frame.getByRole("img", { name: "not loaded" }).count()).toBe(25);
  expect(await collectFindings(live)).toEqual([]);
  expect(requests).toEqual([]);
  await saveScreenshot(live, "state-images-held");

  await getButton(live, "Show images").click();
  await live.settle();
  expect(requests).toHaveLength(24);
  await getButton(live, "Show images").click();
  await expect.poll(() => live.frame.locator("img[src^='data:']").count()).toBe(25);
  await expect.poll(() => countLoadedImages(live)).toBeGreaterThan(0);
  expect(await getButton(live, "Show images").count()).toBe(0);
});

test("inline images and those of a trusted origin load immediately, and a rejected image shows the error", async () => {
  const urls = [
    `data:image/svg+xml;base64,${btoa(SVG_IMAGE)}`,
    `${trustedImageOrigin}/a.svg`,
    `${apiOrigin}/missing.png`,
  ];
  const live = await openWidget(client, createImageTable(urls), { trustLoopback: true });
  await expect.poll(() => countLoadedImages(live)).toBe(2);
  await getButton(live, "Show images").click();
  expect(await getFrameText(live, "[role=alert]")).toMatch(/^1 image could not be loaded\..*is not an image/);
});

test("a page of a view that another reader's action overwrote is refused, and the whole view reloads", async () => {
  const createCrates = (state: string) =>
    Array.from({ length: 3000 }, (_, index) => ({ crate: `${state} ${index}` }));
  getApiResponse = () => ({ status: "Closed", crates: createCrates("Shipped") });
  const initialResult = await callTool(client, "render_widget", {
    widget: "yard",
    data: { status: "Open", crates: createCrates("Waiting") },
  });
  const [actionFrame, pagingFrame] = await Promise.all(
    [1, 2].map(() => openWidget(client, berth, { deliver: false })),
  );
  for (const live of [actionFrame, pagingFrame]) {
    await live.sendResult(initialResult);
    await expect.poll(() => getToolCallArguments(live, "get_view")).not.toEqual([]);
  }
  await getButton(actionFrame, "Close").click();
  await expect.poll(() => readStatus(actionFrame)).toBe("Closed");

  expect([await readStatus(pagingFrame), await getFrameText(pagingFrame, "tbody td")]).toEqual([
    "Open",
    "Waiting 0",
  ]);
  await getButton(pagingFrame, "Next page").click();
  await expect.poll(() => getFrameText(pagingFrame, "tbody td")).toBe("Shipped 25");
  expect(await readStatus(pagingFrame)).toBe("Closed");
});

test("a stored view still renders after its widget's schema gains a required field", async () => {
  const { viewId } = (await callTool(client, "render_widget", { widget: "gauge", data: { depth: "9 m" } }))
    .structuredContent;
  await importWidgets([createGauge(["depth", "tide"])]);
  expect((await callTool(client, "render_widget", { widget: "gauge", data: { depth: "9 m" } })).isError).toBe(
    true,
  );
  const { tree } = JSON.parse((await callTool(client, "get_view", { viewId })).structuredContent.text);
  expect(toHtml(tree)).toContain("<p>Gauge 9 m</p>");
});

test("a load that gets a partial response says so to the reader and the model", async () => {
  loadExtras = { results: [{ id: 1 }, { id: 2 }], total: 500, has_more: true };
  const live = await openWidget(client, { widget: "sounding", data: { depth: "?" } });
  await expect
    .poll(() => live.frame.locator(".wg-note").allInnerTexts())
    .toEqual([expect.stringContaining("500")]);
  await expect.poll(() => (live.recording as any).modelContext?.content[0].text).toMatch(/Data notes: .*500/);
});
