import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTempDirectory } from "../support/cleanup.ts";
import { callTool, connectStdioClient } from "../support/server.ts";

const [widgetInput, viewInput] = [
  ...readFileSync("README.md", "utf8").matchAll(/```json\n([\s\S]*?)```/g),
].map(([, json]) => JSON.parse(json));

test("the README's calls work as printed", async () => {
  const directory = createTempDirectory();
  writeFileSync(join(directory, "orders.csv"), "region,amount\nNorth,10\nSouth,5\nNorth,2.5\n");
  const client = await connectStdioClient(["--files", directory]);

  const chart = await callTool(client, "render_widget", widgetInput);
  expect(chart.structuredContent.html).toContain("538");
  expect(chart.structuredContent.diagnostics).toBeUndefined();

  const { context } = (await callTool(client, "render-view", viewInput)).structuredContent;
  expect(context.keys.sales).toEqual([
    { region: "North", total: 12.5 },
    { region: "South", total: 5 },
  ]);
});
