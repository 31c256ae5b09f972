// Static HTML has no script to measure a table, so its width is estimated for css/static-tables.css.
import type { TreeElement, TreeNode } from "../../tree.ts";

/** The viewport widths at which the stylesheet can wrap a table's rows. */
const BREAKPOINTS_PX = [400, 520, 680, 860, 1060, 1280];
/** A digit of the widest common font, DejaVu Sans, at the default size. */
const CHARACTER_PX = 8.3;
const CELL_PADDING_PX = 28;
const PAGE_PADDING_PX = 64;
const MIN_PAGE_WIDTH_PX = 300;
const PROSE_LENGTH = 19;
const IMAGE_LENGTH = 4;
/** A longer figure does not fit the default column of a wrapped row. */
const MAX_NARROW_LENGTH = 14;
/** If a later row is wider, the page scrolls sideways. Nothing is clipped. */
const SAMPLE_ROW_COUNT = 200;

function measureLongestWord(text: string): number {
  return text.split(" ").reduce((longest, word) => Math.max(longest, word.length), 0);
}

/** Returns the characters in the widest part of `node` that cannot wrap. */
function measureUnbreakable(node: TreeNode, canWrap: boolean): number {
  if (typeof node === "string") return canWrap ? measureLongestWord(node) : node.length;
  if (node.tag === "img") return IMAGE_LENGTH;
  const layout = node.tag === "td" ? node.attrs?.["data-layout"] : undefined;
  if (layout === "prose") return PROSE_LENGTH;
  const isBadge = node.tag === "span" && node.attrs?.class?.startsWith("wg-status");
  const child = node.children?.[0] ?? "";
  return measureUnbreakable(child, canWrap && !layout && !isBadge) + (isBadge ? 2 : 0);
}

/** Returns the classes that say below which viewport width the rows must wrap, and into how wide columns. */
export function getWrapClasses(headers: TreeElement[], body: TreeElement): string[] {
  const lengths = headers.map((header) => measureUnbreakable(header, true));
  let figureLength = 0;
  for (const row of (body.children ?? []).slice(0, SAMPLE_ROW_COUNT) as TreeElement[]) {
    for (const [column, cell] of ((row.children ?? []) as TreeElement[]).entries()) {
      const length = measureUnbreakable(cell, true);
      lengths[column] = Math.max(lengths[column] ?? 0, length);
      if (cell.attrs?.["data-layout"] === "figure") figureLength = Math.max(figureLength, length);
    }
  }
  const width = lengths.reduce((sum, length) => sum + length * CHARACTER_PX + CELL_PADDING_PX, 0);
  if (width <= MIN_PAGE_WIDTH_PX) return [];
  const breakpoint = BREAKPOINTS_PX.find((candidate) => width + PAGE_PADDING_PX <= candidate) ?? "always";
  return [
    `wg-table-wrap-${breakpoint}`,
    ...(figureLength > MAX_NARROW_LENGTH ? ["wg-table-long-figures"] : []),
  ];
}
