// Ten minutes of mixed calls, or SOAK_MINUTES. No call may fail, and the server's memory must stabilize.
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findFreePort } from "../test/support/postgres.ts";
import { createTempDirectory, runCli, startVitrine, type ToolCall } from "./load.ts";
import { computeMedian, reportMeasurement } from "./measure.ts";
import { callTool, cardCall, createDashboardCall, createOrderRows, createOrdersFile } from "./workload.ts";

const DURATION_MS = Number(process.env.SOAK_MINUTES ?? 10) * 60_000;
const SAMPLE_COUNT = 120;

const dataDir = createTempDirectory();
const file = createOrdersFile(20_000);
const key = runCli(dataDir, ["key", "create", "--scopes", "execute,check"]);
runCli(dataDir, ["server", "add", "stock", "--", process.execPath, "examples/check/server.js"]);
const metricsPort = await findFreePort();
const server = await startVitrine(dataDir, [
  "--files",
  file.directory,
  "--metrics-port",
  String(metricsPort),
]);

let callCount = 0;
async function sendCall(call: ToolCall): Promise<string> {
  callCount++;
  return callTool(server.url, { key, ...call });
}
const extractViewId = (body: string) => body.match(/vw_[0-9a-f]{32}/)?.[0];
const rows = createOrderRows(2000);

/** Each runs in a loop of its own, with that pause in milliseconds. */
const workloads: [pauseMs: number, runWorkload: () => Promise<unknown>][] = [
  [0, () => sendCall(cardCall)],
  [5, () => sendCall({ ...cardCall, era: 2026, key: undefined })],
  [20, () => sendCall({ name: "list_widgets", args: {} })],
  [
    50,
    () =>
      sendCall({
        name: "render_widget",
        args: { widget: "chart", data: rows.slice(0, 300), hints: { x: "day", y: "amount" } },
      }),
  ],
  [
    100,
    async () => {
      const viewId = extractViewId(
        await sendCall({ name: "render_widget", args: { widget: "table", data: rows } }),
      );
      await sendCall({ name: "get_view", args: { viewId, live: 0, query: { search: "North" } } });
    },
  ],
  [
    500,
    async () => {
      file.save();
      const viewId = extractViewId(await sendCall(createDashboardCall("orders")));
      await sendCall({ name: "refresh-view", args: { viewId } });
      const saved = await sendCall({ name: "save-dashboard", args: { name: "Orders", viewId } });
      await sendCall({
        name: "delete-dashboard",
        args: { id: JSON.parse(saved).result.structuredContent.id },
      });
    },
  ],
  [
    200,
    () =>
      sendCall({
        name: "render-view",
        args: {
          steps: [{ id: "stock", step: "mcp:call", args: { server: "stock", tool: "show-stock" } }],
          layout: [],
        },
      }),
  ],
  [3000, () => sendCall({ name: "check_app", args: { serverId: "stock", toolName: "show-stock" } })],
];

let isRunning = true;
const errors: unknown[] = [];
const loops = workloads.map(async ([pauseMs, runWorkload]) => {
  for (; isRunning; await sleep(pauseMs)) await runWorkload().catch((error) => errors.push(error));
});

const residentMib: number[] = [];
while (residentMib.length < SAMPLE_COUNT) {
  await sleep(DURATION_MS / SAMPLE_COUNT);
  const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  residentMib.push(Number(metrics.match(/^process_resident_memory_bytes (\d+)/m)?.[1]) / 2 ** 20);
}
isRunning = false;
await Promise.all(loops);
await server.stop();

const getQuarterMedian = (index: number) =>
  computeMedian(residentMib.slice((index * SAMPLE_COUNT) / 4, ((index + 1) * SAMPLE_COUNT) / 4));
reportMeasurement({ name: `failed calls, of ${callCount}`, unit: "calls", ours: errors.length, atMost: 0 });
// The first quarter fills the caches.
reportMeasurement({
  name: "resident memory in the last quarter, against the second",
  unit: "MB",
  ours: getQuarterMedian(3),
  baseline: getQuarterMedian(1),
  atMost: 1.1,
});
reportMeasurement({ name: "resident memory at its peak", unit: "MB", ours: Math.max(...residentMib) });
reportMeasurement({
  name: "the store, with two accounts' views",
  unit: "MB",
  ours: statSync(join(dataDir, "vitrine.db")).size / 2 ** 20,
});
if (errors.length > 0) throw errors[0];
