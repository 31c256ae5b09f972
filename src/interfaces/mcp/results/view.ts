// Selects how much of a view a result holds: all of it, as much as fits, or only a digest.
import type { CallToolResult } from "@modelcontextprotocol/server";
import type { RenderOptions, ViewResult } from "../../../app/views.ts";
import { getPermissions } from "../../../auth/permissions.ts";
import { isWithinJsonLength } from "../../../common/json-length.ts";
import { type RenderedView, renderViewDocument } from "../../../views/render.ts";
import { assignLiveSources, createScene, formatViewPath, getSceneIdentity } from "../../../views/scene.ts";
import { toHtml } from "../../../widgets/html.ts";
import { formatViewLine } from "../../../widgets/scene.ts";
import type { ToolContext } from "../tool.ts";
import { formatResultNotes, MAX_RESULT_LENGTH, type ResultContext, type ResultOptions } from "./context.ts";
import { createLeanResult } from "./lean.ts";
import { createTruncatedResult } from "./truncated.ts";

/** Requests a rendering with every row only if the result can use it. */
export function getRenderOptions({ isLean }: ToolContext, hasExplicitContent = false): RenderOptions {
  if (hasExplicitContent) return { maxFullRenderLength: Number.POSITIVE_INFINITY };
  return { maxFullRenderLength: isLean ? 0 : MAX_RESULT_LENGTH };
}

function createFullResult(context: ResultContext, rendering: RenderedView): CallToolResult {
  const { view, settings, fields, viewLine, includesHtml, truncations = [] } = context;
  const html = includesHtml ? toHtml(rendering.tree) : "";
  const parts = { fields, html, viewLine, notes: formatResultNotes(context, rendering, truncations) };
  return {
    content: context.createExplicitContent?.(parts, rendering) ?? context.createContent(parts),
    structuredContent: {
      html: includesHtml ? html : undefined,
      ...context.atomic?.fields,
      ...fields,
      ...createScene(view.document, rendering, settings),
      sources: assignLiveSources(rendering, view.kinds, { fields }),
      ...context.identity,
      ...context.sceneIdentity,
      truncated: truncations.length > 0 ? truncations : undefined,
    },
  };
}

export async function createViewResult(
  { services: { settings }, caller, isLean, getViewUrl }: ToolContext,
  view: ViewResult,
  options: ResultOptions,
): Promise<CallToolResult> {
  const { document, kinds, rendering, isFirstPage, version } = view;
  const viewUrl = version && (await getViewUrl(formatViewPath(version, document)));
  const context: ResultContext = {
    view,
    settings,
    identity: { viewId: version?.id, viewUrl },
    sceneIdentity: version && getSceneIdentity(version, caller),
    viewLine: version ? formatViewLine(version.id, viewUrl) : "",
    ...options,
  };

  const mayFit = !isLean && !isFirstPage && isWithinJsonLength(options.fields, MAX_RESULT_LENGTH);
  const fullResult =
    mayFit || options.createExplicitContent ? createFullResult(context, rendering) : undefined;
  if (mayFit && fullResult && isWithinJsonLength(fullResult, MAX_RESULT_LENGTH)) return fullResult;

  const { canExecute } = getPermissions(caller);
  const firstPage = isFirstPage
    ? rendering
    : renderViewDocument(document, { kinds, canExecute, firstPage: true });
  const explicitContent = options.createExplicitContent && fullResult?.content;
  // A lean result refers to the stored view for the data.
  return (isLean && version ? createLeanResult : createTruncatedResult)(context, firstPage, explicitContent);
}
