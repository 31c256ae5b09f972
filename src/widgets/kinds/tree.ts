import { isRecord, type JsonObject, MAX_DEPTH } from "../../common/json.ts";
import type { Note } from "../../common/notes.ts";
import { listNames, pluralizeCount } from "../../common/text.ts";
import { createInvalidValueDiagnostic } from "../diagnostics.ts";
import { renderEmptyState, renderHeading, renderImage, toElementKeys } from "../elements.ts";
import type { Kind } from "../kind.ts";
import { drawText, formatTextParts, markFormatted, toRawParts } from "../localize.ts";
import { reportNotes } from "../render.ts";
import { estimateTextCost } from "../render-cost.ts";
import { el, type TreeElement } from "../tree.ts";
import { isSafeImage } from "../url.ts";

const NODE_ATTRS = { class: "wg-tree-node" };
const LABEL_ATTRS = { class: "wg-tree-label" };
const CHILDREN_ATTRS = { class: "wg-tree-children" };
const NODE_FIELDS = new Set(["label", "children", "icon", "id"]);
const MAX_NODE_COUNT = 10_000;

const getRootNodes = (data: unknown): unknown[] => (Array.isArray(data) ? data : [data]);

function getChildNodes(node: unknown, depth: number): unknown[] {
  return isRecord(node) && Array.isArray(node.children) && depth < MAX_DEPTH ? node.children : [];
}

interface TreeStats {
  nodeCount: number;
  /** The branches whose `children` are not drawn, because they are no array or lie past `MAX_DEPTH`. */
  omittedBranchCount: number;
  /** The fields of labelled nodes that are not drawn. */
  omittedFields: Set<string>;
}

function countNodes(
  nodes: unknown[],
  depth = 0,
  stats: TreeStats = { nodeCount: 0, omittedBranchCount: 0, omittedFields: new Set() },
): TreeStats {
  stats.nodeCount += nodes.length;
  for (const node of nodes) {
    if (!isRecord(node)) continue;
    const children = getChildNodes(node, depth);
    const hasChildren = Array.isArray(node.children) ? node.children.length > 0 : Boolean(node.children);
    if (hasChildren && children.length === 0) stats.omittedBranchCount++;
    if (node.label !== undefined && node.label !== null) {
      for (const field in node) if (!NODE_FIELDS.has(field)) stats.omittedFields.add(field);
    }
    countNodes(children, depth + 1, stats);
  }
  return stats;
}

/** Returns a copy of `nodes` with their first `MAX_NODE_COUNT` nodes in document order. */
function truncateNodes(nodes: unknown[], depth = 0, budget = { nodeCount: MAX_NODE_COUNT }): unknown[] {
  const keptNodes: unknown[] = [];
  for (const node of nodes) {
    if (budget.nodeCount === 0) break;
    budget.nodeCount--;
    const children = getChildNodes(node, depth);
    const isBranch = isRecord(node) && children.length > 0;
    keptNodes.push(isBranch ? { ...node, children: truncateNodes(children, depth + 1, budget) } : node);
  }
  return keptNodes;
}

/** Returns the root nodes to draw, and the statistics of all nodes. */
function selectNodes(data: unknown): { nodes: unknown[]; stats: TreeStats } {
  const nodes = getRootNodes(data);
  const stats = countNodes(nodes);
  return { nodes: stats.nodeCount > MAX_NODE_COUNT ? truncateNodes(nodes) : nodes, stats };
}

function describeOmissions({ nodeCount, omittedBranchCount, omittedFields }: TreeStats): Note[] {
  const notes: Note[] = [];
  if (nodeCount > MAX_NODE_COUNT) {
    const readerText = `Showing the first ${pluralizeCount(MAX_NODE_COUNT, "node")} of ${nodeCount.toLocaleString("en-US")}.`;
    const modelText = `${readerText} A table can page through all of them.`;
    notes.push({ code: "NODES_OMITTED", severity: "warning", readerText, modelText });
  }
  if (omittedBranchCount > 0) {
    const readerText = `The contents of ${pluralizeCount(omittedBranchCount, "node")} are not shown.`;
    const modelText = `${readerText} "children" must be an array, at most ${MAX_DEPTH} levels deep.`;
    notes.push({ code: "BRANCHES_OMITTED", severity: "warning", readerText, modelText });
  }
  if (omittedFields.size > 0) {
    const modelText = `The tree does not show ${listNames([...omittedFields])}. Put what the reader needs in "label".`;
    notes.push({ code: "FIELDS_OMITTED", severity: "info", modelText });
  }
  return notes;
}

function drawLabel(tag: string, attrs: Record<string, string>, node: unknown, locale: string): TreeElement {
  if (!isRecord(node)) return drawText(tag, attrs, toRawParts(node), locale);
  const { children: _children, icon, ...rest } = node;
  const parts = toRawParts(rest.label ?? rest);
  if (typeof icon !== "string" || icon === "") return drawText(tag, attrs, parts, locale);
  const iconElement = el("span", { class: "wg-tree-icon", "aria-hidden": "true" }, [
    isSafeImage(icon) ? renderImage(icon, "") : icon,
  ]);
  return markFormatted(el(tag, attrs, [iconElement, formatTextParts(parts, locale)]), 1, parts);
}

function drawNode(node: unknown, depth: number, openDepth: number, locale: string): TreeElement {
  const children = getChildNodes(node, depth);
  if (children.length === 0) return drawLabel("span", LABEL_ATTRS, node, locale);
  return el("details", { class: "wg-tree-branch", ...(depth < openDepth && { open: "" }) }, [
    drawLabel("summary", { ...LABEL_ATTRS, "data-count": String(children.length) }, node, locale),
    el("ul", CHILDREN_ATTRS, drawNodes(children, depth + 1, openDepth, locale)),
  ]);
}

function drawNodes(nodes: unknown[], depth: number, openDepth: number, locale: string): TreeElement[] {
  const keys = toElementKeys(nodes.map((node) => (isRecord(node) ? node.id : undefined)));
  return nodes.map((node, index) => ({
    ...el("li", NODE_ATTRS, [drawNode(node, depth, openDepth, locale)]),
    key: keys?.[index],
  }));
}

function parseExpandDepth({ expandDepth }: JsonObject): number | undefined {
  return typeof expandDepth === "number" && expandDepth >= 0 ? expandDepth : undefined;
}

export const treeKind: Kind = {
  descriptor: {
    kind: "tree",
    description: "A hierarchy whose branches open and close.",
    dataShape:
      "One node or an array of them: {label, children?, icon?, id?}. An icon is an emoji or an image address.",
    dataExample: {
      label: "Europe",
      children: [
        { label: "Netherlands", children: [{ label: "Rotterdam" }, { label: "Amsterdam" }] },
        { label: "Belgium", children: [{ label: "Antwerp" }] },
      ],
    },
    hints: { expandDepth: "How many levels start open. 0 closes all; the default opens all." },
  },
  size: "third",
  diagnose({ hints = {} }) {
    const isValid = hints.expandDepth === undefined || parseExpandDepth(hints) !== undefined;
    return isValid ? [] : [createInvalidValueDiagnostic("expandDepth", "a number, 0 or more")];
  },
  summarize: ({ data }) => pluralizeCount(countNodes(getRootNodes(data)).nodeCount, "node"),
  estimateCost({ data }) {
    const { nodes, stats } = selectNodes(data);
    return Math.max(Math.min(1, stats.nodeCount / MAX_NODE_COUNT), estimateTextCost(nodes));
  },
  render({ data, hints = {}, meta }, context) {
    const { nodes: rootNodes, stats } = selectNodes(data);
    const nodes = drawNodes(rootNodes, 0, parseExpandDepth(hints) ?? MAX_DEPTH, context.locale);
    const parts = renderHeading(meta, "tree");
    const classes = parts.length > 0 ? "wg-tree-titled wg-panel" : "wg-panel";
    parts.push(el("ul", { class: "wg-tree" }, nodes));
    if (nodes.length === 0) parts.push(renderEmptyState("Nothing to show"));
    parts.push(...reportNotes(describeOmissions(stats), context));
    return el("div", { class: classes }, parts);
  },
};
