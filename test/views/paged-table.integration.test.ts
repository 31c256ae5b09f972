// Dashboards over more rows than the server's main thread holds.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { createOperatorContext } from "../../src/app/context.ts";
import { renderDashboard } from "../../src/app/dashboards.ts";
import { createServices } from "../../src/app/services.ts";
import { readView } from "../../src/app/views.ts";
import { createTempDirectory } from "../support/cleanup.ts";
import { callRenderView, createDirectoryWithFiles, createRowLayout } from "../support/dashboards.ts";
import { callTool, parseResultJson, startServer } from "../support/server.ts";

const ROW_COUNT = 130_000;
const createCsv = (rowCount: number) =>
  `id,name,region,amount,salary\n${Array.from({ length: rowCount }, (_, id) => `${id},Item ${id},${["North", "South"][id % 2]},${id % 10},secret\n`).join("")}`;
const createSteps = (path = "large.csv") => [{ id: "items", step: "file:read", args: { path } }];
const createCell = (widget: string, hints?: object) => ({ widget, props: { from: "items", hints } });
const VISIBLE = { columns: ["id", "name", "region", "amount"] };

let directory: string;
let server;
let client;
beforeAll(async () => {
  directory = createDirectoryWithFiles({ "large.csv": createCsv(ROW_COUNT), "small.csv": createCsv(30) });
  server = await startServer(["--files", directory]);
  client = await server.client({ key: await server.createKey("execute") });
});

/** Starts new services, and so a new engine, on the store in `dataDir`. */
async function openContext(dataDir: string, files: string[] = []) {
  const services = await createServices({ dataDir, files });
  onTestFinished(() => services.close());
  return createOperatorContext(services, await services.store.accounts.getByName("owner"));
}

const renderCells = (cells: unknown[], path?: string) =>
  callRenderView(client, { steps: createSteps(path), layout: createRowLayout(...cells) });
const readText = async (args: Record<string, unknown>) =>
  (await callTool(client, "get_view", args)).structuredContent.text;

test.for(["small.csv", "large.csv"])(
  "a hidden column of %s is not in the scene, and is not searched",
  async (path) => {
    const { viewId } = (await renderCells([createCell("table", VISIBLE)], path)).structuredContent;
    const scene = await readText({ viewId });
    expect(scene).toContain("Item 24");
    expect(scene).not.toContain("secret");
    expect(JSON.parse(await readText({ viewId, live: 0, query: { search: "secret" } })).matched).toBe(0);
  },
);

test("a filter, a chart, a reference and the digest cover every row", async () => {
  const result = await renderCells([
    { widget: "form", props: { data: { fields: [{ name: "region", options: { from: "items" } }] } } },
    createCell("chart", { x: "region", y: "amount" }),
    { widget: "card", props: { data: { fields: { count: { $key: "items", path: "length" } } } } },
    createCell("metrics"),
  ]);
  const { viewId } = result.structuredContent;
  expect(JSON.parse(await readText({ viewId, live: 1 })).series[0].ys).toEqual([325_000, 260_000]);
  const scene = await readText({ viewId });
  expect(scene).toContain('"options":["North","South"]');
  expect(scene).toContain("130,000");
  expect(result.content[0].text).toContain('region (text: "North" "South")');
  expect(result.content[0].text).toContain(
    'The widget "metrics" takes at most 100,000 rows, and got 130,000.',
  );
});

test("an export past the limit is refused with the link from which it streams", async () => {
  const { viewId } = (await renderCells([createCell("table", VISIBLE)])).structuredContent;
  const refusal = parseResultJson(
    await callTool(client, "get_view", { viewId, live: 0, query: { all: true } }),
  );
  expect(refusal).toMatchObject({ code: "TOO_LARGE", viewUrl: `${server.url}/v/${viewId}` });
  const query = JSON.stringify({ search: "south", sort: "name", descending: true });
  const response = await fetch(`${refusal.viewUrl}/export.csv?${new URLSearchParams({ live: "0", query })}`);
  const lines = (await response.text()).trim().split("\r\n");
  expect(lines.slice(0, 2)).toEqual(["id,name,region,amount", "129999,Item 129999,South,9"]);
  expect(lines).toHaveLength(ROW_COUNT / 2 + 1);
  expect((await fetch(`${refusal.viewUrl}/export.csv?live=7`)).status).toBe(400);
});

test("after a restart, a page needs the same file and the right to read it", async () => {
  const dataDir = createTempDirectory();
  writeFileSync(join(directory, "changing.csv"), createCsv(6000));
  const { version, document } = await renderDashboard(await openContext(dataDir, [directory]), {
    steps: createSteps("changing.csv"),
    layout: createRowLayout(createCell("table")),
  });
  expect(JSON.stringify(document)).not.toContain("Item 25");
  const readPage = async (files: string[]) =>
    readView(await openContext(dataDir, files), { viewId: version?.id ?? "", live: 0, query: { page: 1 } });

  expect((await readPage([directory])).text).toContain("Item 25");
  await expect(readPage([])).rejects.toMatchObject({ code: "FILE_NOT_ALLOWED" });
  writeFileSync(join(directory, "changing.csv"), createCsv(7000));
  await expect(readPage([directory])).rejects.toMatchObject({ code: "SOURCE_CHANGED" });
});

test("a static page says how many rows it shows", async () => {
  const outputPath = join(directory, "page.html");
  await server.cli(["render", join(directory, "large.csv"), "--out", outputPath]);
  expect(readFileSync(outputPath, "utf8").includes("1–10,000 of 130,000 rows")).toBe(true);
});

test("inline rows are stored once for the tables that read them, and page after a restart", async () => {
  const dataDir = createTempDirectory();
  const rows = Array.from({ length: 6000 }, (_, id) => ({ id, name: `Item ${id}` }));
  const steps = ["id", "-id"].map((sort) => ({
    id: `by ${sort}`,
    step: "data:query",
    args: { from: "rows", sort: [sort] },
  }));
  const layout = createRowLayout(...steps.map(({ id }) => ({ widget: "table", props: { from: id } })));
  const { version, document } = await renderDashboard(await openContext(dataDir), {
    keys: { rows },
    steps,
    layout,
  });
  expect(JSON.stringify(document.dashboard.sources).match(/Item 3000/g)).toHaveLength(1);
  const { text } = await readView(await openContext(dataDir), {
    viewId: version?.id ?? "",
    live: 1,
    query: { page: 1 },
  });
  expect(JSON.parse(text).rows[0]).toEqual([5974, "Item 5974"]);
});

test.for(["Mars/Olympus", "+02:00"])("the time zone %s is refused", async (timeZone) => {
  const result = await callRenderView(client, { layout: [], timeZone });
  expect(parseResultJson(result)).toMatchObject({
    path: "timeZone",
    message: expect.stringContaining("IANA"),
  });
});
