import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { InMemoryTransport, McpServer } from "@modelcontextprotocol/server";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { isViewDefinition, readViewFile } from "../../../src/dashboards/view-file.ts";
import { createVitrine } from "../../../src/interfaces/library/vitrine.ts";
import { createTempDirectory, registerCleanup } from "../../support/cleanup.ts";
import { createDirectoryWithFiles, getTextContent, resolveProjectPath } from "../../support/dashboards.ts";
import { callTool } from "../../support/server.ts";

test("a server of one's own returns a widget, and a dashboard whose filter works", async () => {
  const outfile = resolveProjectPath(".cache/own-server.js");
  await build({ entryPoints: [resolveProjectPath("examples/own-server/server.ts")], outfile, format: "esm" });
  const client = new Client({ name: "test", version: "1" });
  const home = createTempDirectory();
  const env = { HOME: home, XDG_DATA_HOME: home, LOCALAPPDATA: home };
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [outfile], env }));
  registerCleanup(() => client.close());

  expect(getTextContent((await callTool(client, "show_stock")).structuredContent.tree)).toContain("Antwerp");
  const { viewId, context } = (await callTool(client, "stock_dashboard")).structuredContent;
  expect(context.keys.parts).toContainEqual({ part: "Valves", units: 600 });
  const filtered = await callTool(client, "refresh-view", { viewId, keys: { depot: "Gdańsk" } });
  expect(filtered.structuredContent.context.keys.parts).toContainEqual({ part: "Valves", units: 180 });
});

test("a widget takes the dates and BigInts of a database driver", async () => {
  const vitrine = await createVitrine({ dataDir: createTempDirectory() });
  registerCleanup(() => vitrine.close());
  const server = new McpServer({ name: "test", version: "1" });
  const { widget } = vitrine.attach(server);
  const data = [{ at: new Date(0), count: 10n, id: 2n ** 60n }];
  server.registerTool("show", {}, (context) => widget({ kind: "table", data }, context));
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: "test", version: "1" });
  await Promise.all([server.connect(far), client.connect(near)]);
  registerCleanup(() => client.close());
  expect((await callTool(client, "show")).structuredContent.payload.data).toEqual([
    { at: "1970-01-01T00:00:00.000Z", count: 10, id: "1152921504606846976" },
  ]);
});

test("a tool that does not pass its context on is told to", async () => {
  const vitrine = await createVitrine({ dataDir: createTempDirectory() });
  registerCleanup(() => vitrine.close());
  const { widget }: any = vitrine.attach(new McpServer({ name: "test", version: "1" }));
  expect(() => widget({ kind: "card", data: 1 })).toThrow("widget(input, context)");
});

const rows = [{ row: [{ widget: "a:b" }] }];
const readInput = (text: string) =>
  readViewFile(join(createDirectoryWithFiles({ "view.yaml": text }), "view.yaml"));

test("a view file holds the arguments, or a layout with the rest beside it", async () => {
  expect(await readInput(`\uFEFF${JSON.stringify({ title: "T", layout: rows })}`)).toEqual({
    title: "T",
    layout: rows,
  });
  expect(await readInput("keys: {day: 2026-01-05}\r\nrows:\r\n  - row:\r\n      - widget: a:b\r\n")).toEqual({
    keys: { day: "2026-01-05" },
    layout: { rows },
  });
  expect(await readInput("- row: [{widget: 'a:b'}]")).toEqual({ layout: { rows } });
  expect(await readInput("title:\nsteps:\nlayout: []\n")).toEqual({ layout: [] });
  await expect(readInput("# nothing yet\n")).rejects.toThrow("view.yaml is empty.");
  await expect(readInput("layout: [")).rejects.toThrow(/view\.yaml could not be read: .*line 1/);
  await expect(readInput("layout: []\nsteps: [{id: a}]")).rejects.toThrow(
    /view\.yaml: "steps\.0\.step" is required/,
  );
});

test("a view is distinguished from data that has similar names", () => {
  expect(
    [rows, { rows }, { layout: rows }, { tabs: [{ label: "A", rows }] }].map(isViewDefinition),
  ).not.toContain(false);
  const data = [
    [],
    [{ row: 1 }],
    { columns: ["a"], rows: [[1]] },
    { layout: "qwerty", keys: 104, maker: "Acme" },
  ];
  expect(data.map(isViewDefinition)).not.toContain(true);
});
