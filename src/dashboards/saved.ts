// The stored form of a saved dashboard: its parameters under a name, as JSON text.
import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../common/errors.ts";
import { getOwn } from "../common/json.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { truncateText } from "../common/text.ts";
import type { DashboardRow } from "../store/dashboards.ts";
import { type EmbeddedKinds, findEmbeddedKinds } from "./dependencies.ts";
import { getLayoutCells, parseLayout } from "./layout.ts";
import type { ViewParams } from "./params.ts";
import type { StepRegistry } from "./step-registry.ts";

export interface DashboardBody extends ViewParams {
  name: string;
  description?: string;
}

interface StoredBody extends DashboardBody {
  /** Recorded on save, because a command that deletes a widget loads no modules. */
  embeddedKinds?: EmbeddedKinds;
}

export interface SavedDashboard extends DashboardBody {
  id: string;
  schemaVersion: 1;
  createdAt: string;
  updatedAt: string;
  /** Whether a previous version can be loaded or restored. */
  hasPrevious: boolean;
}

export function parseDashboardBody(text: string): DashboardBody {
  const { embeddedKinds: _, ...body }: StoredBody = JSON.parse(text);
  return body;
}

/** Adds `embeddedKinds`. For a widget whose module is not in the registry, those in `storedText` are kept. */
export function serializeDashboardBody(
  body: DashboardBody,
  { widgets }: StepRegistry,
  storedText = "{}",
): string {
  const { embeddedKinds: storedKinds = {} }: StoredBody = JSON.parse(storedText);
  const entries = getLayoutCells(parseLayout(body.layout).pages).flatMap(({ widget: id }) => {
    const widget = widgets.get(id);
    const kinds = widget ? findEmbeddedKinds(widget) : getOwn(storedKinds, id);
    return kinds?.length ? [[id, kinds]] : [];
  });
  return JSON.stringify(entries.length > 0 ? { ...body, embeddedKinds: Object.fromEntries(entries) } : body);
}

function normalizeBody(text: string) {
  const {
    layout,
    keys = {},
    steps = [],
    name,
    description,
    title,
    refreshSeconds,
    timeZone,
  } = parseDashboardBody(text);
  const pages = parseLayout(layout).pages.map(({ label, rows }) => ({
    label,
    rows: rows
      .filter((cells) => cells.length > 0)
      .map((cells) => cells.map(({ widget, span, props }) => ({ widget, span, props }))),
  }));
  return {
    name,
    description: description || undefined,
    title,
    refreshSeconds,
    timeZone,
    keys,
    steps: steps.map(({ id, step, args = {}, optional = false }) => ({ id, step, args, optional })),
    pages,
  };
}

/** Whether two stored bodies differ at most in the layout's notation and in empty optional fields. */
export function isEquivalentBody(leftText: string, rightText: string): boolean {
  return isDeepStrictEqual(normalizeBody(leftText), normalizeBody(rightText));
}

export function toSavedDashboard(row: DashboardRow, bodyText = row.body): SavedDashboard {
  return {
    id: row.id,
    ...parseDashboardBody(bodyText),
    schemaVersion: 1,
    createdAt: new Date(row.createdAt).toISOString(),
    updatedAt: new Date(row.updatedAt).toISOString(),
    hasPrevious: row.previous !== null,
  };
}

export function createDashboardNotFoundError(id: string, path = "id", advice = ""): Refusal {
  return new Refusal("NOT_FOUND", { path, message: `Dashboard "${id}" not found.${advice}` });
}

export function getDashboardRow(rows: DashboardRow[], id: string): DashboardRow {
  const row = rows.find((candidate) => candidate.id === id);
  if (row) return row;
  throw createDashboardNotFoundError(id);
}

export function getPreviousBody({ id, previous }: DashboardRow): string {
  if (previous !== null) return previous;
  throw new Refusal("NOT_FOUND", { path: "previous", message: `Dashboard "${id}" has no earlier version.` });
}

/** Returns the parameters of the dashboard whose id is `idOrName`, or else of the first of `rows` with that name. */
export function findDashboardParams(rows: DashboardRow[], idOrName: string): ViewParams {
  const row =
    rows.find(({ id }) => id === idOrName) ??
    rows.find(({ name }) => name === idOrName) ??
    rows.find(({ name }) => name.toLowerCase() === idOrName.toLowerCase());
  if (!row) {
    const names = rows.map(({ name }) => name);
    const advice =
      formatSuggestion(idOrName, names) ||
      ` The saved ones are: ${truncateText(names.join(", "), 600) || "none"}.`;
    throw createDashboardNotFoundError(idOrName, "dashboard", advice);
  }
  const { name, description: _, ...params } = parseDashboardBody(row.body);
  return { ...params, title: params.title ?? name };
}
