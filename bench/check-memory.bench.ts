// The memory of a server and its browser over 500 checks, and of a checker that has been left idle.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { createChecker } from "../src/check/index.ts";
import { examples } from "./check/examples.ts";
import { renderExamples, startRestServer } from "./check/rest.ts";
import { computeMedian, reportMeasurement } from "./measure.ts";

const BATCH_SIZE = 100;
const BATCH_COUNT = 5;
const SAMPLE_INTERVAL = 10;
const IDLE_MS = 1000;

/** The resident memory of a process and of each of its descendants, in MiB. */
function readProcessTreeMemory(rootPid: number): number[] {
  const listing = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss=,comm="], { encoding: "utf8" });
  const rows = listing
    .split("\n")
    .filter((line) => !line.endsWith(" ps"))
    .map((line) => line.trim().split(/\s+/).map(Number));
  const listSubtreeMemory = (id: number): number[] => [
    (rows.find(([pid]) => pid === id)?.[2] ?? 0) / 1024,
    ...rows.flatMap(([pid, parent]) => (pid && parent === id ? listSubtreeMemory(pid) : [])),
  ];
  return listSubtreeMemory(rootPid);
}

if (process.platform === "win32")
  throw new Error("This benchmark reads memory with ps, which Windows lacks.");

const rest = await startRestServer();

/** The server's memory varies with garbage collection, so one sample is not representative. */
async function runBatch() {
  const samples: number[] = [];
  let renderCount = 0;
  await renderExamples(BATCH_SIZE, async (example) => {
    await rest.render(example);
    if (++renderCount % SAMPLE_INTERVAL === 0) samples.push(readProcessTreeMemory(rest.pid)[0] ?? 0);
  });
  await sleep(1000);
  const [, ...processes] = readProcessTreeMemory(rest.pid);
  const browser = processes.reduce((sum, size) => sum + size, 0);
  return { server: computeMedian(samples), peak: Math.max(...samples), browser };
}

const batches = [];
while (batches.length < BATCH_COUNT) {
  const { server, peak, browser } = await runBatch();
  batches.push({ server, browser });
  const details = `peak ${Math.round(peak)}, browser at rest ${Math.round(browser)}`;
  reportMeasurement({
    name: `server, up to render ${batches.length * BATCH_SIZE} (${details})`,
    unit: "MiB",
    ours: server,
  });
}
for (const part of ["server", "browser"] as const) {
  reportMeasurement({
    name: `${part}, last hundred against the first`,
    unit: "MiB",
    ours: batches.at(-1)?.[part] ?? 0,
    baseline: batches[0]?.[part],
    atMost: 1.1,
  });
}

// A server closes its browser after 60 s idle. This pool's idle timeout is `IDLE_MS`.
const initialCount = readProcessTreeMemory(process.pid).length;
const [example] = examples;
await createChecker({ idleTimeoutMs: IDLE_MS }).check(rest.getExampleUrl(example), {
  toolName: example.toolName,
});
await sleep(IDLE_MS * 3);
const remainingCount = readProcessTreeMemory(process.pid).length - initialCount;
reportMeasurement({
  name: "browser processes when idle",
  unit: "processes",
  ours: remainingCount,
  atMost: 0,
});
await rest.stop();
