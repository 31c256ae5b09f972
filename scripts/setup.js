// Prepares a fresh clone: installs the dependencies, builds, and installs Chromium unless --no-browser is given.
// It imports no package before they are installed.
import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "./project.js";

process.chdir(projectRoot);

/**
 * Runs Node with `args`, and exits if it fails. Its output goes to stderr, so stdout is left to the next command.
 * @param {string[]} args
 */
function runNode(args) {
  if (spawnSync(process.execPath, args, { stdio: ["ignore", 2, 2] }).status !== 0) process.exit(1);
}

/** Installs only if the lockfile has changed since the last install. */
function installDependencies() {
  const hashFile = join("node_modules", ".vitrine-installed");
  const lockfileHash = hash("sha256", readFileSync("package-lock.json"));
  if (existsSync(hashFile) && readFileSync(hashFile, "utf8") === lockfileHash) return;
  const npmPath = process.env.npm_execpath;
  if (!npmPath) throw new Error("npm_execpath is not set. Run this through `npm start` or `npm test`.");
  console.error("Installing dependencies…");
  runNode([
    npmPath,
    "ci",
    "--include=dev",
    "--ignore-scripts",
    "--prefer-offline",
    "--no-audit",
    "--no-fund",
  ]);
  writeFileSync(hashFile, lockfileHash);
}

installDependencies();
runNode(["scripts/build.js", "--types"]);
if (!process.argv.includes("--no-browser")) {
  const { ensureChromium, MISSING_CHROMIUM_MESSAGE } = await import("./system-packages.js");
  if (!ensureChromium()) console.error(MISSING_CHROMIUM_MESSAGE);
}
