import type { JsonObject } from "../common/json.ts";
import type { Format } from "../values/format.ts";
import type { TimeUnit } from "../values/periods.ts";

/**
 * The output of a widget: a text node or an element. There is no raw HTML node, so a string is always escaped.
 *
 * @example
 * const children: TreeNode[] = ["Total: ", el("b", undefined, ["42"])];
 */
export type TreeNode = string | TreeElement;

/**
 * An HTML or SVG element as plain JSON. The server serializes it, and the frame patches its DOM to match.
 *
 * @example
 * const badge: TreeElement = { tag: "span", attrs: { class: "wg-status" }, children: ["Open"] };
 */
export interface TreeElement {
  /** The element name, such as `div`. */
  tag: string;
  /** Attribute values by name, unescaped. A boolean attribute has the value `""`. */
  attrs?: Record<string, string>;
  children?: TreeNode[];
  /** Identifies the element among its siblings when the frame patches. It never reaches HTML. */
  key?: string;
  /** Marks a subtree that the frame redraws as the reader interacts. It never reaches HTML. */
  live?: LiveMark;
  /** Child index or `aria-label` → the values behind its text, for the reader's locale. It never reaches HTML. */
  formatted?: Record<string, TextPart[]>;
}

export type TextFormat =
  | Format
  /** Every digit, grouped, and padded to `decimals`. */
  | { type: "digits"; decimals?: number }
  /** Every digit, with the locale's decimal separator and no grouping. */
  | { type: "ungrouped" }
  /** As a chart prints a value: whole amounts have no cents, and a number without `format` is rounded. */
  | { type: "value"; format?: Format }
  /** The value counts whole units since 1970. */
  | { type: "period"; unit: TimeUnit };

type FormattedValue = [value: string | number, format: TextFormat];
export type TextPart = string | FormattedValue;

export interface LiveMark {
  /** The index of its source in the render's report. The server finds the data again by it. */
  id: number;
  kind: string;
  hints?: JsonObject;
  meta?: JsonObject;
  /** The reader's notes on the data, for exports. */
  notes?: string[];
  /** The path of the complete data in the scene. */
  at?: (string | number)[];
  /** The first slice, when the data stayed on the server. The frame asks the server for any other. */
  slice?: unknown;
}

/**
 * Creates an element without JSX.
 *
 * @param tag - The element name, such as `div`.
 * @param attrs - Attribute values by their HTML names (`class`, not `className`), unescaped.
 * @param children - Child elements and text nodes.
 * @returns The element. It references `attrs` and `children` without copying them.
 * @example
 * el("p", { class: "wg-title" }, ["Orders: ", el("b", undefined, ["42"])]);
 */
export function el(tag: string, attrs?: Record<string, string>, children?: TreeNode[]): TreeElement {
  return { tag, attrs, children };
}
