import { renderDashboardDocument } from "../dashboards/render.ts";
import type { KindRegistry, RenderReport } from "../widgets/kind.ts";
import { buildStyleSheet, createRenderContext, renderKind } from "../widgets/render.ts";
import type { TreeElement } from "../widgets/tree.ts";
import type { View, ViewDocument } from "./repository.ts";

export interface RenderedView {
  tree: TreeElement;
  css: string;
  report: RenderReport;
}

export interface RenderViewOptions {
  kinds: KindRegistry;
  canExecute: boolean;
  firstPage: boolean;
}

/** Returns a new tree, which the caller may mutate. */
export function renderViewDocument(document: ViewDocument, options: RenderViewOptions): RenderedView {
  const context = createRenderContext(options);
  const { report } = context;
  if ("dashboard" in document) {
    return {
      tree: renderDashboardDocument(document.dashboard, context),
      css: buildStyleSheet(report),
      report,
    };
  }
  const { payload } = document;
  return { tree: renderKind(payload, context), css: buildStyleSheet(report, payload.theme), report };
}

function containsString(value: unknown, text: string): boolean {
  if (typeof value !== "object" || value === null) return value === text;
  return (Array.isArray(value) ? value : Object.values(value)).some((member) => containsString(member, text));
}

/** Whether `url` occurs in the view's data, or in the tree that a template builds from it. */
export function containsUrl({ document }: View, kinds: KindRegistry, url: string): boolean {
  return (
    containsString(document, url) ||
    containsString(renderViewDocument(document, { kinds, canExecute: false, firstPage: true }).tree, url)
  );
}
