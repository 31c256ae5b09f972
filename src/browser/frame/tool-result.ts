// Accessors for a tool result of unknown shape: hosts strip fields, and replay results of older server
// versions.
import type { ErrorCode } from "../../common/error-codes.ts";
import { Refusal } from "../../common/errors.ts";
import { getAtPath, isRecord, type JsonObject, unwrapJson } from "../../common/json.ts";
import { findViewId, SCENE_META_KEY, type Scene } from "../../widgets/scene.ts";

const PAYLOAD_MIME_TYPE = "application/vnd.widgentic+json";

export function getContentBlocks(result: JsonObject): JsonObject[] {
  return Array.isArray(result.content) ? result.content.filter(isRecord) : [];
}

export function getResultText(result: JsonObject): string {
  return getContentBlocks(result)
    .flatMap((block) => (typeof block.text === "string" ? [block.text] : []))
    .join("\n");
}

export function isScene(value: unknown): value is Scene {
  return (
    isRecord(value) && (typeof value.tree === "string" || typeof getAtPath(value.tree, ["tag"]) === "string")
  );
}

export function getResultScene(result: JsonObject): Scene | undefined {
  return [getAtPath(result, ["_meta", SCENE_META_KEY]), result.structuredContent].find(isScene);
}

/** A dashboard is identified by the toolbar slot in its tree. */
export function isDashboard(scene: Scene | undefined): boolean {
  return getAtPath(scene, ["tree", "children", 0, "attrs", "data-wg-toolbar"]) !== undefined;
}

export function getResultViewId(result: JsonObject): string | undefined {
  const viewId = getResultScene(result)?.viewId ?? getAtPath(result, ["structuredContent", "viewId"]);
  return typeof viewId === "string" ? viewId : findViewId(getResultText(result));
}

export function getResultPayload(result: JsonObject): JsonObject | undefined {
  const block = getContentBlocks(result).find(
    (candidate) => getAtPath(candidate, ["resource", "mimeType"]) === PAYLOAD_MIME_TYPE,
  );
  const payload =
    getAtPath(result, ["structuredContent", "payload"]) ?? unwrapJson(getAtPath(block, ["resource", "text"]));
  return isRecord(payload) ? payload : undefined;
}

/** Vitrine's error results contain a JSON `Problem`. Any other text becomes the message of a `FAILED` refusal. */
export function parseErrorResult(result: JsonObject): Refusal {
  const text = getResultText(result);
  const problem = unwrapJson(text);
  if (isRecord(problem) && typeof problem.message === "string") {
    const { code, path, message, ...details } = problem;
    return new Refusal(code as ErrorCode, { path: String(path ?? ""), message, details });
  }
  return new Refusal("FAILED", { message: text || "The server gave no reason." });
}
