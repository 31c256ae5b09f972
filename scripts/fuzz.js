// Runs every property test repeatedly with new seeds: `npm run fuzz -- [minutes] [test file filter…]`.
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { listFiles, projectRoot } from "./project.js";

process.chdir(projectRoot);
const [minutes = "5", ...filters] = process.argv.slice(2);
if (!(Number(minutes) > 0)) {
  console.error("Usage: npm run fuzz -- [minutes] [test file filter…]");
  process.exit(2);
}

/** Only unit tests: the others would spend the time starting servers and browsers. */
const files = listFiles("test", /(?<!\.integration|\.browser)\.test\.ts$/).filter((file) => {
  const source = readFileSync(file, "utf8");
  const isSelected = filters.length === 0 || filters.some((filter) => file.includes(filter));
  return isSelected && /fc\.assert|assertAcceptedInputs/.test(source);
});
if (files.length === 0) {
  console.error("No property test matches.");
  process.exit(2);
}

const RUNS = process.env.RUNS ?? "5000";
const vitestArgs = [
  join("node_modules", "vitest", "vitest.mjs"),
  "run",
  "--reporter=dot",
  "--testTimeout=600000",
];
const deadline = Date.now() + Number(minutes) * 60_000;
let roundCount = 0;
do {
  const SEED = String(randomInt(2 ** 31));
  console.log(`Round ${++roundCount}, seed ${SEED}`);
  const env = { ...process.env, SEED, RUNS };
  if (spawnSync(process.execPath, [...vitestArgs, ...files], { stdio: "inherit", env }).status !== 0) {
    console.error(
      `To reproduce it, run the failing file with SEED=${SEED} and RUNS=${RUNS} in the environment.`,
    );
    process.exit(1);
  }
} while (Date.now() < deadline);
console.log(`No failure in ${roundCount} rounds over ${files.length} files.`);
