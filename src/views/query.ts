// The frame's queries on a stored view: its scene, or a slice of one of its live sources.

import { Refusal } from "../common/errors.ts";
import type { JsonObject } from "../common/json.ts";
import { splitIntoChunks } from "../common/text.ts";
import type { EngineCall } from "../data/open-relation.ts";
import type { KindRegistry, RenderReport } from "../widgets/kind.ts";
import { findPagedTable, selectPagedSlice, streamPagedCsv } from "./paged-table.ts";
import { type RenderedView, type RenderViewOptions, renderViewDocument } from "./render.ts";
import type { View, ViewDocument } from "./repository.ts";
import { createFrameScene, type SceneIdentity, type SceneSettings, selectSlice } from "./scene.ts";

/** Escaping as a JSON string at most doubles a part's length, so it stays within a host's result limit. */
const MAX_PART_LENGTH = 48_000;

interface ViewQuery {
  live?: number;
  query?: JsonObject;
  canExecute: boolean;
  identity: SceneIdentity;
}

interface ViewCache {
  kinds: KindRegistry;
  sources?: RenderReport["sources"];
  /** The frame repeats the same query for each further part. */
  last?: { serializedQuery: string; parts: string[] };
}

const viewCaches = new WeakMap<View, ViewCache>();

/** The data is not validated again, because its schema may have changed. A deleted kind is rendered as JSON. */
function renderStoredView(document: ViewDocument, options: RenderViewOptions): RenderedView {
  try {
    return renderViewDocument(document, options);
  } catch (error) {
    if (!(error instanceof Refusal && "payload" in document)) throw error;
    return renderViewDocument({ payload: { ...document.payload, kind: "custom" } }, options);
  }
}

function getViewCache(view: View, kinds: KindRegistry): ViewCache {
  const cached = viewCaches.get(view);
  const cache = cached?.kinds === kinds ? cached : { kinds };
  viewCaches.set(view, cache);
  return cache;
}

/** Returns the live source `live`, with its stored payload if it is a paged table. */
function getLiveSource(view: View, kinds: KindRegistry, live: number, canExecute: boolean) {
  const cache = getViewCache(view, kinds);
  cache.sources ??= renderStoredView(view.document, { kinds, canExecute, firstPage: true }).report.sources;
  const source = cache.sources[live];
  if (!source)
    throw new Refusal("INVALID_TYPE", { path: "live", message: `The view has no live source ${live}.` });
  return { ...source, pagedTable: findPagedTable(view.document, source.cell) };
}

function evaluateQuery(
  call: EngineCall,
  view: View,
  viewQuery: ViewQuery,
  kinds: KindRegistry,
  settings: SceneSettings,
): unknown {
  const { live, query = {}, canExecute, identity } = viewQuery;
  if (live === undefined) {
    const rendering = renderStoredView(view.document, { kinds, canExecute, firstPage: true });
    return { ...createFrameScene(view.document, rendering, kinds, settings), ...identity };
  }
  const { payload, pagedTable } = getLiveSource(view, kinds, live, canExecute);
  const isStored = !pagedTable || Object.keys(query).length === 0;
  return isStored ? selectSlice(payload, kinds, query) : selectPagedSlice(call, pagedTable, query);
}

/** Returns the result of `viewQuery` as JSON text, split into parts. */
export async function serializeViewQuery(
  call: EngineCall,
  view: View,
  viewQuery: ViewQuery,
  kinds: KindRegistry,
  settings: SceneSettings,
): Promise<string[]> {
  const cache = getViewCache(view, kinds);
  const serializedQuery = JSON.stringify([viewQuery, call.engine.tenant]);
  if (cache.last?.serializedQuery === serializedQuery) return cache.last.parts;
  const text = JSON.stringify((await evaluateQuery(call, view, viewQuery, kinds, settings)) ?? null);
  cache.last = { serializedQuery, parts: splitIntoChunks(text, MAX_PART_LENGTH) };
  return cache.last.parts;
}

/** Streams the rows of the paged table `live` that match `query` as CSV. */
export function streamViewCsv(
  call: EngineCall,
  view: View,
  { live, query, canExecute }: Required<Omit<ViewQuery, "identity">>,
  kinds: KindRegistry,
): AsyncGenerator<string> {
  const { element, pagedTable } = getLiveSource(view, kinds, live, canExecute);
  if (pagedTable) return streamPagedCsv(call, pagedTable, query, element.live?.notes ?? []);
  throw new Refusal("INVALID_TYPE", {
    path: "live",
    message: `The live source ${live} is not a paged table.`,
  });
}
