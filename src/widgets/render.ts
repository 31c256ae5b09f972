import { getErrorMessage, Refusal } from "../common/errors.ts";
import { getAtPath, isRecord, type JsonObject } from "../common/json.ts";
import { isNote, type Note } from "../common/notes.ts";
import { findClosestMatch, formatSuggestion } from "../common/suggestions.ts";
import { truncateText } from "../common/text.ts";
import { MAX_DIAGNOSTICS } from "./diagnostics.ts";
import { renderNotes } from "./elements.ts";
import type { Diagnostic, KindRegistry, Payload, RenderContext, RenderReport } from "./kind.ts";
import { serializeStyles } from "./theme/styles.ts";
import { buildThemeCss, type Tokens } from "./theme/theme.ts";
import { el, type TreeElement } from "./tree.ts";

type ContextOptions = Pick<RenderContext, "kinds"> &
  Partial<Pick<RenderContext, "locale" | "firstPage" | "canExecute">>;

export function createRenderContext(options: ContextOptions): RenderContext {
  const { kinds, locale = "en-US", firstPage = false, canExecute = false } = options;
  const report: RenderReport = { sources: [], kinds: new Set(), actions: new Map(), loads: [], notes: [] };
  return { kinds, locale, firstPage, canExecute, location: {}, report };
}

function createUnknownKindError(name: string, kinds: KindRegistry, path: string): Refusal {
  const names = [...kinds.keys()].sort();
  const [, type] = /^(bar|line|area|scatter|donut|pie)(?:[-_ ]?chart)?$/i.exec(name) ?? [];
  const advice = type
    ? ` Use "chart" with the hint "type": "${type.toLowerCase()}".`
    : formatSuggestion(name, names);
  const message = `Unknown widget kind "${name}".${advice} Available kinds: ${names.join(", ")}.`;
  return new Refusal("UNKNOWN_KIND", { path, message });
}

/** Returns an error if `payload` is invalid. `kindPath` is the name of the kind's field in the caller's input. */
export function validatePayload(
  payload: { [Field in keyof Payload]?: unknown },
  kinds: KindRegistry,
  kindPath = "widget",
): Refusal | undefined {
  const { kind: name, data } = payload;
  if (name === undefined)
    return new Refusal("MISSING_FIELD", { path: kindPath, message: `"${kindPath}" is required.` });
  if (typeof name !== "string" || name === "") {
    return new Refusal("INVALID_TYPE", {
      path: kindPath,
      message: `"${kindPath}" must be the name of a widget kind.`,
    });
  }
  if (data === undefined)
    return new Refusal("MISSING_FIELD", { path: "data", message: '"data" is required.' });
  for (const field of ["hints", "meta"] as const) {
    if (payload[field] !== undefined && !isRecord(payload[field])) {
      return new Refusal("INVALID_TYPE", { path: field, message: `"${field}" must be an object.` });
    }
  }
  const kind = kinds.get(name);
  return kind ? kind.validate?.(data, kinds) : createUnknownKindError(name, kinds, kindPath);
}

/** Renders a valid payload, at the root or inside another widget. It throws only refusals. */
export function renderKind(payload: Payload, context: RenderContext): TreeElement {
  const kind = context.kinds.get(payload.kind);
  if (!kind) throw createUnknownKindError(payload.kind, context.kinds, "widget");
  context.report.kinds.add(kind);
  try {
    // A group's item and an action's inline payload come from the caller, so `notes` is checked.
    const notes = Array.isArray(payload.notes) ? payload.notes.filter(isNote) : [];
    if (notes.length === 0) return kind.render(payload, context);
    const cellNotes = [...(context.cellNotes ?? []), ...notes.flatMap(({ readerText }) => readerText ?? [])];
    return el("div", undefined, [
      kind.render(payload, { ...context, cellNotes }),
      ...reportNotes(notes, context),
    ]);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal("RENDER_FAILED", {
      path: "widget",
      message: `Rendering "${payload.kind}" failed: ${getErrorMessage(error)}`,
      cause: error,
    });
  }
}

function diagnoseUnknownHints(hints: JsonObject, kind: string, known: string[]): Diagnostic[] {
  const supported = known.length > 0 ? `Its hints are ${known.join(", ")}.` : "It takes no hints.";
  return Object.keys(hints)
    .filter((hint) => !known.includes(hint))
    .slice(0, MAX_DIAGNOSTICS)
    .map((hint) => {
      const suggestion = findClosestMatch(hint, known);
      const advice = suggestion ? `Did you mean "${suggestion}"?` : supported;
      const message = `"${kind}" has no such hint. ${advice}`;
      return { hint, code: "UNKNOWN_HINT", message, ...(suggestion && { suggestion }) };
    });
}

/** Reports the unknown, invalid and ineffective hints of a valid `payload`. */
export function diagnosePayload(payload: Payload, kinds: KindRegistry): Diagnostic[] {
  const kind = kinds.get(payload.kind);
  if (!kind) return [];
  const known = Object.keys(kind.descriptor.hints ?? {});
  return [
    ...diagnoseUnknownHints(payload.hints ?? {}, payload.kind, known),
    ...(kind.diagnose?.(payload, kinds) ?? []),
  ];
}

export function getPayloadTitle(payload: Payload): string | undefined {
  const titles = [payload.kind === "card" && getAtPath(payload.data, ["title"]), payload.meta?.title];
  return titles.find((title) => typeof title === "string");
}

/** Says on one line what a payload draws, such as `table "Orders" (120 rows, 6 columns)`. `name` replaces its kind. */
export function describePayload(payload: Payload, kinds: KindRegistry, name = payload.kind): string {
  const title = getPayloadTitle(payload);
  const summary = kinds.get(payload.kind)?.summarize?.(payload, kinds);
  const words = [
    name,
    title && `"${truncateText(title, 120)}"`,
    summary && `(${truncateText(summary, 400)})`,
  ];
  return words.filter(Boolean).join(" ").replace(/\s+/g, " ");
}

/** Records `note` for the model, with the dashboard cell being rendered. The caller displays `note.readerText`. */
export function reportNote(note: Note, { report, location }: RenderContext): void {
  report.notes.push({ ...note, cell: location.cell });
}

/** Records `notes` for the model, and returns the list that shows them to the reader. */
export function reportNotes(notes: readonly Note[], context: RenderContext): TreeElement[] {
  for (const note of notes) reportNote(note, context);
  return renderNotes(notes);
}

/** Marks an element as one that the frame redraws from `payload`, and returns it. `rows` says if it is cut. */
export function markLive(
  element: TreeElement,
  payload: Payload,
  { report, cellNotes, location }: RenderContext,
  rows?: RenderReport["sources"][number]["rows"],
): TreeElement {
  const { kind, hints, meta } = payload;
  element.live = { id: report.sources.length, kind, ...(hints && { hints }), ...(meta && { meta }) };
  if (cellNotes?.length) element.live.notes = cellNotes;
  report.sources.push({ element, payload, cell: location.cell, ...(rows && { rows }) });
  return element;
}

/** The CSS that a render needs beyond the base stylesheet. Without a theme, leave `tokens` out. */
export function buildStyleSheet(report: RenderReport, tokens?: Tokens): string {
  const sheets = [...report.kinds].map((kind) => serializeStyles(kind.descriptor.styles ?? {}));
  if (tokens) sheets.push(buildThemeCss(tokens));
  return sheets.filter(Boolean).join("\n");
}
