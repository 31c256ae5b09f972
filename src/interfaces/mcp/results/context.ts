// What the full, truncated and lean forms of a result are built from.
import type { ContentBlock } from "@modelcontextprotocol/server";
import { describeActions } from "../../../actions/notes.ts";
import type { ViewResult } from "../../../app/views.ts";
import type { JsonObject } from "../../../common/json.ts";
import { sortNotes } from "../../../common/notes.ts";
import { truncateText } from "../../../common/text.ts";
import type { RenderedView } from "../../../views/render.ts";
import type { SceneIdentity, SceneSettings } from "../../../views/scene.ts";
import type { Truncation } from "../../../widgets/scene.ts";

/** Hosts limit a result to about 25,000 tokens. This bounds the length of the entire result as JSON. */
export const MAX_RESULT_LENGTH = 100_000;
const MAX_LISTED_TRUNCATIONS = 6;
const MAX_NOTE_LENGTH = 4000;

/** The possibly truncated parts that `content` is built from. */
export interface ContentParts {
  fields: JsonObject;
  html: string;
  /** The line with the view's id and URL. */
  viewLine: string;
  notes: string[];
}

export interface ResultOptions {
  /** The fields of `structuredContent` that hold data. They are truncated last. */
  fields: JsonObject;
  /** Fields that are useless if truncated, and their replacement for when they exceed the budget. */
  atomic?: { fields: JsonObject; createFallback(viewId: string): JsonObject };
  /** What was already omitted from `fields`. */
  truncations?: Truncation[];
  /** Whether `structuredContent` also has the tree as HTML. */
  includesHtml: boolean;
  notes?: string[];
  createContent(parts: ContentParts): ContentBlock[];
  /** Creates the content of an explicit `format`. It replaces `createContent`, and is never truncated. */
  createExplicitContent?(parts: ContentParts, rendering: RenderedView): ContentBlock[];
  /** Describes the view to the model in a lean result. */
  formatDigest(maxLength: number): string;
}

export interface ResultContext extends ResultOptions {
  view: ViewResult;
  settings: SceneSettings;
  identity: { viewId?: string; viewUrl?: string };
  sceneIdentity?: SceneIdentity;
  viewLine: string;
}

function formatSizeNote(truncations: Truncation[], isStored: boolean): string {
  const descriptions = truncations
    .slice(0, MAX_LISTED_TRUNCATIONS)
    .map(({ path, kept, total, unit }) => `${path} holds ${kept} of ${total} ${unit}`);
  const unlistedCount = truncations.length - MAX_LISTED_TRUNCATIONS;
  if (unlistedCount > 0) descriptions.push(`${unlistedCount} more were cut`);
  const readerRemark = isStored ? " The widget shows everything." : "";
  return `Size notes: this result was cut to fit: ${descriptions.join("; ")}.${readerRemark} Do not compute from the cut copy.`;
}

/** Returns the paragraphs that end a result's text. */
export function formatResultNotes(
  { view: { document, version, storeError }, notes = [] }: ResultContext,
  { report }: RenderedView,
  truncations: Truncation[],
): string[] {
  // A dashboard's data notes are in its digest, which names their cells.
  const dataNotes = "dashboard" in document ? [] : sortNotes(report.notes).map(({ modelText }) => modelText);
  return [
    truncations.length > 0 ? formatSizeNote(truncations, version !== undefined) : undefined,
    storeError &&
      `View notes: this view was not stored, so it has no link and shows only what this result holds. ${storeError.message}`,
    dataNotes.length > 0 ? `Data notes: ${dataNotes.join(" ")}` : undefined,
    ...notes,
    describeActions(report),
  ]
    .filter((note) => note !== undefined)
    .map((note) => truncateText(note, MAX_NOTE_LENGTH));
}
