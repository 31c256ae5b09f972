// Host requests other than tool calls. The sandbox blocks popups, navigation and downloads.

import { getErrorMessage } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { sliceWellFormed } from "../../common/text.ts";
import { sendRequest } from "./host-connection.ts";
import { state, updateState } from "./state.ts";

const MAX_MODEL_CONTEXT_LENGTH = 8192;
const TRUNCATION_SUFFIX = "… (cut)";
/** Long, because a host may prompt the user for consent before it responds. */
const CONSENT_TIMEOUT_MS = 600_000;

async function requestWithConsent(method: string, params: JsonObject): Promise<JsonObject> {
  const result = await sendRequest(method, params, CONSENT_TIMEOUT_MS);
  if (result.isError) throw new Error("The host declined.");
  return result;
}

export async function openLink(url: string): Promise<void> {
  try {
    await requestWithConsent("ui/open-link", { url });
  } catch {
    updateState({ alert: { title: "The host did not open this link.", detail: url } });
  }
}

export async function downloadFile(fileName: string, mimeType: string, text: string): Promise<void> {
  if (!state.capabilities?.downloadFile) throw new Error("This host does not let a view save files.");
  const resource = { uri: `file:///${encodeURIComponent(fileName)}`, mimeType, text };
  await requestWithConsent("ui/download-file", { contents: [{ type: "resource", resource }] });
}

/** Most hosts that support `ui/message` do not advertise it, so the capability is not checked. */
export async function sendMessage(text: string): Promise<void> {
  updateState({ alert: undefined, status: undefined });
  try {
    await requestWithConsent("ui/message", { role: "user", content: [{ type: "text", text }] });
    // Set by the viewer and the designer, which display the message and do not send it to an agent.
    if (!state.context["vitrine/noConversation"]) updateState({ status: "Message handed over" });
  } catch (error) {
    updateState({ alert: { title: "The message was not sent.", detail: getErrorMessage(error) } });
  }
}

/** Sends `fullText`, a description of the reader's change, to the model. A rejection does not affect the reader. */
export function updateModelContext(fullText: string): void {
  const prefixLength = MAX_MODEL_CONTEXT_LENGTH - TRUNCATION_SUFFIX.length;
  const truncatedText = sliceWellFormed(fullText, prefixLength) + TRUNCATION_SUFFIX;
  const text = fullText.length > MAX_MODEL_CONTEXT_LENGTH ? truncatedText : fullText;
  sendRequest("ui/update-model-context", { content: [{ type: "text", text }] }).catch(() => {});
}

export async function requestDisplayMode(requestedMode: "inline" | "fullscreen"): Promise<void> {
  try {
    const { mode } = await requestWithConsent("ui/request-display-mode", { mode: requestedMode });
    if (mode === "inline" || mode === "fullscreen")
      updateState({ context: { ...state.context, displayMode: mode } });
  } catch (error) {
    updateState({ alert: { title: "The view could not be resized.", detail: getErrorMessage(error) } });
  }
}
