// Use cases in which a reader's click makes the server send a request.

import { z } from "zod";
import { addEffect } from "../actions/effect.ts";
import { loadImage as fetchImage } from "../actions/image.ts";
import { authorizeAction, authorizeImageLoad } from "../auth/rate-limits.ts";
import { jsonObjectSchema } from "../common/validation.ts";
import { createEngineSession } from "../dashboards/engine-session.ts";
import { createUnknownViewError } from "../views/access.ts";
import { hasPagedCell } from "../views/paged-table.ts";
import { containsUrl } from "../views/render.ts";
import { type AppContext, toRefusal } from "./context.ts";
import { parseInput } from "./input.ts";
import { assertValidGroup, parseInlineDocument } from "./internal/action-payload.ts";
import { requireActionTarget } from "./internal/action-target.ts";
import { type RenderOptions, renderAndStoreView, type ViewResult } from "./internal/view-result.ts";
import { assertLinkPermits, createLinkScopeError } from "./links.ts";

export const executeActionSchema = z.strictObject({
  widget: z.string().min(1).describe("The kind that was rendered."),
  action: z.string().describe('The id in the element\'s descriptor, or "load".'),
  args: jsonObjectSchema.optional(),
  payload: jsonObjectSchema.optional().describe("The widget's present payload. Not needed with viewId."),
  at: z
    .string()
    .regex(/^data\.items\.\d+$/)
    .optional()
    .describe("In a group, the item's place."),
  item: z.string().optional().describe("In a group, the item's kind."),
  viewId: z.string().optional().describe("The stored view to work on and overwrite."),
  cell: z.string().optional().describe("In a dashboard, the cell."),
});

/** Returns the id of the stored view that the action changes, if any. A truncated payload refers to its source view. */
function getTargetViewId(
  { services }: AppContext,
  { viewId, payload }: z.output<typeof executeActionSchema>,
) {
  const sourceViewId = payload?.cutFrom;
  if (viewId || sourceViewId === undefined) return viewId;
  if (typeof sourceViewId !== "string") throw createUnknownViewError(services.store.views.caps);
  return sourceViewId;
}

/**
 * Runs an HTTP action of a widget, and applies the response to its view. It ignores `context.signal`: once the API has
 * acted, the view must reflect that. `conflictPath` names a field that a concurrent call wrote too.
 */
export async function executeAction(
  context: AppContext,
  { maxFullRenderLength, ...input }: z.input<typeof executeActionSchema> & RenderOptions,
): Promise<ViewResult & { conflictPath?: string }> {
  const request = parseInput(executeActionSchema, input);
  const { services, caller } = context;
  const viewId = getTargetViewId(context, request) ?? "";
  await assertLinkPermits(context, viewId, "interact");
  const catalog = await services.catalogs.for(caller);
  const inlineDocument = viewId ? undefined : parseInlineDocument(request.payload, request, catalog);
  const account = await authorizeAction(services, caller);
  // Write access to the view is checked before the API is called.
  const source = inlineDocument
    ? { document: inlineDocument }
    : await services.views.openForWrite(viewId, caller);
  requireActionTarget(source.document, request, catalog.kinds);
  if (inlineDocument && request.at) assertValidGroup(inlineDocument, catalog.kinds);

  const { runAction } = await import("./internal/action-runner.ts");
  let hasWritten = false;
  const onWrite = () => {
    hasWritten = true;
  };
  try {
    const run = { context, account, catalog, location: request, onWrite };
    const { updated, conflictPath } = await runAction(run, source, request.action, request.args ?? {});
    const options = { version: updated.head, maxFullRenderLength };
    return { ...(await renderAndStoreView(context, updated.document, options)), conflictPath };
  } catch (error) {
    throw hasWritten ? addEffect(toRefusal(error, context), "applied") : error;
  }
}

export const loadImageSchema = z.strictObject({ url: z.string().max(8192), viewId: z.string().optional() });

/** Fetches an image through the address guard. A link may load only the URLs that its view contains. */
export async function loadImage(context: AppContext, input: z.input<typeof loadImageSchema>) {
  const { url, viewId = "" } = parseInput(loadImageSchema, input);
  const { services, caller, signal, link } = context;
  if (link) {
    await assertLinkPermits(context, viewId, "interact");
    const { kinds } = await services.catalogs.for(caller);
    const view = await services.views.open(viewId, caller);
    const call = { engine: createEngineSession(services, caller), signal };
    if (!containsUrl(view, kinds, url) && !(await hasPagedCell(call, view.document, url)))
      throw createLinkScopeError();
  }
  await authorizeImageLoad(services, caller);
  return fetchImage(services.guard, url, signal);
}
