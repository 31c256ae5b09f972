// Fetches the scene and slices of a stored view with `get_view`.
import { getAtPath, type JsonObject } from "../../common/json.ts";
import { type Scene, VIEW_TOOL, type ViewPart } from "../../widgets/scene.ts";
import { callTool } from "./host-connection.ts";
import { isScene } from "./tool-result.ts";

export const RESULT_DROPPED_MESSAGE = "The host dropped the server's answer.";
export const VIEW_NOT_STORED_MESSAGE = "The server did not keep this view.";
const MAX_ATTEMPTS = 3;

async function fetchPart(args: JsonObject, partIndex: number): Promise<ViewPart> {
  const result = await callTool(VIEW_TOOL, partIndex === 0 ? args : { ...args, part: partIndex });
  if (typeof getAtPath(result, ["structuredContent", "text"]) !== "string") {
    throw new Error(RESULT_DROPPED_MESSAGE);
  }
  return result.structuredContent as ViewPart;
}

/** Fetches and concatenates all parts of a response. Retries if the view's revision changes between parts. */
async function fetchAllParts(args: JsonObject): Promise<unknown> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const firstPart = await fetchPart(args, 0);
    const remainingParts = await Promise.all(
      Array.from({ length: firstPart.parts - 1 }, (_, index) => fetchPart(args, index + 1)),
    );
    if (remainingParts.every((part) => part.revision === firstPart.revision)) {
      return JSON.parse([firstPart, ...remainingParts].map((part) => part.text).join(""));
    }
  }
  throw new Error(`The view's revision changed during each of ${MAX_ATTEMPTS} attempts to read it.`);
}

export async function fetchScene(viewId: string): Promise<Scene> {
  const scene = await fetchAllParts({ viewId });
  if (!isScene(scene)) throw new Error(RESULT_DROPPED_MESSAGE);
  return scene;
}

/** Rejects with `STALE_VIEW` if the stored revision is not `revision`, so that a scene never mixes revisions. */
export async function fetchSlice(
  { viewId, revision }: Scene,
  liveId: number,
  query: JsonObject,
): Promise<unknown> {
  if (!viewId) throw new Error(VIEW_NOT_STORED_MESSAGE);
  return fetchAllParts({ viewId, revision, live: liveId, query });
}
