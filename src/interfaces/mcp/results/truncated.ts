import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server";
import { isRecord, type JsonObject } from "../../../common/json.ts";
import { isWithinJsonLength, measureJsonLength } from "../../../common/json-length.ts";
import { truncateText } from "../../../common/text.ts";
import type { RenderedView } from "../../../views/render.ts";
import { assignLiveSources, createScene } from "../../../views/scene.ts";
import { describeTreeTruncation, truncateTree } from "../../../views/truncate-tree.ts";
import { toHtml } from "../../../widgets/html.ts";
import type { Scene, Truncation } from "../../../widgets/scene.ts";
import { formatResultNotes, MAX_RESULT_LENGTH, type ResultContext } from "./context.ts";
import { truncateData } from "./truncate-data.ts";

/** The JSON length that truncation part may have before any data is truncated. */
const BUDGETS = { tree: 24_000, slices: 10_000, atomic: 10_000, extras: 10_000 };
const MIN_DATA_LENGTH = 2000;
const MAX_TRUNCATION_COUNT = 20;

/** Returns the scene with its tree truncated to `treeBudget`. The frame displays that while it fetches the rest. */
function createFirstPageScene(
  context: ResultContext,
  rendering: RenderedView,
  treeBudget: number,
  truncations: Truncation[],
): Scene {
  const { css, load, loads, ...scene } = createScene(context.view.document, rendering, context.settings);
  const tree = truncateTree(scene.tree, treeBudget);
  for (const { rows } of rendering.report.sources)
    if (rows) truncations.push({ path: "tree", unit: "items", ...rows });
  const truncation = describeTreeTruncation(scene.tree, tree);
  // The frame reads the stored view only if a truncation is listed.
  if (truncation.kept < truncation.total || truncations.length === 0) truncations.push(truncation);
  if (isWithinJsonLength([css, load, loads], BUDGETS.extras)) return { ...scene, tree, css, load, loads };
  truncations.push({ path: "css", unit: "characters", kept: 0, total: css.length });
  return { ...scene, tree, css: "" };
}

function selectAtomicFields({ atomic, identity }: ResultContext): JsonObject | undefined {
  if (!atomic || isWithinJsonLength(atomic.fields, BUDGETS.atomic)) return atomic?.fields;
  return identity.viewId ? atomic.createFallback(identity.viewId) : undefined;
}

function buildWithinBudgets(
  context: ResultContext,
  rendering: RenderedView,
  dataBudget: number,
  treeBudget: number,
  content?: ContentBlock[],
) {
  const truncations = [...(context.truncations ?? [])];
  const truncatedFields = truncateData(context.fields, dataBudget, "", truncations);
  const fields = isRecord(truncatedFields) ? truncatedFields : {};
  // A client may send the payload back for an action, which must then apply to the stored view.
  if (isRecord(fields.payload) && fields.payload !== context.fields.payload) {
    fields.payload.cutFrom = context.identity.viewId ?? null;
  }
  const scene = createFirstPageScene(context, rendering, treeBudget, truncations);
  const sources = assignLiveSources(rendering, context.view.kinds, {
    fields,
    sources: 0,
    slices: BUDGETS.slices,
  });
  const html = context.includesHtml ? toHtml(scene.tree) : "";
  const truncated = truncations
    .slice(0, MAX_TRUNCATION_COUNT)
    .map((truncation) => ({ ...truncation, path: truncateText(truncation.path, 200) }));
  const notes = formatResultNotes(context, rendering, truncated);
  return {
    content: content ?? context.createContent({ fields, html, viewLine: context.viewLine, notes }),
    structuredContent: {
      ...(context.includesHtml && { html }),
      ...selectAtomicFields(context),
      ...fields,
      ...scene,
      sources,
      ...context.identity,
      ...context.sceneIdentity,
      truncated,
    },
  };
}

/**
 * Creates a result with the fields of a full one, within `MAX_RESULT_LENGTH`. The tree and the HTML are truncated first,
 * and the data only if that is insufficient. `content` is never truncated, and counts for at most 80% of the budget.
 */
export function createTruncatedResult(
  context: ResultContext,
  rendering: RenderedView,
  content?: ContentBlock[],
): CallToolResult {
  const contentLength = content ? measureJsonLength(content, MAX_RESULT_LENGTH) : 0;
  const budget = MAX_RESULT_LENGTH - Math.min(contentLength + 100, MAX_RESULT_LENGTH * 0.8);
  let treeBudget = (BUDGETS.tree * budget) / MAX_RESULT_LENGTH;
  let dataBudget = Math.min(measureJsonLength(context.fields, budget), budget);
  for (;;) {
    const result = buildWithinBudgets(context, rendering, dataBudget, Math.floor(treeBudget), content);
    const length = JSON.stringify(content ? result.structuredContent : result).length;
    if (length <= budget || treeBudget < 500) return result;
    // Proportional scaling truncates no more than necessary, however many copies of the data the result has.
    if (dataBudget > MIN_DATA_LENGTH)
      dataBudget = Math.max(MIN_DATA_LENGTH, Math.floor(((dataBudget * budget) / length) * 0.97));
    else treeBudget /= 2;
  }
}
