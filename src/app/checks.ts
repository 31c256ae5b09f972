// Use cases that check an MCP App in Chromium.
import type { z } from "zod";
import { requireOperator, requireScope } from "../auth/permissions.ts";
import { checkOptionsSchema } from "../check/options.ts";
import { createToolReport, type Report } from "../check/report/report.ts";
import type { CheckResult } from "../check/result.ts";
import { Refusal } from "../common/errors.ts";
import { parseRequest } from "../common/validation.ts";
import { createGuard } from "../network/guard.ts";
import { connectToServer, type ServerTarget } from "../network/mcp/connect.ts";
import type { ServerName } from "../store/servers.ts";
import type { AppContext } from "./context.ts";
import { createStageReporter, prepareCheck } from "./internal/check-setup.ts";
import type { Services } from "./services.ts";

/** A check of a whole server costs one rate token, so it must not occupy the browser for long. */
const MAX_RENDER_COUNT = 5;

/** Without `toolName`, the whole server is checked, and only tools that are safe to call are run. */
export const serverCheckOptionsSchema = checkOptionsSchema.partial({ toolName: true });
export type ServerCheckOptions = z.input<typeof serverCheckOptionsSchema>;

export interface CheckToolInput extends ServerName {
  options: z.input<typeof checkOptionsSchema>;
}

const importServerCheck = () => import("../check/report/whole-server.ts");

/** Runs one tool of a registered server, with its side effects, and renders its app. */
export async function checkTool(
  context: AppContext,
  { options, ...name }: CheckToolInput,
): Promise<CheckResult> {
  requireScope(context.caller, "check");
  const checkOptions = parseRequest(checkOptionsSchema, options);
  const { checker, connect, runOptions } = await prepareCheck(context, name);
  return checker.check(connect, { ...checkOptions, ...runOptions });
}

/** Reports on the tool `options.toolName` of a registered server or, without that option, on the whole server. */
export async function checkRegisteredServer(
  context: AppContext,
  { options, ...name }: ServerName & { options: ServerCheckOptions },
): Promise<Report> {
  requireScope(context.caller, "check");
  const { toolName } = options;
  if (toolName !== undefined)
    return createToolReport(
      toolName,
      await checkTool(context, { ...name, options: { ...options, toolName } }),
    );
  if (options.parameters || options.steps) {
    const message = '"parameters" and "steps" are for one tool. Name it in "toolName".';
    throw new Refusal("MISSING_FIELD", { path: "toolName", message });
  }
  const checkOptions = parseRequest(checkOptionsSchema.omit({ toolName: true }), options);
  const { checker, connect, runOptions } = await prepareCheck(context, name);
  const { checkServer } = await importServerCheck();
  const server = await connect({ signal: runOptions.signal, timeoutMs: runOptions.timeoutMs });
  return checkServer(checker, server, { ...checkOptions, ...runOptions }, MAX_RENDER_COUNT).finally(() =>
    server.close(),
  );
}

/** Reports on a server that is not registered. It launches its own browser, and does not open the store. */
export async function checkTarget(
  context: AppContext<Pick<Services, "settings">>,
  { target, options }: { target: ServerTarget; options: ServerCheckOptions },
): Promise<Report> {
  requireOperator(context, "check a server that is not registered");
  const { toolName, ...checkOptions } = parseRequest(serverCheckOptionsSchema, options);
  const { signal } = context;
  const { chromium, sandbox, checkTimeoutMs: timeoutMs, trustOrigins } = context.services.settings;
  const guard = createGuard({ trustedOrigins: trustOrigins });
  const onProgress = createStageReporter(context);
  onProgress(target.transport === "http" ? "Connecting to the server" : "Starting the server");
  const connecting = connectToServer(target, { guard, signal, timeoutMs });
  // Awaited below, after the browser launch has started.
  connecting.catch(() => {});
  const [{ createChecker }, { isTrustedLocalServer }] = await Promise.all([
    import("../check/checker.ts"),
    import("../network/address.ts"),
  ]);
  const checker = createChecker({ guard, chromium, sandbox, timeoutMs, queue: true, warmContextCount: 0 });
  try {
    checker.warmUp();
    const server = await connecting;
    const trustLoopback = isTrustedLocalServer(target);
    const runOptions = { ...checkOptions, signal, timeoutMs, onProgress, trustLoopback };
    return toolName === undefined
      ? await (await importServerCheck()).checkServer(checker, server, runOptions)
      : createToolReport(toolName, await checker.check(server, { ...runOptions, toolName }));
  } finally {
    // The report does not wait for these. The process stays alive until its child processes have exited.
    void Promise.allSettled([checker.close(), connecting.then((server) => server.close())]);
  }
}
