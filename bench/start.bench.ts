// Start-up time and idle memory.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { compileProgram } from "./compile.ts";
import { CLI_PATH, createTempDirectory, measureToolListMs, startVitrine } from "./load.ts";
import { measureInterleaved, reportMeasurement } from "./measure.ts";

const baselineProgram = await compileProgram("bench/echo-stdio.process.ts");
const dataDir = createTempDirectory();
const times = await measureInterleaved({
  ours: () => measureToolListMs([CLI_PATH, "stdio", "--data", dataDir]),
  baseline: () => measureToolListMs([baselineProgram]),
});
reportMeasurement({ name: "stdio, from start to tools/list", unit: "ms", ...times, atMost: 1.5 });

const server = await startVitrine(dataDir, ["--demo"]);
await sleep(2000);
const kilobytes = Number(
  execFileSync("ps", ["-o", "rss=", "-p", String(server.child.pid)], { encoding: "utf8" }),
);
reportMeasurement({
  name: "serve --demo, idle memory",
  unit: "MB",
  ours: (kilobytes * 1024) / 1e6,
  atMost: 120,
});
await server.stop();
