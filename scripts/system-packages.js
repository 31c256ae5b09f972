// Finds the programs that npm does not provide, and installs those that are missing.
import { spawnSync } from "node:child_process";
import { existsSync, globSync } from "node:fs";
import { dirname, join } from "node:path";
import which from "which";
import { findChromium } from "../src/check/browser/find.ts";
import { projectRoot } from "./project.js";

export const MISSING_CHROMIUM_MESSAGE =
  "Chromium was not found and could not be installed, so checks will fail. Set VITRINE_CHROMIUM to its path.";

/**
 * Installs packages if this is Debian and the user is root. Returns whether it succeeded.
 * @param {string[]} names
 */
function installDebianPackages(...names) {
  if (process.getuid?.() !== 0 || !existsSync("/etc/debian_version")) return false;
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  /** @param {string[]} args */
  const runApt = (...args) =>
    spawnSync("apt-get", ["-qq", ...args], { env, stdio: ["ignore", 2, 2] }).status === 0;
  runApt("update");
  return runApt("install", "--yes", "--no-install-recommends", ...names);
}

/** Returns whether Chromium is available. */
export function ensureChromium() {
  if (findChromium()) return true;
  console.error("Installing Chromium…");
  if (!installDebianPackages("chromium-headless-shell", "fonts-liberation")) {
    const playwright = join(projectRoot, "node_modules", "playwright-core", "cli.js");
    spawnSync(process.execPath, [playwright, "install", "chromium-headless-shell"], {
      stdio: ["ignore", 2, 2],
    });
  }
  return Boolean(findChromium());
}

/** Returns whether `pdftotext` is available. */
export function ensurePdftotext() {
  return Boolean(which.sync("pdftotext", { nothrow: true })) || installDebianPackages("poppler-utils");
}

/** Returns the directory of PostgreSQL's server programs, if they are installed. Debian leaves it off the PATH. */
export function findPostgres() {
  const initdb =
    which.sync("initdb", { nothrow: true }) ?? globSync("/usr/lib/postgresql/*/bin/initdb").sort().at(-1);
  return initdb && dirname(initdb);
}

/** Returns whether PostgreSQL's server programs are available. */
export function ensurePostgres() {
  return Boolean(findPostgres() || (installDebianPackages("postgresql") && findPostgres()));
}
