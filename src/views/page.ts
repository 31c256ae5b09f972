import { readAsset } from "../common/assets.ts";
import { type Note, toReaderNotes } from "../common/notes.ts";
import type { Settings } from "../config/settings.ts";
import { renderNotes } from "../widgets/elements.ts";
import { toHtmlPage } from "../widgets/html.ts";
import type { KindRegistry } from "../widgets/kind.ts";
import { getPayloadTitle } from "../widgets/render.ts";
import { el, type TreeNode } from "../widgets/tree.ts";
import { renderViewDocument } from "./render.ts";
import type { ViewDocument } from "./repository.ts";

export const APP_MIME_TYPE = "text/html;profile=mcp-app";
export const PAGE_URI_PREFIX = "ui://widgentic/page/";

export function getPageUri(kind: string): string {
  return PAGE_URI_PREFIX + kind;
}

/** A self-contained document with no script. */
export function renderStandalonePage(
  page: { tree: TreeNode; css: string; title: string },
  { imageOrigins }: Pick<Settings, "imageOrigins">,
): string {
  return toHtmlPage({ ...page, baseCss: readAsset("browser/widgets.css"), imageOrigins });
}

export function getViewTitle(document: ViewDocument): string {
  if ("dashboard" in document) return document.dashboard.params.title || "View";
  return getPayloadTitle(document.payload) || document.payload.kind;
}

/** Renders a view as a standalone page, with every row and no controls. */
export function renderViewPage(
  document: ViewDocument,
  kinds: KindRegistry,
  settings: Pick<Settings, "imageOrigins">,
  dataNotes: readonly Note[] = [],
): { html: string; notes: Note[] } {
  const { tree, css, report } = renderViewDocument(document, { kinds, canExecute: false, firstPage: false });
  const noteList = renderNotes(toReaderNotes(dataNotes));
  const content = noteList.length > 0 ? el("div", undefined, [tree, ...noteList]) : tree;
  return {
    html: renderStandalonePage({ tree: content, css, title: getViewTitle(document) }, settings),
    notes: report.notes,
  };
}
