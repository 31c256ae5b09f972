// Renders a widget from the tool input, while the input is streaming or when the result never arrives.
import { type JsonObject, unwrapJson } from "../../common/json.ts";
import type { Scene } from "../../widgets/scene.ts";
import { el } from "../../widgets/tree.ts";
import { callTool } from "./host-connection.ts";
import { parseObjectArgument } from "./original-call.ts";
import { state, updateState } from "./state.ts";
import { getResultScene } from "./tool-result.ts";

/** Longer than the delay between the input and a fast result, which then needs no preview. */
const PREVIEW_DELAY_MS = 80;
/** Keeps the request rate below the server's rate limit for `preview_widget`. */
const SERVER_PREVIEW_INTERVAL_MS = 400;

export function isWidgetInput(input: JsonObject | undefined): input is JsonObject & { widget: string } {
  return typeof input?.widget === "string" && input.data !== undefined;
}

/** Tables and forms render entirely in the frame, and need only a live mark that references the data. */
function renderLocally({ widget, data, hints, meta }: JsonObject): Scene | undefined {
  const kind = String(widget);
  if (kind !== "table" && kind !== "form") return undefined;
  const liveMark = {
    id: 0,
    kind,
    hints: parseObjectArgument(hints),
    meta: parseObjectArgument(meta),
    at: ["sources", 0],
  };
  return { tree: { tag: "div", live: liveMark }, css: "", sources: [unwrapJson(data)] };
}

function renderAsJson({ data }: JsonObject): Scene {
  return { tree: el("pre", { class: "wg-custom" }, [JSON.stringify(unwrapJson(data), null, 2)]), css: "" };
}

async function renderOnServer({ widget, data, hints, meta, theme }: JsonObject): Promise<Scene | undefined> {
  return callTool("preview_widget", { widget, data, hints, meta, theme }).then(
    getResultScene,
    () => undefined,
  );
}

/** Only the server resolves themes, so it is tried first if `input.theme` is set. The last fallback is raw JSON. */
export async function renderToolInput(input: JsonObject): Promise<Scene> {
  const localScene = renderLocally(input);
  if (localScene && !input.theme) return localScene;
  return (await renderOnServer(input)) ?? localScene ?? renderAsJson(input);
}

let pendingInput: JsonObject | undefined;
let isRendering = false;
let isStopped = false;

const sleep = (durationMs: number) => new Promise((resolve) => setTimeout(resolve, durationMs));

export async function schedulePreview(input: JsonObject): Promise<void> {
  if (!isWidgetInput(input)) return;
  pendingInput = input;
  if (isRendering) return;
  isRendering = true;
  while (pendingInput) {
    await sleep(PREVIEW_DELAY_MS);
    if (isStopped || state.isClosed) return;
    const currentInput = pendingInput;
    pendingInput = undefined;
    const localScene = renderLocally(currentInput);
    const scene = localScene ?? (await renderOnServer(currentInput));
    if (scene && !isStopped) updateState({ scene, isPreview: true, message: undefined });
    if (!localScene) await sleep(SERVER_PREVIEW_INTERVAL_MS);
  }
  isRendering = false;
}

export function stopPreviews(): void {
  isStopped = true;
}
