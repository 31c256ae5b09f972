import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
// Node's own `spawn` cannot start `npx` and other `.cmd` launchers on Windows.
import { spawn } from "cross-spawn";
import { getAtPath } from "../../common/json.ts";
import type { ServerTarget } from "./connection.ts";

export interface ServerProcess {
  stdin: Writable;
  stdout: Readable;
  /** Resolves when the process has exited, with a description such as "exited with code 1". */
  exited: Promise<string>;
  /** The last lines of its standard error. */
  getStderrTail(): string;
  /** Terminates the process and its descendants. */
  terminate(): Promise<void>;
}

const IS_WINDOWS = process.platform === "win32";
/** Like a desktop host, this passes on only basic variables. Vitrine's own variables contain secrets. */
const INHERITED_VARIABLES =
  /^(HOME(DRIVE|PATH)?|LOGNAME|PATH(EXT)?|SHELL|TERM|USER(NAME|PROFILE)?|LANG|TZ|TE?MP(DIR)?|(LOCAL)?APPDATA|COMSPEC|PROGRAM(DATA|FILES.*)|PROCESSOR_ARCHITECTURE|SYSTEM(DRIVE|ROOT)|WINDIR)$/i;
const STDERR_TAIL_LENGTH = 2000;
const STDERR_TAIL_LINE_COUNT = 20;
const STDIN_CLOSE_TIMEOUT_MS = 100;
const EXIT_TIMEOUT_MS = 1000;

const runningPids = new Set<number>();

/** A launcher such as `npx` is not the server itself, so the signal goes to the whole process group. */
function killProcessTree(pid: number, signal: NodeJS.Signals): void {
  try {
    if (IS_WINDOWS) spawnSync("taskkill", ["/pid", String(pid), "/T", "/F"], { windowsHide: true });
    else process.kill(-pid, signal);
  } catch {
    // The process group has already exited.
  }
}

process.on("exit", () => {
  for (const pid of runningPids) killProcessTree(pid, "SIGKILL");
});

function describeSpawnError(error: Error, cwd: string | undefined): string {
  const code = getAtPath(error, ["code"]);
  if (cwd !== undefined && !existsSync(cwd))
    return `could not start, because the working directory ${cwd} does not exist`;
  if (code === "ENOENT") return "could not start, because its command was not found";
  return code === "EACCES"
    ? "could not start, because its command is not executable"
    : `could not start (${code})`;
}

export function spawnServerProcess(target: Extract<ServerTarget, { transport: "stdio" }>): ServerProcess {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED_VARIABLES.test(name));
  const child = spawn(target.command, target.args ?? [], {
    env: { ...Object.fromEntries(inherited), ...target.env },
    cwd: target.cwd,
    detached: !IS_WINDOWS,
    windowsHide: true,
  });
  const { pid, stdin, stdout, stderr } = child;
  if (pid !== undefined) runningPids.add(pid);

  let stderrTail = "";
  stderr.setEncoding("utf8").on("data", (text) => {
    stderrTail = (stderrTail + text).slice(-STDERR_TAIL_LENGTH);
  });
  // EPIPE is ignored, because the exit that follows is more informative.
  stdin.on("error", () => {});

  const exited = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(describeSpawnError(error, target.cwd)));
    child.on("exit", (code, signal) => {
      if (pid !== undefined && runningPids.delete(pid) && !IS_WINDOWS) killProcessTree(pid, "SIGKILL");
      const exitDescription = signal ? `was terminated by ${signal}` : `exited with code ${code}`;
      // Waits for buffered output, with a timeout: a process outside the group may keep the pipes open.
      child.on("close", () => resolve(exitDescription));
      setTimeout(resolve, EXIT_TIMEOUT_MS, exitDescription).unref();
    });
  });
  const waitForExit = (ms: number) => Promise.race([exited, sleep(ms, undefined, { ref: false })]);

  async function terminate(): Promise<void> {
    stdin.end();
    for (const [timeoutMs, signal] of [
      [STDIN_CLOSE_TIMEOUT_MS, "SIGTERM"],
      [EXIT_TIMEOUT_MS, "SIGKILL"],
    ] as const) {
      await waitForExit(timeoutMs);
      if (pid !== undefined && runningPids.has(pid)) killProcessTree(pid, signal);
    }
    await exited;
    stdout.destroy();
    stderr.destroy();
  }

  const getStderrTail = () =>
    stripVTControlCharacters(stderrTail).trim().split(/\r?\n/).slice(-STDERR_TAIL_LINE_COUNT).join("\n");
  return { stdin, stdout, exited, getStderrTail, terminate };
}
