import { beforeAll, describe, expect, test } from "vitest";
import { toHtml } from "../../../src/widgets/html.ts";
import {
  callTool,
  connectStdioClient,
  parseResultJson,
  startServer,
  type TestServer,
} from "../../support/server.ts";

const order = { widget: "card", data: { title: "Order 1042", fields: { carrier: "DHL", total: 129.5 } } };
const PAYLOAD_BLOCK = { uri: "ui://widgentic/widget", mimeType: "application/vnd.widgentic+json" };

let server: TestServer;
let client: any;
let textClient: any;
const renderWidget = (args: any, using = client) => callTool(using, "render_widget", args);
const getPayload = (result: any) => JSON.parse(result.content.at(-1).resource.text);

beforeAll(async () => {
  server = await startServer();
  [client, textClient] = await Promise.all([server.client(), server.client({ ui: false })]);
});

describe.each(["2025", "2026"] as const)("a client of the %s era", (era) => {
  test.each(["http", "stdio"])("over %s gets the digest only if it shows apps", async (transport) => {
    const connect = (ui: boolean) =>
      transport === "http" ? server.client({ era, ui }) : connectStdioClient([], { era, ui });
    const [slim, full] = await Promise.all(
      [true, false].map(async (ui) => renderWidget(order, await connect(ui))),
    );

    const { html, tree, payload, viewId } = slim.structuredContent;
    expect(html).toBe(toHtml(tree));
    expect(payload).toEqual({ kind: "card", data: order.data });
    expect(slim.content[0].text).toMatch(/^The card widget "Order 1042".* already displayed[^\n]*$/);
    expect(slim.content[0].text).toContain(transport === "http" ? `${server.url}/v/${viewId}` : viewId);
    expect(full.content[0].text).toBe(html);
    for (const result of [slim, full]) {
      expect(result.content).toHaveLength(2);
      expect(result.content[1].resource).toMatchObject(PAYLOAD_BLOCK);
      expect(getPayload(result)).toEqual(payload);
    }
  });
});

test("the digest counts the rows", async () => {
  const result = await renderWidget({
    widget: "table",
    data: [{ a: 1 }, { a: 2 }],
    meta: { title: "Two\nlines" },
  });
  expect(result.content[0].text).toContain('table widget "Two lines" (2 rows');
});

test("each explicit format has its own content, and the same structuredContent", async () => {
  const results: any = {};
  for (const format of ["both", "html", "widget", "page", "app"])
    results[format] = await renderWidget({ ...order, format });
  const { html } = results.both.structuredContent;
  const payload = {
    type: "resource",
    resource: { ...PAYLOAD_BLOCK, text: JSON.stringify({ kind: "card", data: order.data }) },
  };

  expect(results.both.content).toEqual([{ type: "text", text: html }, payload]);
  expect(results.html.content).toEqual([{ type: "text", text: html }]);
  expect(results.widget.content).toEqual([payload]);
  const page = results.page.content[0].text;
  expect(page).toMatch(/^<!doctype html>/);
  expect(page).toContain(html);
  expect(results.page.content[1]).toEqual(payload);
  expect(results.app.content.slice(1)).toEqual([
    {
      type: "resource",
      resource: { uri: "ui://widgentic/page/card", mimeType: "text/html;profile=mcp-app", text: page },
    },
    payload,
  ]);
  for (const result of Object.values<any>(results))
    expect(result.structuredContent).toMatchObject({ html, css: "" });
});

test("input that a host turned into JSON text is unwrapped, up to three times", async () => {
  const rows = [{ city: "Oslo", rain: 763 }];
  const twice = JSON.stringify(JSON.stringify(rows));
  const result = await renderWidget({
    widget: "table",
    data: twice,
    hints: '{"columns":["rain"]}',
    theme: '{"radius":"2px"}',
  });
  expect(getPayload(result)).toEqual({
    kind: "table",
    data: rows,
    hints: { columns: ["rain"] },
    theme: { radius: "2px" },
  });
  for (const data of ["42", '"quoted"', "null", "{not json"]) {
    expect(getPayload(await renderWidget({ widget: "custom", data })).data).toBe(data);
  }
  expect(getPayload(await renderWidget({ widget: "markdown", data: "[1]" })).data).toBe("[1]");
  expect(getPayload(await renderWidget({ widget: "custom", data: null })).data).toBeNull();
});

test("a key named __proto__ is ordinary data", async () => {
  const result = await renderWidget(
    { widget: "card", data: JSON.parse('{"__proto__":"kept","constructor":"too"}') },
    textClient,
  );
  expect(result.content[0].text).toMatch(/__proto__.*kept.*constructor.*too/);
  expect(Object.keys(getPayload(result).data)).toEqual(["__proto__", "constructor"]);
});

test("an invalid hint renders, with a note and a suggestion", async () => {
  const args = { widget: "table", data: [{ a: 1 }], hints: { colums: ["a"] } };
  const result = await renderWidget(args);
  expect(result.content[0].text).toMatch(/\n\nHint notes: colums: .*Did you mean "columns"/);
  expect(result.structuredContent.diagnostics).toMatchObject([
    { hint: "colums", code: "UNKNOWN_HINT", suggestion: "columns" },
  ]);
  expect((await renderWidget({ ...args, format: "page" })).content[0].text).not.toContain("Hint notes");
});

test("a theme is part of the payload and styles the page", async () => {
  const dark = await renderWidget({ ...order, theme: "dark", format: "page" });
  expect(getPayload(dark).theme).toMatchObject({ bg: "#0f131c" });
  expect(dark.content[0].text).toContain(dark.structuredContent.css);
  const inline = await renderWidget({ ...order, theme: { accent: "teal", "x-glow": "2px" } });
  expect(inline.structuredContent.css).toMatch(/--wg-accent: ?teal;\s*--wg-x-glow: ?2px/);
});

const createNestedArray = (levels: number): any => (levels === 0 ? 1 : [createNestedArray(levels - 1)]);
const item = { kind: "card", data: {} };

test.each([
  [{}, "MISSING_FIELD", "widget", "required"],
  [{ kind: "card", data: {} }, "MISSING_FIELD", "widget", 'no input "kind"'],
  [{ widget: "card" }, "MISSING_FIELD", "data", "required"],
  [{ widget: 7, data: {} }, "INVALID_TYPE", "widget", "string"],
  [{ ...order, format: "pdf", theme: "nope" }, "INVALID_TYPE", "format", "page"],
  [
    { ...order, theme: "drak", hints: 1 },
    "UNKNOWN_THEME",
    "theme",
    'Did you mean "dark"? Available themes: light, dark',
  ],
  [{ ...order, theme: 3 }, "INVALID_TYPE", "theme", "name"],
  [{ ...order, theme: { bg: "red;}" } }, "INVALID_TYPE", "theme.bg", ";"],
  [{ ...order, theme: { radius: 6 } }, "INVALID_TYPE", "theme.radius", "string"],
  [{ widget: "nope", data: {}, hints: [] }, "INVALID_TYPE", "hints", "object"],
  [{ ...order, meta: "Orders" }, "INVALID_TYPE", "meta", "object"],
  [{ ...order, hint: {} }, "INVALID_TYPE", "hint", 'Did you mean "hints"'],
  [{ widget: "tabel", data: {} }, "UNKNOWN_KIND", "widget", 'Did you mean "table"'],
  [{ widget: "__proto__", data: {} }, "UNKNOWN_KIND", "widget", "card, chart, custom"],
  [{ widget: "group", data: {} }, "MISSING_FIELD", "data.items", "items"],
  [{ widget: "group", data: { items: Array(21).fill(item) } }, "INVALID_TYPE", "data.items", "20"],
  [
    { widget: "group", data: { items: [item, { kind: "x", data: 1 }] } },
    "UNKNOWN_KIND",
    "data.items[1].kind",
    "table",
  ],
  [{ widget: "custom", data: createNestedArray(65) }, "TOO_DEEP", "data", "64"],
  [{ widget: "custom", data: "[".repeat(50_000) + "]".repeat(50_000) }, "TOO_DEEP", "data", "64"],
])("bad input %# is refused with its code and path", async (args, code, path, words) => {
  const result = await renderWidget(args);
  expect(result.isError).toBe(true);
  expect(result.content).toHaveLength(1);
  expect(parseResultJson(result)).toMatchObject({ code, path, message: expect.stringContaining(words) });
});

test("64 levels are within the limit", async () => {
  expect((await renderWidget({ widget: "custom", data: createNestedArray(64) })).isError).toBeUndefined();
});

test("stdio refuses an oversized call and keeps serving", async () => {
  const local = await connectStdioClient();
  expect(
    parseResultJson(await renderWidget({ widget: "custom", data: "x".repeat(12 * 2 ** 20) }, local)).code,
  ).toBe("TOO_LARGE");
  expect((await renderWidget(order, local)).isError).toBeUndefined();
});

test("a preview checks no schema, ignores a bad theme and stores nothing", async () => {
  const result = await callTool(client, "preview_widget", { widget: "markdown", data: "# Hal", theme: "da" });
  expect(toHtml(result.structuredContent.tree)).toContain("Hal");
  expect(Object.keys(result.structuredContent)).toEqual(["tree", "css"]);
  for (const { kind } of parseResultJson(await callTool(client, "list_widgets"))) {
    expect((await callTool(client, "preview_widget", { widget: kind })).isError, kind).toBeUndefined();
  }
});

test("previews have a rate limit", async () => {
  const limited = await (await startServer(["--previews-per-minute", "1"])).client();
  await callTool(limited, "preview_widget", order);
  expect(parseResultJson(await callTool(limited, "preview_widget", order))).toMatchObject({
    code: "RATE_LIMITED",
  });
});
