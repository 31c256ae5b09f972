// The page at /v/<id>: a minimal host that mounts the frame and routes its tool calls to that view.
import type { CallToolResult } from "@modelcontextprotocol/client";
import { getAtPath, type JsonObject } from "../../common/json.ts";
import { diffKeys, formatUrlSuffix, parseReaderState, parseUrlSuffix } from "../../widgets/reader-state.ts";
import { isSafeLink } from "../../widgets/url.ts";
import type { Download } from "../host/bridge.ts";
import { type MountedApp, mountApp } from "../host/mount.ts";
import "./viewer.css";

const container = document.getElementById("view");
const viewId = container?.dataset.viewId;
if (!container || !viewId) throw new Error("The page has no #view element with a data-view-id attribute.");

const darkSchemeQuery = matchMedia("(prefers-color-scheme: dark)");
const getColorScheme = () => (darkSchemeQuery.matches ? "dark" : "light");

async function callTool(name: string, args: JsonObject): Promise<CallToolResult> {
  const response = await fetch(`${location.pathname}/call`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ name, arguments: args }),
  }).catch((cause) => {
    throw new Error("The server cannot be reached.", { cause });
  });
  if (response.ok) return response.json();
  const body: unknown = await response.json().catch(() => undefined);
  throw new Error(String(getAtPath(body, ["message"]) ?? `The server returned HTTP ${response.status}.`));
}

function openLink(url: string): void {
  // An export starts after a request, when a browser may already block a new window.
  const isExport = url.startsWith(`${location.origin}/`) && new URL(url).pathname.endsWith("/export.csv");
  if (isExport) Object.assign(document.createElement("a"), { href: url, download: "" }).click();
  else if (isSafeLink(url)) open(url, "_blank", "noopener,noreferrer");
}

function downloadFiles(files: Download[]): void {
  for (const file of files) {
    if (file.type !== "resource" || !("text" in file.resource)) continue;
    const { uri, text, mimeType } = file.resource;
    const href = URL.createObjectURL(new Blob([text], { type: mimeType }));
    const name = decodeURIComponent(uri.slice(uri.lastIndexOf("/") + 1));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  }
}

/** This page has no conversation, so `text` is displayed for the reader to copy. */
function showMessageDialog(text: string): void {
  const dialog = document.createElement("dialog");
  const label = Object.assign(document.createElement("label"), {
    textContent: "This page is not part of a conversation. Copy the message to your agent.",
  });
  const textArea = Object.assign(document.createElement("textarea"), {
    value: text,
    readOnly: true,
    rows: 6,
  });
  const closeButton = Object.assign(document.createElement("button"), { textContent: "Close" });
  closeButton.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  label.append(textArea);
  dialog.append(label, closeButton);
  document.body.append(dialog);
  dialog.showModal();
  textArea.select();
}

/** A filter or tab change pushes a history entry. A refresh and the initial state replace the current entry. */
function writeUrl(savedState: JsonObject | null, isInitial: boolean): void {
  const nextState = parseReaderState(savedState);
  if (!nextState) return;
  const currentState = parseUrlSuffix(location);
  const isUnchanged =
    currentState.tab === nextState.tab &&
    !diffKeys(currentState.keys, nextState.keys ?? {}) &&
    !diffKeys(nextState.keys, currentState.keys ?? {});
  const url = location.pathname + formatUrlSuffix(nextState);
  if (isUnchanged) history.replaceState(null, "", url);
  // Filters that could not be applied at first stay in the URL, so that a reload tries them again.
  else if (!isInitial) history.pushState(null, "", url);
}

function mountView(container: HTMLElement, viewId: string): MountedApp {
  let saveCount = 0;
  return mountApp(container, {
    src: "/frame",
    title: document.title,
    context: {
      theme: getColorScheme(),
      displayMode: "fullscreen",
      locale: navigator.language,
      // The JSON round trip removes undefined properties.
      viewState: JSON.parse(JSON.stringify({ viewId, ...parseUrlSuffix(location) })),
      "vitrine/readOnly": container.hasAttribute("data-read-only"),
      "vitrine/viewUrl": location.origin + location.pathname,
      "vitrine/noConversation": true,
    },
    callTool,
    openLink,
    download: downloadFiles,
    sendMessage: showMessageDialog,
    saveState: (savedState) => writeUrl(savedState, saveCount++ === 0),
  });
}

let app = mountView(container, viewId);
darkSchemeQuery.addEventListener("change", () => app.changeContext({ theme: getColorScheme() }));
addEventListener("popstate", () => {
  // The bridge closes first, so that a pending response cannot write the old state to the new history entry.
  app.bridge.close();
  app.iframe.remove();
  app = mountView(container, viewId);
});
