import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server";
import { isWithinJsonLength, measureJsonLength } from "../../../common/json-length.ts";
import { truncateText } from "../../../common/text.ts";
import type { RenderedView } from "../../../views/render.ts";
import { createFrameScene } from "../../../views/scene.ts";
import { SCENE_META_KEY } from "../../../widgets/scene.ts";
import { formatResultNotes, MAX_RESULT_LENGTH, type ResultContext } from "./context.ts";

/** Some hosts show the model both the text and `structuredContent`, so this bounds the two together. */
const MAX_LEAN_LENGTH = 1990;
const NOTES_BUDGET_RATIO = 0.45;

function createModelFields(context: ResultContext, allNotes: string[], budget: number) {
  const notes = allNotes.map((note) =>
    truncateText(note, Math.floor((budget * NOTES_BUDGET_RATIO) / allNotes.length)),
  );
  const digestBudget = budget - notes.join("").length;
  const digest = truncateText(context.formatDigest(digestBudget), digestBudget);
  const text = [`${digest}\n${context.viewLine}`, ...notes].join("\n\n");
  return {
    content: [{ type: "text" as const, text }],
    structuredContent: { digest, notes: notes.length > 0 ? notes : undefined, ...context.identity },
  };
}

/** The model gets a digest, and the frame's scene is in `_meta`. The frame fetches a scene that is too large for that. */
export function createLeanResult(
  context: ResultContext,
  rendering: RenderedView,
  content?: ContentBlock[],
): CallToolResult {
  const notes = formatResultNotes(context, rendering, []);
  let budget = Math.floor(
    (MAX_LEAN_LENGTH - measureJsonLength(createModelFields(context, [], 1), MAX_LEAN_LENGTH)) / 2,
  );
  let result = createModelFields(context, notes, budget);
  // Escapes make JSON longer than its text.
  while (!isWithinJsonLength(result, MAX_LEAN_LENGTH) && budget > 100) {
    budget = Math.floor(budget * 0.9);
    result = createModelFields(context, notes, budget);
  }
  const scene = createFrameScene(context.view.document, rendering, context.view.kinds, context.settings);
  const isSceneInline = isWithinJsonLength(scene, MAX_RESULT_LENGTH - 2 * MAX_LEAN_LENGTH);
  return {
    content: content ?? result.content,
    structuredContent: result.structuredContent,
    ...(isSceneInline && { _meta: { [SCENE_META_KEY]: { ...scene, ...context.sceneIdentity } } }),
  };
}
