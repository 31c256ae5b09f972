import { type ChildProcess, spawn } from "node:child_process";
import type { EventEmitter } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, ConnectOverCDPTransport } from "playwright-core";
import { getErrorMessage } from "../../common/errors.ts";
import { browserLaunchChannel } from "../diagnostics.ts";
import { CheckError } from "../errors.ts";
import { findChromium } from "./find.ts";
import { chromiumFlags } from "./flags.ts";

export interface LaunchOptions {
  /** The path or command of the browser. Default: the result of `findChromium()`. */
  chromium?: string | undefined;
  /** Whether to enable Chromium's sandbox. Default `true`, except for root or if `VITRINE_NO_SANDBOX` is set. */
  sandbox?: boolean | undefined;
}

export interface Chromium {
  browser: Browser;
  /** Resolves once its processes have exited and its profile directory is deleted. */
  close(): Promise<void>;
}

const LAUNCH_TIMEOUT_MS = 30_000;
const INSTALL_HINT = "Install one with: npx playwright-core install --with-deps chromium-headless-shell";

const createUnavailableError = (message: string, options?: ErrorOptions) =>
  new CheckError("FEATURE_NOT_SUPPORTED", { ...options, message, status: "browser_unavailable" });

function resolveExecutable(configuredPath = process.env.VITRINE_CHROMIUM): string {
  const path = findChromium({ ...process.env, PATH: process.env.PATH, VITRINE_CHROMIUM: configuredPath });
  if (path) return path;
  const problem = configuredPath
    ? `There is no Chromium at ${configuredPath}.`
    : "No Chromium, Chrome or Edge was found.";
  throw createUnavailableError(`${problem} ${INSTALL_HINT} (or set VITRINE_CHROMIUM to a browser's path).`);
}

/** Chromium's debugging pipe carries NUL-terminated JSON messages. */
function createPipeTransport(toBrowser: Socket, fromBrowser: Socket): ConnectOverCDPTransport {
  const transport: ConnectOverCDPTransport = {
    send: (message) => toBrowser.write(`${JSON.stringify(message)}\0`),
    close: () => fromBrowser.destroy(),
  };
  let incompleteMessage = "";
  fromBrowser.setEncoding("utf8").on("data", (chunk: string) => {
    const [first = "", ...rest] = chunk.split("\0");
    const messages = [incompleteMessage + first, ...rest];
    incompleteMessage = messages.pop() ?? "";
    // Playwright requires the promises of one message to settle before the next is dispatched.
    for (const message of messages) setImmediate(() => transport.onmessage?.(JSON.parse(message)));
  });
  fromBrowser.on("close", () => setImmediate(() => transport.onclose?.()));
  return transport;
}

function killProcessTree(child: ChildProcess): void {
  try {
    if (process.platform === "win32") child.kill();
    else if (child.pid) process.kill(-child.pid, "SIGKILL");
  } catch {
    // The process group has already exited.
  }
}

function createLaunchError(path: string, log: string, isSandboxed: boolean, cause: unknown): CheckError {
  if (isSandboxed && /sandbox|namespace/i.test(log)) {
    return createUnavailableError(
      "Chromium's sandbox cannot start here, as in many containers and CI runners. If you trust the widgets " +
        "that you check, pass --no-sandbox or set VITRINE_NO_SANDBOX=1.",
      { cause },
    );
  }
  return createUnavailableError(`${path} did not start: ${log.trim().split("\n").at(-1)}. ${INSTALL_HINT}`, {
    cause,
  });
}

/**
 * Spawns Chromium directly instead of through Playwright, so that it boots while Playwright loads and does not
 * keep the event loop alive. It exits when its pipe closes, so it cannot outlive this process.
 */
export async function launchChromium(options: LaunchOptions): Promise<Chromium> {
  const { sandbox = process.getuid?.() !== 0 && !/^(1|true)$/.test(process.env.VITRINE_NO_SANDBOX ?? "") } =
    options;
  const path = resolveExecutable(options.chromium);
  browserLaunchChannel.publish({ path });
  const profileDirectory = mkdtempSync(join(tmpdir(), "vitrine-chromium-"));
  const child = spawn(
    path,
    [...chromiumFlags, `--user-data-dir=${profileDirectory}`, ...(sandbox ? [] : ["--no-sandbox"])],
    {
      stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
      detached: process.platform !== "win32",
      windowsHide: true,
    },
  );
  const pipes = child.stdio.slice(2) as [Socket, Socket, Socket];
  const [stderr, toBrowser, fromBrowser] = pipes;
  for (const pipe of pipes) pipe.on("error", () => {});
  let log = "";
  const appendLog = (text: unknown) => {
    log = `${log}${getErrorMessage(text)}`.slice(-4000);
  };
  stderr.on("data", appendLog);
  child.on("error", appendLog).on("exit", () => killProcessTree(child));

  function dispose(): void {
    killProcessTree(child);
    process.off("exit", dispose);
    try {
      rmSync(profileDirectory, { recursive: true, force: true, maxRetries: 5 });
    } catch {
      // Windows can keep an exited process's files locked. They are in the temporary directory.
    }
  }
  process.on("exit", dispose);
  const exited = new Promise<void>((resolve) => child.on("close", () => resolve())).then(dispose);

  async function close(): Promise<void> {
    child.ref();
    killProcessTree(child);
    for (const pipe of pipes) pipe.destroy();
    await exited;
  }

  try {
    // `import()` would scan Playwright's large CommonJS bundle for its exports first.
    const { chromium }: typeof import("playwright-core") = createRequire(import.meta.url)("playwright-core");
    const transport = createPipeTransport(toBrowser, fromBrowser);
    const browser = await Promise.race([
      chromium.connectOverCDP(transport, { timeout: LAUNCH_TIMEOUT_MS, artifactsDir: profileDirectory }),
      exited.then(() => Promise.reject(new Error("the process exited"))),
    ]);
    for (const handle of [child, ...pipes]) handle.unref();
    // Every open host page listens for `disconnected`.
    (browser as Browser & EventEmitter).setMaxListeners(0);
    return { browser, close };
  } catch (error) {
    killProcessTree(child);
    await exited;
    throw createLaunchError(path, log || getErrorMessage(error), sandbox, error);
  }
}
