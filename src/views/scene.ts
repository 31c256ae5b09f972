// Converts a rendered view to a scene, in which each live mark has the location of its data.

import type { Caller } from "../auth/permissions.ts";
import { isRecord, type JsonObject } from "../common/json.ts";
import { measureJsonLength } from "../common/json-length.ts";
import { getFilterValues } from "../dashboards/cells/filters.ts";
import type { KindRegistry, Payload } from "../widgets/kind.ts";
import { diffKeys, formatUrlSuffix } from "../widgets/reader-state.ts";
import { COLUMNAR_ROWS } from "../widgets/rows.ts";
import type { Scene } from "../widgets/scene.ts";
import { type RenderedView, renderViewDocument } from "./render.ts";
import type { ViewDocument, ViewVersion } from "./repository.ts";

export type SceneIdentity = Required<Pick<Scene, "viewId" | "revision">> & Pick<Scene, "baseViewId">;

/** Saving a template can change which data a live mark refers to, so the revision includes the catalog's version. */
export function getSceneIdentity({ id, baseId, revision }: ViewVersion, { account }: Caller): SceneIdentity {
  return { viewId: id, baseViewId: baseId, revision: revision + (account?.catalogVersion ?? 0) };
}

/** Returns what follows `/v/` in a link. A derived view's link names its base view, so it outlasts eviction. */
export function formatViewPath({ id, baseId }: ViewVersion, document: ViewDocument): string {
  if (!baseId || !("dashboard" in document)) return id;
  const { dashboard } = document;
  const keys = diffKeys(getFilterValues(dashboard), dashboard.baseFilters);
  return baseId + formatUrlSuffix({ derivedViewId: id, keys });
}

/** The JSON length of the data inlined in a scene. The frame requests slices of the rest. */
const MAX_INLINE_LENGTH = 30_000;

export interface SceneSettings {
  imageOrigins: readonly string[];
  refreshToolName: string;
}

type Path = (string | number)[];

export function createScene(
  document: ViewDocument,
  { tree, css, report }: RenderedView,
  settings: SceneSettings,
): Scene {
  const scene: Scene = { tree, css };
  const [firstLoad] = report.loads;
  if (firstLoad && report.loads.length === 1 && !firstLoad.at && !firstLoad.cell) scene.load = firstLoad;
  else if (firstLoad) scene.loads = report.loads;
  if (settings.imageOrigins.length > 0) scene.imageOrigins = [...settings.imageOrigins];
  if ("dashboard" in document) {
    const { params, renderedAt, baseFilters } = document.dashboard;
    scene.refresh = {
      tool: settings.refreshToolName,
      everySeconds: params.refreshSeconds,
      renderedAt,
      keys: getFilterValues(document.dashboard),
      baseKeys: baseFilters,
    };
  }
  return scene;
}

export function selectSlice(payload: Payload, kinds: KindRegistry, query: JsonObject): unknown {
  return kinds.get(payload.kind)?.select?.(payload, query);
}

/** Returns the shortest path in `fields` to `target`, compared by identity. */
function findPathByIdentity(target: unknown, fields: JsonObject): Path | undefined {
  const queue: [object, Path][] = [[fields, []]];
  for (const [parent, path] of queue) {
    for (const [key, value] of Object.entries(parent)) {
      if (value === target) return [...path, key];
      if (typeof value === "object" && value !== null) queue.push([value, [...path, key]]);
    }
  }
  return undefined;
}

interface SourceBudget {
  /** The other fields of the result, which may hold the data already. */
  fields?: JsonObject;
  /** The budgets, in JSON characters, for data that `fields` lacks and for first slices. */
  sources?: number;
  slices?: number;
}

/** Truncating a result calls `assignLiveSources` several times. */
const firstSlices = new WeakMap<Payload, unknown>();
const visibleData = new WeakMap<Payload, unknown>();

/**
 * Sets each live mark's path to its data: in `fields`, or else in the returned `sources` of the scene. Data beyond
 * `budget.sources` stays on the server, and its mark gets the first slice if that is within `budget.slices`.
 */
export function assignLiveSources(
  { report }: RenderedView,
  kinds: KindRegistry,
  budget: SourceBudget = {},
): unknown[] | undefined {
  let {
    fields = {},
    sources: sourceBudget = MAX_INLINE_LENGTH,
    slices: sliceBudget = Number.MAX_SAFE_INTEGER,
  } = budget;
  const sources: unknown[] = [];

  function locateData(payload: Payload): Path | undefined {
    if (isRecord(payload.data) && COLUMNAR_ROWS in payload.data) return undefined;
    const path = findPathByIdentity(payload.data, fields);
    if (path) return path;
    const data = visibleData.getOrInsertComputed(
      payload,
      () => kinds.get(payload.kind)?.selectVisibleData?.(payload) ?? payload.data,
    );
    if (!sources.includes(data)) {
      const length = measureJsonLength(data, sourceBudget);
      if (length > sourceBudget) return undefined;
      sourceBudget -= length;
      sources.push(data);
    }
    return ["sources", sources.indexOf(data)];
  }

  for (const { element, payload } of report.sources) {
    const mark = element.live;
    if (!mark) continue;
    mark.at = kinds.get(payload.kind)?.selectsOnServer ? undefined : locateData(payload);
    mark.slice = undefined;
    if (mark.at || sliceBudget <= 0) continue;
    const slice = firstSlices.get(payload) ?? selectSlice(payload, kinds, {});
    firstSlices.set(payload, slice);
    sliceBudget -= measureJsonLength(slice, sliceBudget);
    if (sliceBudget >= 0) mark.slice = slice;
  }
  return sources.length > 0 ? sources : undefined;
}

/** Creates a scene for the frame only. The frame renders live kinds itself, so their static subtrees are removed. */
export function createFrameScene(
  document: ViewDocument,
  rendering: RenderedView,
  kinds: KindRegistry,
  settings: SceneSettings,
): Scene {
  for (const { element } of rendering.report.sources) element.children = undefined;
  return { ...createScene(document, rendering, settings), sources: assignLiveSources(rendering, kinds) };
}

/** Creates the scene of a document that is not stored. It omits the `load` actions, which need a stored view. */
export function createStaticScene(
  document: ViewDocument,
  rendering: RenderedView,
  settings: SceneSettings,
): Scene {
  const { load: _load, loads: _loads, ...scene } = createScene(document, rendering, settings);
  return scene;
}

/** A preview cannot request further slices, so it inlines as much data as a page can handle. */
const MAX_PREVIEW_INLINE_LENGTH = 2_000_000;

export function createPreviewScene(
  document: ViewDocument,
  kinds: KindRegistry,
  settings: SceneSettings,
): Scene {
  const rendering = renderViewDocument(document, { kinds, canExecute: true, firstPage: true });
  const sources = assignLiveSources(rendering, kinds, { sources: MAX_PREVIEW_INLINE_LENGTH });
  return { ...createStaticScene(document, rendering, settings), sources };
}
