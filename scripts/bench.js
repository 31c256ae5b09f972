// Runs bench/*.bench.ts one after another, each in its own process. Arguments select benchmarks by name.
import { spawnSync } from "node:child_process";
import { cpus, totalmem } from "node:os";
import { basename } from "node:path";
import { listFiles, projectRoot } from "./project.js";

process.chdir(projectRoot);
const names = listFiles("bench", /\.bench\.ts$/).map((file) => basename(file).replace(/\..*/, ""));
const selectedNames = process.argv.length > 2 ? process.argv.slice(2) : names;
const unknownName = selectedNames.find((name) => !names.includes(name));
if (unknownName) {
  console.error(`There is no benchmark "${unknownName}". Choose from: ${names.join(", ")}.`);
  process.exit(2);
}

const memoryGib = Math.round(totalmem() / 2 ** 30);
console.log(`${cpus().length} x ${cpus()[0]?.model}, ${memoryGib} GiB, Node ${process.version}`);
for (const name of selectedNames) {
  console.log(`\n${name}`);
  const { status } = spawnSync(process.execPath, [`bench/${name}.bench.ts`], {
    stdio: "inherit",
    env: { ...process.env, NODE_ENV: "production" },
  });
  if (status !== 0) process.exitCode = 1;
}
