import { type Checker, createChecker } from "./checker.ts";
import type { LiveWidget } from "./live-widget.ts";
import type { CheckOptions } from "./options.ts";
import type { CheckResult } from "./result.ts";
import type { HostOverrides } from "./run.ts";
import type { Server } from "./server.ts";

export type { Csp } from "../browser/host/csp.ts";
export type { Connection, ServerTarget } from "../network/mcp/connect.ts";
export { findChromium } from "./browser/find.ts";
export { type Checker, type CheckerOptions, createChecker } from "./checker.ts";
export { CheckError } from "./errors.ts";
export type { Finding } from "./findings.ts";
export type { LiveWidget } from "./live-widget.ts";
export type { Action, CheckOptions, ProfileName, Step, Target } from "./options.ts";
export { profileNames } from "./options.ts";
export type { CheckResult, Screenshot, Snapshot, StepResult, Verdict, WidgetToolCall } from "./result.ts";
export { createLocalApp, type LocalApp, type Server } from "./server.ts";

let sharedChecker: Checker | undefined;

function getSharedChecker(): Checker {
  sharedChecker ??= createChecker({ queue: true });
  return sharedChecker;
}

/**
 * Calls one tool, side effects included, renders its widget in headless Chromium and returns the verdict. All calls
 * share one browser, which needs no closing. Four checks run concurrently, and further ones wait.
 *
 * @param server - A Streamable HTTP URL, a `ServerTarget`, or a connected `Client` of the official SDK.
 * @param options - `toolName` is required. `timeoutMs` defaults to 45,000.
 * @returns The verdict. A broken widget resolves with `ok: false`.
 * @throws An error with a `code`, such as `TIMEOUT` or `SERVER_UNREACHABLE`, if there is no verdict.
 * @example
 * const result = await checkApp("http://localhost:3001/mcp", { toolName: "forecast", parameters: { city: "Oslo" } });
 * expect(result.findings).toEqual([]);
 */
export function checkApp(server: Server, options: CheckOptions): Promise<CheckResult> {
  return getSharedChecker().check(server, options);
}

/**
 * Like `checkApp`, but leaves the widget mounted for further steps.
 *
 * @param server - As for `checkApp`. It stays connected until the widget is closed.
 * @param options - As for `checkApp`, with overrides for the host. `signal` and `timeoutMs` apply only to opening.
 * @returns The mounted widget, which keeps the process alive until it is closed or disposed.
 * @example
 * await using widget = await openApp(server, { toolName: "show-stock" });
 * await widget.step({ kind: "click", target: { role: { role: "button", name: "Reorder" } } });
 * expect((await widget.snapshot()).tree).toContain("20 crates in stock");
 */
export function openApp(server: Server, options: CheckOptions & HostOverrides): Promise<LiveWidget> {
  return getSharedChecker().open(server, options);
}
