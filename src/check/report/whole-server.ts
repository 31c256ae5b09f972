import { Refusal } from "../../common/errors.ts";
import type { Connection } from "../../network/mcp/connect.ts";
import type { Checker } from "../checker.ts";
import { type InspectedApp, inspectServer } from "../conformance/server.ts";
import { createFinding, hasNoErrors } from "../findings.ts";
import { type AppReport, createReport, type Report } from "./report.ts";

type ServerCheckOptions = Omit<Parameters<Checker["check"]>[1], "toolName">;

/** Converts `error` to a finding, so that one tool that hangs or crashes its server does not discard the report. */
function addFailureFinding(app: AppReport, error: unknown): AppReport {
  if (!(error instanceof Refusal)) throw error;
  // The static checks already report why the resource cannot be mounted.
  if (error.details.status === "no_ui_resource" && !hasNoErrors(app.findings)) return app;
  if (!["TIMEOUT", "SERVER_UNREACHABLE", "SERVER_ERROR"].includes(error.code)) throw error;
  const finding = createFinding("tool-failed", error.message, "Look at the server's log for this call.");
  return { ...app, findings: [...app.findings, finding] };
}

/** Runs the static checks on `server`, and renders each app whose tool is read-only and needs no arguments. */
export async function checkServer(
  checker: Checker,
  server: Connection,
  options: ServerCheckOptions,
  maxRenderCount = Number.POSITIVE_INFINITY,
): Promise<Report> {
  let renderCount = 0;

  async function renderApp({ openAiOnly, ...app }: InspectedApp): Promise<AppReport> {
    if (app.notRunBecause) return app;
    if (renderCount++ >= maxRenderCount)
      return { ...app, notRunBecause: `one call renders at most ${maxRenderCount} apps` };
    const { toolName } = app;
    try {
      const result = await checker.check(server, {
        ...options,
        toolName,
        injectOpenAiCompat: options.injectOpenAiCompat || openAiOnly,
        onProgress: (stage) => options.onProgress?.(`${toolName}: ${stage}`),
      });
      return { ...app, findings: result.findings, result };
    } catch (error) {
      return addFailureFinding(app, error);
    }
  }

  options.onProgress?.("Running the static checks");
  const inspection = await inspectServer(server, { signal: options.signal, timeoutMs: options.timeoutMs });
  const apps: AppReport[] = [];
  for (const app of inspection.apps) apps.push(await renderApp(app));
  return createReport(inspection.findings, apps);
}
