import { readFileSync } from "node:fs";
import { toHtml } from "../../src/widgets/html.ts";
import { builtInKinds } from "../../src/widgets/kinds/index.ts";
import { createRenderContext, diagnosePayload, renderKind } from "../../src/widgets/render.ts";
import { findByClass, getTextContent } from "./tree.ts";

export { findByClass, getTextContent, listElements } from "./tree.ts";

export function renderTree(payload, options = {}) {
  return renderKind(payload, createRenderContext({ kinds: builtInKinds, ...options }));
}

export const renderToHtml = (payload, options = {}) => toHtml(renderTree(payload, options));

/** Returns each note as `CODE hint`. */
export const listHintNotes = (payload) =>
  diagnosePayload(payload, builtInKinds).map((note) => `${note.code} ${note.hint}`);

export const getTextsByClass = (tree, name: string) => findByClass(tree, name).map(getTextContent);

export function loadDataset(name: string) {
  return JSON.parse(readFileSync(`node_modules/vega-datasets/data/${name}.json`, "utf8"));
}
