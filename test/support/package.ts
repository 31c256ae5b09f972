// The published package, built from a copy of the checkout so that the other tests' dist/ is unchanged.
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { createTempDirectory } from "./cleanup.ts";
import { resolveProjectPath } from "./dashboards.ts";

export const env = {
  // The npm_* variables that `npm test` sets describe the checkout.
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(?!config_(registry|cache|userconfig|cafile)$)/.test(name),
    ),
  ),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_loglevel: "error",
  VITRINE_DATA: createTempDirectory(),
};

/** Runs a command line as a user would type it. */
export async function runShellCommand(cwd: string, command: string) {
  const { stdout } = await promisify(execFile)(command, { cwd, env, shell: true }).catch((error) => {
    throw new Error(`${error.stderr}${error.stdout}`);
  });
  return stdout;
}

function copyCheckout() {
  const copy = createTempDirectory();
  const excludedNames = new Set(["node_modules", ".git", "dist", ".cache"]);
  cpSync(resolveProjectPath(""), copy, {
    recursive: true,
    filter: (path) => !excludedNames.has(basename(path)),
  });
  return copy;
}

export async function packTarball() {
  const copy = copyCheckout();
  symlinkSync(realpathSync(resolveProjectPath("node_modules")), join(copy, "node_modules"), "junction");
  const name = (await runShellCommand(copy, "npm pack --silent")).trim().split("\n").at(-1);
  rmSync(join(copy, "node_modules"));
  return join(copy, name);
}

export async function createGitRepository() {
  const copy = copyCheckout();
  const identity = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false";
  await runShellCommand(copy, `git init -q && git add -A && git ${identity} commit -qm copy`);
  return `git+${pathToFileURL(copy)}`;
}

export function createEmptyProject() {
  const directory = join(createTempDirectory(), "my project");
  mkdirSync(directory);
  const manifest = { private: true, type: "module" };
  writeFileSync(join(directory, "package.json"), JSON.stringify(manifest));
  return directory;
}
