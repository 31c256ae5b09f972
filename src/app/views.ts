// Use cases that read stored views.

import { z } from "zod";
import { getPermissions, requireScope } from "../auth/permissions.ts";
import { hasErrorCode, Refusal } from "../common/errors.ts";
import type { JsonObject } from "../common/json.ts";
import { jsonObjectSchema } from "../common/validation.ts";
import { createEngineSession } from "../dashboards/engine-session.ts";
import type { ViewParams } from "../dashboards/params.ts";
import { serializeViewQuery, streamViewCsv } from "../views/query.ts";
import type { ViewDocument } from "../views/repository.ts";
import { getSceneIdentity } from "../views/scene.ts";
import { getPayloadTitle } from "../widgets/render.ts";
import type { ViewPart } from "../widgets/scene.ts";
import type { AppContext } from "./context.ts";
import { parseInput } from "./input.ts";
import { assertLinkPermits } from "./links.ts";

export type { RenderOptions, ViewResult } from "./internal/view-result.ts";

const RECENT_VIEW_COUNT = 12;

const viewIdSchema = z.strictObject({ viewId: z.string() });

export const readViewSchema = viewIdSchema.extend({
  revision: z.int().optional().describe("The revision of the scene that the slice is for."),
  live: z.int().min(0).optional().describe("The id of a live mark in the view's tree."),
  query: jsonObjectSchema.optional().describe("Which slice of it, such as a sorted page."),
  part: z.int().min(0).optional().describe("Which part of the answer, from 0."),
});

/** Opens a view for a query on the scene of `revision`. */
async function openForQuery(context: AppContext, viewId: string, revision: number | undefined) {
  const { services, caller } = context;
  await assertLinkPermits(context, viewId, "read");
  const view = await services.views.open(viewId, caller);
  const identity = getSceneIdentity(view.head, caller);
  if (revision !== undefined && revision !== identity.revision)
    throw new Refusal("STALE_VIEW", {
      path: "revision",
      message: "The view has changed since it was loaded.",
    });
  const { kinds } = await services.catalogs.for(caller);
  const { canExecute } = getPermissions(caller);
  const call = { engine: createEngineSession(services, caller), signal: context.signal };
  return { view, identity, kinds, canExecute, call };
}

const exportTableSchema = readViewSchema.omit({ part: true }).required({ live: true, query: true });

/** Returns the CSV text of the rows of a paged table that match `query`, in parts. */
export async function exportTable(context: AppContext, input: JsonObject): Promise<AsyncGenerator<string>> {
  const { viewId, revision, live, query } = parseInput(exportTableSchema, input);
  const { view, kinds, canExecute, call } = await openForQuery(context, viewId, revision);
  return streamViewCsv(call, view, { live, query, canExecute }, kinds);
}

/** Returns one part of the JSON text of a view's scene or, given `live`, of a slice of one of its sources. */
export async function readView(
  context: AppContext,
  input: z.input<typeof readViewSchema>,
): Promise<ViewPart> {
  const { viewId, revision, live, query, part = 0 } = parseInput(readViewSchema, input);
  const { view, identity, kinds, canExecute, call } = await openForQuery(context, viewId, revision);
  const parts = await serializeViewQuery(
    call,
    view,
    { live, query, canExecute, identity },
    kinds,
    context.services.settings,
  );
  const text = parts[part];
  if (text === undefined)
    throw new Refusal("INVALID_TYPE", {
      path: "part",
      message: `"part" must be from 0 to ${parts.length - 1}.`,
    });
  return { text, parts: parts.length, revision: identity.revision };
}

/** A single widget becomes a dashboard of one cell. */
function toViewParams(document: ViewDocument): ViewParams {
  if ("dashboard" in document) return document.dashboard.params;
  const { kind, data, hints, meta } = document.payload;
  const cell = { widget: kind, span: 12, props: { data, hints, meta } };
  return { title: getPayloadTitle(document.payload), layout: [{ row: [cell] }] };
}

/** Returns the parameters of a dashboard that displays the same as the view. */
export async function getViewParams({ services, caller }: AppContext, input: z.input<typeof viewIdSchema>) {
  const { viewId } = parseInput(viewIdSchema, input);
  requireScope(caller, "execute");
  return toViewParams((await services.views.open(viewId, caller)).document);
}

/** Returns the account's latest views that the caller may read, newest first. */
export async function listRecentViews({ services, caller }: AppContext) {
  const account = requireScope(caller, "execute");
  const summaries = [];
  // Opened sequentially, because a view can be large.
  for (const { id, updatedAt } of await services.store.views.listRecent(account.id, RECENT_VIEW_COUNT)) {
    const view = await services.views.open(id, caller).catch((error) => {
      if (!hasErrorCode(error, "UNKNOWN_VIEW") && !hasErrorCode(error, "FORBIDDEN_VIEW")) throw error;
    });
    if (!view) continue;
    const { document } = view;
    const kind = "payload" in document ? document.payload.kind : "dashboard";
    summaries.push({ id, updatedAt, kind, title: toViewParams(document).title });
  }
  return summaries;
}
