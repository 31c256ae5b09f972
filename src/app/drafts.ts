// Use cases that validate and render unsaved entries. No view is stored for them, so no action can run.
import { z } from "zod";
import type { CheckResult } from "../check/result.ts";
import { type Problem, Refusal } from "../common/errors.ts";
import { MAX_DEPTH, unwrapJson } from "../common/json.ts";
import { type Note, sortNotes } from "../common/notes.ts";
import { truncateText } from "../common/text.ts";
import { createPreviewScene } from "../views/scene.ts";
import type { Scene } from "../widgets/scene.ts";
import type { AppContext } from "./context.ts";
import { assertMaxDepth, createJsonValueSchema, parseInput } from "./input.ts";

const MAX_CHECKED_DRAFT_COUNT = 10;
const MAX_PREVIEWED_DRAFT_COUNT = 500;
const MAX_REPORTED_COUNT = 100;
const MAX_SNAPSHOT_LENGTH = 6000;

/** Each level of a template is an object and an array. The review applies an entry's own depth limit. */
export const MAX_DRAFT_DEPTH = 4 * MAX_DEPTH;

/** Imported on demand, because it loads the validators. */
const importDraftRenderer = () => import("./internal/draft-renderer.ts");

export const checkDraftSchema = z.strictObject({
  entry: createJsonValueSchema("object", "array").describe(
    "One entry, or a list of entries that refer to one another.",
  ),
  data: createJsonValueSchema("object", "array", "string")
    .optional()
    .describe("To render instead of dataExample."),
  includeScreenshot: z.boolean().optional(),
});

export interface DraftReport {
  ok: boolean;
  problems: Problem[];
  /** Set if `problems` was truncated. */
  problemCount?: number;
  notes: string[];
  /** Set if the draft was rendered in a browser. */
  check?: Pick<CheckResult, "status" | "ok" | "findings" | "size"> & { snapshot: { tree: string } };
  screenshot?: CheckResult["screenshot"];
}

function createReport(problems: Problem[], notes: string[]): DraftReport {
  return {
    ok: problems.length === 0,
    problems: problems.slice(0, MAX_REPORTED_COUNT),
    ...(problems.length > MAX_REPORTED_COUNT && { problemCount: problems.length }),
    notes: [...new Set(notes)].slice(0, MAX_REPORTED_COUNT),
  };
}

/** Validates drafts and renders them. With the scope `check` it also runs them in a browser. */
export async function checkDraft(
  context: AppContext,
  input: z.input<typeof checkDraftSchema>,
): Promise<DraftReport> {
  const { entry, data, includeScreenshot = false } = parseInput(checkDraftSchema, input, MAX_DRAFT_DEPTH);
  assertMaxDepth(data, "data");
  const entries = [unwrapJson(entry)].flat();
  if (entries.length === 0 || entries.length > MAX_CHECKED_DRAFT_COUNT) {
    const message = `Give 1 to ${MAX_CHECKED_DRAFT_COUNT} entries at a time.`;
    throw new Refusal("INVALID_TYPE", { path: "entry", message });
  }
  const { store, settings } = context.services;
  const rate = { perMinute: settings.previewsPerMinute };
  await store.rates.acquire(`drafts:${context.caller.account?.id ?? ""}`, rate, "drafts");

  const { validateDrafts, renderDraft, checkInBrowser } = await importDraftRenderer();
  const review = await validateDrafts(context, entries);
  const notes = review.notes.map(({ entry, modelText }) => (entry ? `${entry}: ${modelText}` : modelText));
  if (review.problems.length > 0) return createReport(review.problems, notes);

  let draft: ReturnType<typeof renderDraft>;
  try {
    draft = renderDraft(review, data);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return createReport([error.toJSON()], notes);
  }
  if (!draft) return createReport([], notes);
  notes.push(...draft.notes);

  try {
    const { status, ok, findings, size, snapshot, screenshot } = await checkInBrowser(
      context,
      draft,
      includeScreenshot,
    );
    const tree = truncateText(snapshot?.tree ?? "", MAX_SNAPSHOT_LENGTH);
    return {
      ...createReport([], notes),
      ok,
      check: { status, ok, findings, size, snapshot: { tree } },
      screenshot,
    };
  } catch (error) {
    // Without the scope, a browser or a free slot, the static results are still returned.
    if (!(error instanceof Refusal)) throw error;
    return createReport([], [...notes, `It was not rendered in a browser. ${error.message}`]);
  }
}

export const previewDraftsSchema = z.object({
  entries: z.array(z.unknown()).max(MAX_PREVIEWED_DRAFT_COUNT),
  data: z.unknown().optional(),
  theme: z.string().optional(),
});

export interface DraftPreview {
  /** `index` is that of the entry. A problem without one is in `data`. */
  problems: (Problem & { index?: number })[];
  notes: Note[];
  /** The secrets that the drafts name and the account lacks. They replace the `SECRET_NOT_SET` notes. */
  unsetSecrets: string[];
  scene?: Scene;
}

/** Returns the problems of drafts or, if they have none, their scene. */
export async function previewDrafts(
  context: AppContext,
  input: z.input<typeof previewDraftsSchema>,
): Promise<DraftPreview> {
  const { entries, data, theme = "" } = parseInput(previewDraftsSchema, input, MAX_DRAFT_DEPTH);
  const { validateDrafts, createDesignerPayload } = await importDraftRenderer();
  const review = await validateDrafts(context, entries);
  const { problems, notes, catalog, drafts } = review;
  const preview = {
    problems,
    notes: sortNotes(notes.filter(({ code }) => code !== "SECRET_NOT_SET")),
    unsetSecrets: [...new Set(notes.flatMap(({ secretName }) => secretName ?? []))],
  };
  if (problems.length > 0) return preview;
  try {
    const draftPayload = createDesignerPayload(review, data);
    if (!draftPayload) return preview;
    const payload = { ...draftPayload, theme: catalog.themes.get(theme)?.tokens ?? draftPayload.theme };
    return { ...preview, scene: createPreviewScene({ payload }, catalog.kinds, context.services.settings) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const isInExample = error.path.startsWith("descriptor");
    const index = isInExample ? drafts.findIndex(({ type }) => type === "widget") : undefined;
    return { ...preview, problems: [{ ...error.toJSON(), index }] };
  }
}
