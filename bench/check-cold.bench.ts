// A cold start of `vitrine check`, against the launch-a-browser baseline as a fresh process.
import { execFileSync } from "node:child_process";
import { assertRendered, examples } from "./check/examples.ts";
import { computeGeometricMean, prepareBaseline } from "./check/prepare-baseline.ts";
import { compileProgram } from "./compile.ts";
import { CLI_PATH, startProgram } from "./load.ts";
import { measureElapsedMs, measureInterleaved, reportMeasurement } from "./measure.ts";

const chromium = await prepareBaseline();
const baselineProgram = await compileProgram("bench/check/baseline.process.ts");
const servers = await startProgram(["bench/check/examples.process.ts"]);

const medians = [];
for (const example of examples) {
  const url = `${servers.url}/${example.name}`;
  const createTimer = (args: string[]) => () =>
    measureElapsedMs(() =>
      assertRendered(example, execFileSync(process.execPath, args, { encoding: "utf8", stdio: "pipe" })),
    );
  medians.push(
    await measureInterleaved(
      {
        ours: createTimer([CLI_PATH, "check", "--tool", example.toolName, "--json", url]),
        baseline: createTimer([baselineProgram, url, example.toolName, chromium]),
      },
      { rounds: 2, warmUp: 0 },
    ),
  );
}
reportMeasurement({
  name: `cold check, geometric mean of ${examples.length} servers`,
  unit: "ms",
  ours: computeGeometricMean(medians.map(({ ours }) => ours)),
  baseline: computeGeometricMean(medians.map(({ baseline }) => baseline)),
  atMost: 1,
});
await servers.stop();
