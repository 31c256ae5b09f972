import type { CallToolResult } from "@modelcontextprotocol/server";
import type { DashboardResult } from "../../../app/dashboards.ts";
import { PipelineRefusal } from "../../../dashboards/compose.ts";
import { createDigestFormatter } from "../../../dashboards/digest.ts";
import { buildResultContext } from "../../../dashboards/result-context.ts";
import { createPlainErrorResult, type ToolContext } from "../tool.ts";
import { MAX_RESULT_LENGTH, type ResultOptions } from "./context.ts";
import { createViewResult } from "./view.ts";

const MAX_DIGEST_LENGTH = 8000;

export function createDashboardResult(
  context: ToolContext,
  view: Omit<DashboardResult, "composed">,
  options: Pick<ResultOptions, "fields" | "truncations" | "formatDigest">,
): Promise<CallToolResult> {
  const digest = options.formatDigest(MAX_DIGEST_LENGTH);
  return createViewResult(context, view, {
    ...options,
    atomic: {
      fields: { _refreshParams: view.document.dashboard.params },
      createFallback: (viewId) => ({ _refreshParams: { viewId } }),
    },
    includesHtml: false,
    createContent: ({ viewLine, notes }) => [
      { type: "text", text: [digest, viewLine, ...notes].filter(Boolean).join("\n\n") },
    ],
  });
}

/** Returns the plain-text result for invalid steps, and rethrows any other error. */
export function formatPipelineRefusal(error: unknown): CallToolResult {
  if (error instanceof PipelineRefusal) return createPlainErrorResult(error.message, error.advice.join("\n"));
  throw error;
}

/** Formats the outcome of a use case that runs a dashboard. Invalid steps are reported as plain text. */
export async function createRunResult(
  context: ToolContext,
  run: Promise<DashboardResult>,
): Promise<CallToolResult> {
  try {
    const { composed, ...view } = await run;
    const { title, layout } = composed.document.params;
    const { context: runContext, truncations } = buildResultContext(composed, MAX_RESULT_LENGTH);
    const fields = { title, context: runContext, layout };
    return createDashboardResult(context, view, {
      fields,
      truncations,
      formatDigest: createDigestFormatter(composed),
    });
  } catch (error) {
    return formatPipelineRefusal(error);
  }
}
