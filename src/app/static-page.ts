// Use cases that render a self-contained HTML document. They store nothing.

import { z } from "zod";
import type { Note } from "../common/notes.ts";
import { toCompactPayload } from "../dashboards/cells/stored-form.ts";
import { composeDashboard } from "../dashboards/compose.ts";
import { listCells, unpackPayload } from "../dashboards/document.ts";
import { type ViewParams, viewParamsSchema } from "../dashboards/params.ts";
import type { EngineSession } from "../data/engine/client.ts";
import { Relation } from "../data/relation.ts";
import { renderViewPage } from "../views/page.ts";
import type { Diagnostic } from "../widgets/kind.ts";
import { diagnosePayload } from "../widgets/render.ts";
import type { AppContext } from "./context.ts";
import { parseInput } from "./input.ts";
import { getExamplePayload, type PayloadInput, parsePayload } from "./payload.ts";

export type PageSource = PayloadInput | ViewParams;

interface StaticPageInput {
  source: PageSource;
  /** Notes on a widget's data, which are displayed below it. */
  dataNotes?: readonly Note[];
  /** The session that opened the widget's data, if that is a `Relation`. */
  engine?: EngineSession;
}

interface StaticPage {
  html: string;
  notes: string[];
  /** Whether a step or a cell failed. `notes` and the page give the reason. */
  hasFailures: boolean;
}

const getModelText = ({ modelText }: Note) => modelText;

/** Renders a widget of the caller's catalog, or runs a dashboard. */
export async function renderStaticPage(
  context: AppContext,
  { source, dataNotes = [], engine }: StaticPageInput,
): Promise<StaticPage> {
  const { services, caller } = context;
  const catalog = await services.catalogs.for(caller);
  const { kinds } = catalog;
  if ("kind" in source) {
    const { data } = source;
    const isRelation = engine !== undefined && data instanceof Relation;
    let payload = parsePayload(isRelation ? { ...source, data: [] } : source, catalog);
    const diagnostics: Diagnostic[] = isRelation ? [] : diagnosePayload(payload, kinds);
    if (isRelation) {
      const call = { engine, signal: context.signal };
      const storage = { keys: new Map(), kinds, call, isStatic: true, diagnostics, reserveSize() {} };
      payload = unpackPayload(await toCompactPayload({ ...payload, data }, undefined, storage));
    }
    const { html, notes } = renderViewPage({ payload }, kinds, services.settings, dataNotes);
    const hintNotes = diagnostics.map(({ hint, message }) => `${hint}: ${message}`);
    return { html, notes: [...notes.map(getModelText), ...hintNotes], hasFailures: false };
  }
  const params = parseInput(viewParamsSchema, source);
  const { document: dashboard, notes } = await composeDashboard(services, caller, params, {
    ...context,
    isStatic: true,
  });
  const errors = dashboard.errors.map(({ stepId, reason }) => `${stepId}: ${reason}`);
  return {
    html: renderViewPage({ dashboard }, kinds, services.settings).html,
    notes: [...notes.map(getModelText), ...errors],
    hasFailures: errors.length > 0 || listCells(dashboard).some((cell) => "failure" in cell && !cell.spoiled),
  };
}

const examplePageSchema = z.strictObject({ kind: z.string() });

/** Renders the example data of a kind. Returns `undefined` if the caller's catalog has no such kind. */
export async function renderExamplePage(
  { services, caller }: AppContext,
  input: z.input<typeof examplePageSchema>,
): Promise<string | undefined> {
  const { kinds } = await services.catalogs.for(caller);
  const kind = kinds.get(parseInput(examplePageSchema, input).kind);
  return kind && renderViewPage({ payload: getExamplePayload(kind) }, kinds, services.settings).html;
}
