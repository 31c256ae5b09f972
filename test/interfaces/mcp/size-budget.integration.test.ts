import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { isWithinJsonLength, measureJsonLength } from "../../../src/common/json-length.ts";
import { splitIntoChunks } from "../../../src/common/text.ts";
import { truncateData } from "../../../src/interfaces/mcp/results/truncate-data.ts";
import { toHtml } from "../../../src/widgets/html.ts";
import {
  callTool,
  connectStdioClient,
  parseResultJson,
  startServer,
  type TestServer,
} from "../../support/server.ts";

const createRows = (count: number) =>
  Array.from({ length: count }, (_, id) => ({ id, part: `Part "${id}"`, price: id * 1.5 }));
const createTableInput = (count: number) => ({ widget: "table", data: createRows(count) });
const getLength = (value: unknown) => JSON.stringify(value).length;

let server: TestServer;
let client: any;

beforeAll(async () => {
  server = await startServer();
  client = await server.client();
});

async function readViewJson(using: any, question: object) {
  let text = "";
  for (let part = 0, parts = 1; part < parts; part++) {
    const result = await callTool(using, "get_view", { ...question, part });
    expect(getLength(result)).toBeLessThan(100_000);
    text += result.structuredContent.text;
    parts = result.structuredContent.parts;
  }
  return JSON.parse(text);
}

test("a result that fits is not truncated, and its live mark points at the payload's data", async () => {
  const { structuredContent } = await callTool(client, "render_widget", createTableInput(100));
  expect(structuredContent.truncated).toBeUndefined();
  expect(structuredContent.html.match(/wg-table-row/g)).toHaveLength(100);
  expect(structuredContent.tree.live).toMatchObject({ kind: "table", at: ["payload", "data"] });
});

test("the copies shrink before the data does", async () => {
  const result = await callTool(client, "render_widget", createTableInput(600));
  const { payload, truncated, html, tree } = result.structuredContent;
  expect(getLength(result)).toBeLessThanOrEqual(100_000);
  expect(payload.data).toEqual(createRows(600));
  expect(truncated).toEqual([{ path: "tree", unit: "items", kept: 25, total: 600 }]);
  expect(html).toBe(toHtml(tree));
});

test("truncated data keeps its leading rows, reports the totals, and is all in the stored view", async () => {
  const result = await callTool(client, "render_widget", createTableInput(20_000));
  const { payload, truncated, viewId, tree } = result.structuredContent;
  expect(getLength(result)).toBeLessThanOrEqual(100_000);
  expect(payload.data.length).toBeGreaterThan(500);
  expect(payload.data).toEqual(createRows(payload.data.length));
  expect(truncated).toContainEqual({
    path: "payload.data",
    unit: "items",
    kept: payload.data.length,
    total: 20_000,
  });
  expect(result.content[0].text).toContain(`payload.data holds ${payload.data.length} of 20000 items`);
  expect(tree.live.at).toBeUndefined();
  expect(
    JSON.stringify(await readViewJson(client, { viewId, live: 0, query: { search: 'Part "19999"' } })),
  ).toContain("29998.5");
});

const wide = Object.fromEntries(Array.from({ length: 30_000 }, (_, index) => [`field${index}`, index]));
const createDeepTree = (depth: number): any => ({
  label: `level ${depth}`,
  children: depth ? [1, 2, 3].map(() => createDeepTree(depth - 1)) : [],
});

test.each([
  ["a long text", { widget: "markdown", data: 'word 😀 "quoted"\n\n'.repeat(10_000) }],
  ["text that is all escapes", { widget: "custom", data: '"\\<\u0001'.repeat(100_000) }],
  ["a card with many fields", { widget: "card", data: wide }],
  ["one huge key", { widget: "card", data: { ["k".repeat(300_000)]: 1 } }],
  ["a bushy tree", { widget: "tree", data: createDeepTree(9) }],
  ["one huge cell", { widget: "table", data: [{ a: "x".repeat(1_000_000) }] }],
  ["huge hints", { ...createTableInput(3), hints: { labels: wide, ...wide } }],
  ["a huge title", { ...createTableInput(3), meta: { title: "t".repeat(500_000) } }],
  [
    "a huge theme",
    {
      ...createTableInput(3),
      theme: Object.fromEntries(Object.keys(wide).map((name) => [`x-${name}`, "1px"])),
    },
  ],
  [
    "a long series",
    { widget: "chart", data: createRows(50_000), hints: { type: "line", x: "id", y: "price" } },
  ],
  [
    "a group of large tables",
    { widget: "group", data: { items: Array(20).fill({ kind: "table", data: createRows(2000) }) } },
  ],
])("%s fits, for any client", async (_name, args) => {
  for (const ui of [true, false]) {
    const result = await callTool(await server.client({ ui }), "render_widget", args);
    expect(result.isError).toBeUndefined();
    expect(getLength(result)).toBeLessThanOrEqual(100_000);
    expect(result.structuredContent.payload.kind).toBe(args.widget);
    expect(result.structuredContent.truncated.length).toBeGreaterThan(0);
  }
  const lean = await callTool(await server.client({ lean: true }), "render_widget", args);
  expect(getLength(lean)).toBeLessThanOrEqual(100_000);
  expect(getLength([lean.content, lean.structuredContent])).toBeLessThan(2000);
  expect(await readViewJson(client, { viewId: lean.structuredContent.viewId })).toHaveProperty("tree");
});

test("a truncated group is still a valid payload, and uses its budget", async () => {
  const items = Array(12).fill({
    kind: "chart",
    data: createRows(900),
    hints: { type: "line", x: "id", y: "price" },
  });
  const result = await callTool(await server.client({ ui: false }), "render_widget", {
    widget: "group",
    data: { items },
  });
  const { data } = result.structuredContent.payload;
  expect(data.items.map(({ hints }: any) => hints)).toEqual(items.map(({ hints }) => hints));
  expect(data.items.every((item: any) => item.data.length > 10)).toBe(true);
  expect(getLength(result)).toBeGreaterThan(80_000);
});

test("the content of an explicit format is never truncated", async () => {
  const result = await callTool(client, "render_widget", { ...createTableInput(5000), format: "both" });
  expect(result.content[0].text.match(/wg-table-row/g)).toHaveLength(5000);
  expect(result.content[0].text).not.toMatch(/<(button|input)/);
  expect(JSON.parse(result.content[1].resource.text).data).toHaveLength(5000);
  expect(getLength(result.structuredContent)).toBeLessThan(100_000);
});

test("a lean result gives the model a digest, the notes and the link, and the frame its scene", async () => {
  const lean = await server.client({ lean: true });
  const { content, structuredContent, _meta } = await callTool(lean, "render_widget", {
    ...createTableInput(50),
    hints: { colums: [] },
  });
  const { viewId, viewUrl, digest, notes } = structuredContent;
  expect(Object.keys(structuredContent).sort()).toEqual(["digest", "notes", "viewId", "viewUrl"]);
  expect(digest).toContain("50 rows");
  expect(content).toEqual([{ type: "text", text: `${digest}\nView ${viewId}: ${viewUrl}\n\n${notes[0]}` }]);
  expect(_meta["vitrine/scene"]).toMatchObject({
    viewId,
    sources: [createRows(50)],
    tree: { live: { at: ["sources", 0] } },
  });
});

test("a lean stdio server opens a port for its links, and for nothing else", async () => {
  const { structuredContent } = await callTool(
    await connectStdioClient(["--results", "lean"], { ui: false }),
    "render_widget",
    createTableInput(3),
  );
  expect((await fetch(structuredContent.viewUrl)).status).toBe(200);
  expect(
    (await fetch(new URL("/mcp", structuredContent.viewUrl), { method: "POST", body: "{}" })).status,
  ).toBe(404);
});

test("a view that is too large to store still shows its data, and says so", async () => {
  const small = await startServer(["--max-view-bytes", "5000"]);
  for (const lean of [false, true]) {
    const { content, structuredContent } = await callTool(
      await small.client({ lean }),
      "render_widget",
      createTableInput(200),
    );
    expect(structuredContent.viewId).toBeUndefined();
    expect(structuredContent.payload.data).toHaveLength(200);
    expect(content[0].text).toContain("this view was not stored");
  }
});

test("a view opens only for its own account", async () => {
  await server.addAccount("other");
  const [mine, theirs] = [await server.createKey(), await server.createKey("read", { account: "other" })];
  const { viewId } = (
    await callTool(await server.client({ key: mine }), "render_widget", createTableInput(1))
  ).structuredContent;
  for (const key of [theirs, undefined]) {
    expect(parseResultJson(await callTool(await server.client({ key }), "get_view", { viewId })).code).toBe(
      "UNKNOWN_VIEW",
    );
  }
});

test("measureJsonLength is the length of JSON", async () => {
  await fc.assert(
    fc.property(
      fc.jsonValue({ stringUnit: "binary" }),
      (value) => measureJsonLength(value, 1e9) === getLength(value),
    ),
  );
});

test("isWithinJsonLength is exact", async () => {
  await fc.assert(
    fc.property(
      fc.jsonValue({ stringUnit: "binary" }),
      (value) =>
        isWithinJsonLength(value, getLength(value)) && !isWithinJsonLength(value, getLength(value) - 1),
    ),
  );
});

test("truncateData stays near its budget, and reports every truncation", async () => {
  const largeValue = fc.array(fc.jsonValue({ maxDepth: 3 }), { maxLength: 150, size: "max" });
  const value = fc.oneof(
    largeValue,
    fc.dictionary(fc.string(), largeValue, { maxKeys: 4 }),
    fc.string({ maxLength: 9000, size: "max" }),
  );
  await fc.assert(
    fc.property(value, fc.integer({ min: 500, max: 6000 }), (whole, budget) => {
      const cuts: any[] = [];
      const cut = truncateData(whole, budget, "", cuts);
      expect(getLength(cut)).toBeLessThanOrEqual(budget * 1.05);
      expect(cuts.length === 0).toBe(cut === whole);
    }),
    { numRuns: 60 },
  );
});

test("chunks join to their text and are each well formed", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "binary" }), fc.integer({ min: 2, max: 9 }), (text, length) => {
      const pieces = splitIntoChunks(text, length);
      return (
        pieces.join("") === text && pieces.every((piece) => piece.length <= length && piece.isWellFormed())
      );
    }),
  );
});
