// One replica on PostgreSQL against one on SQLite. The database keeps its defaults and shares this machine.
import { randomBytes } from "node:crypto";
import { availableParallelism } from "node:os";
import { ensurePostgres } from "../scripts/system-packages.js";
import { createDatabase, startPostgres } from "../test/support/postgres.ts";
import { createTempDirectory, runCli, runLoadTest, startVitrine } from "./load.ts";
import { computeMedian, measureInterleaved, reportMeasurement } from "./measure.ts";
import { cardCall } from "./workload.ts";

async function startCandidate(env: NodeJS.ProcessEnv) {
  const dataDir = createTempDirectory();
  const key = runCli(dataDir, ["key", "create"], env);
  const { url, stop } = await startVitrine(dataDir, [], env);
  const cpuShares: number[] = [];
  async function measure(): Promise<number> {
    const [start, initialCpuUsage] = [performance.now(), process.cpuUsage()];
    const { perSecond } = await runLoadTest(url, { ...cardCall, key }, { expected: '"viewId"' });
    const { user, system } = process.cpuUsage(initialCpuUsage);
    cpuShares.push((user + system) / 1000 / (performance.now() - start) / availableParallelism());
    return perSecond;
  }
  return { measure, stop, cpuShares };
}

ensurePostgres();
const postgres = await startPostgres();
try {
  const replica = await startCandidate({
    VITRINE_DATABASE_URL: await createDatabase(postgres.url),
    VITRINE_SECRET_KEY: randomBytes(32).toString("base64"),
  });
  const sqliteServer = await startCandidate({});
  const rates = await measureInterleaved(
    { ours: replica.measure, baseline: sqliteServer.measure },
    { rounds: 4, warmUp: 1 },
  );
  reportMeasurement({
    name: "a card on PostgreSQL, against SQLite",
    unit: "requests/s",
    ...rates,
    atLeast: 0.5,
  });
  for (const [engine, { cpuShares, stop }] of Object.entries({ PostgreSQL: replica, SQLite: sqliteServer })) {
    const name = `the load tool's share of ${availableParallelism()} cores, on ${engine}`;
    reportMeasurement({ name, unit: "%", ours: computeMedian(cpuShares) * 100 });
    await stop();
  }
} finally {
  await postgres.remove();
}
