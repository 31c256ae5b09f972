// One account's cards, while another builds a dashboard of 100,000 rows repeatedly from a file that changes.
import { setTimeout as sleep } from "node:timers/promises";
import { createTempDirectory, runCli, startVitrine } from "./load.ts";
import { computeMedian, measureElapsedMs, reportMeasurement } from "./measure.ts";
import { callTool, cardCall, createDashboardCall, createOrdersFile } from "./workload.ts";

const DURATION_SECONDS = 8;
/** Open-loop load: requests do not wait for earlier responses, so a stall counts for every request it delays. */
const CARD_INTERVAL_MS = 10;

const dataDir = createTempDirectory();
const file = createOrdersFile(100_000);
const builderKey = runCli(dataDir, ["key", "create", "--scopes", "execute"]);
runCli(dataDir, ["account", "add", "reader"]);
const readerKey = runCli(dataDir, ["key", "create", "--account", "reader"]);
const server = await startVitrine(dataDir, ["--files", file.directory]);
const renderCard = () => callTool(server.url, { ...cardCall, key: readerKey });
await renderCard();

for (const [table, builderCount, name] of [
  ["largest", 1, "a dashboard that sums them up"],
  ["orders", 1, "a dashboard whose table has every row"],
  ["orders", 4, "four of those at once"],
] as const) {
  const deadline = Date.now() + DURATION_SECONDS * 1000;
  const buildTimes: number[] = [];
  const buildLoops = Array.from({ length: builderCount }, async (_, index) => {
    while (Date.now() < deadline) {
      if (index === 0) file.save();
      buildTimes.push(
        await measureElapsedMs(() =>
          callTool(server.url, { ...createDashboardCall(table), key: builderKey }),
        ),
      );
    }
  });
  const cards: Promise<number>[] = [];
  for (; Date.now() < deadline; await sleep(CARD_INTERVAL_MS)) cards.push(measureElapsedMs(renderCard));
  const latencies = (await Promise.all(cards)).sort((a, b) => a - b);
  await Promise.all(buildLoops);

  const p99 = latencies[Math.floor(latencies.length * 0.99)] ?? Number.NaN;
  reportMeasurement({
    name: `a card's p99 beside ${name}`,
    unit: "ms",
    ours: p99,
    atMost: builderCount === 1 ? 250 : undefined,
  });
  reportMeasurement({
    name: `  each of its ${buildTimes.length} builds`,
    unit: "ms",
    ours: computeMedian(buildTimes),
  });
}

await server.stop();
