// The calls and data that the benchmarks of a running server share.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTempDirectory, createToolRequest, type ToolCall } from "./load.ts";

export const cardCall = {
  name: "render_widget",
  args: { widget: "card", data: { title: "Order 1042", fields: { carrier: "DHL", items: 3, total: 129.5 } } },
};

export function createOrderRows(rowCount: number) {
  return Array.from({ length: rowCount }, (_, id) => ({
    id,
    day: new Date(Date.UTC(2024, 0, 1 + ((id * 7919) % 1000))).toISOString().slice(0, 10),
    region: ["North", "East", "South", "West"][id % 4],
    customer: `Company ${(id * 31) % 5000}`,
    product: `Article ${(id * 17) % 300}`,
    quantity: 1 + (id % 9),
    amount: ((id * 104_729) % 100_000) / 100,
  }));
}

/** Returns a directory for `--files`. `save` rewrites its orders.csv, so that the server parses it again. */
export function createOrdersFile(rowCount: number) {
  const directory = createTempDirectory();
  const rows = createOrderRows(rowCount);
  const text = [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].join("\n");
  let saveCount = 0;
  const save = () => writeFileSync(join(directory, "orders.csv"), text + "\n".repeat(++saveCount));
  save();
  return { directory, save };
}

/** A filter bar, a chart by month, and a table of the largest orders or of all. */
export function createDashboardCall(table: "largest" | "orders") {
  const createQueryStep = (id: string, args: object) => ({
    id,
    step: "data:query",
    args: { from: "orders", ...args },
  });
  const steps = [
    { id: "orders", step: "file:read", args: { path: "orders.csv" } },
    createQueryStep("monthly", {
      where: { region: { $key: "region" } },
      groupBy: [{ column: "day", by: "month" }],
      aggregate: { revenue: { sum: "amount" } },
    }),
    createQueryStep("largest", { sort: "-amount", limit: 100 }),
  ];
  const row = [
    {
      widget: "form",
      props: { data: { fields: [{ name: "region", options: { from: "orders", field: "region" } }] } },
    },
    { widget: "chart", props: { from: "monthly", hints: { x: "day", y: "revenue" } } },
    { widget: "table", props: { from: table } },
  ];
  return { name: "render-view", args: { steps, layout: [{ row }] } };
}

const FAILURE_PATTERN = /"isError":true|was not stored|"errors":\[\{|could not be shown/;

/** Returns the response body of `call`. Throws on any failure. */
export async function callTool(url: string, call: ToolCall): Promise<string> {
  const response = await fetch(`${url}/mcp`, createToolRequest(call));
  const body = await response.text();
  if (response.ok && body.includes('"result"') && !FAILURE_PATTERN.test(body)) return body;
  throw new Error(`${call.name} failed: ${body.slice(0, 500)}`);
}
