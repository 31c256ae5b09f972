// The JSX runtime of module widgets. Select it with `"jsxImportSource": "vitrine-mcp"`.
import type { JsonObject } from "./common/json.ts";
import type { Payload } from "./widgets/kind.ts";
import type { TreeElement, TreeNode } from "./widgets/tree.ts";

/** Brands the elements that JSX creates. JSON has no symbols, so data cannot imitate an element. */
const ELEMENT_BRAND = Symbol.for("vitrine.element");
/** The property that holds the payload of a `Widget` element. @internal */
export const EMBEDDED = Symbol.for("vitrine.embedded");
/** The `tag` of a fragment. @internal */
export const FRAGMENT_TAG = "";

/** A JSX child. `null`, `undefined` and booleans render nothing, and arrays are flattened. */
export type Child = JSX.Element | string | number | bigint | boolean | null | undefined | readonly Child[];

type Style = Record<string, string | number | null | undefined>;

/** The types against which TypeScript checks JSX. */
export namespace JSX {
  export interface Element extends TreeElement {
    [EMBEDDED]?: Payload;
  }
  export type ElementType = string | ((props: never) => Child);
  export interface ElementChildrenAttribute {
    children: unknown;
  }
  export interface IntrinsicAttributes {
    key?: string | number;
  }
  export interface IntrinsicElements {
    [tag: string]: { children?: Child; style?: string | Style; [attribute: string]: Child | Style };
  }
}

/**
 * Creates an element. The compiler emits this call for each JSX tag.
 *
 * @param type - An element name, or a function component, which is called at once with `props`.
 * @param props - Attributes and `children`. `className`, `htmlFor` and a `style` object are converted to their HTML
 *   form. Functions, `null` and `undefined` are omitted.
 * @param key - Identifies the element among its siblings when the frame patches the DOM.
 * @returns The element, or a fragment with the component's result.
 * @example
 * jsx("a", { href: "https://example.com", children: "Details" }); // <a href="https://example.com">Details</a>
 */
export function jsx(
  type: string | ((props: JsonObject) => Child),
  props: JsonObject,
  key?: unknown,
): JSX.Element {
  if (typeof type === "function") return Fragment({ children: type(props) });
  const { children, ...attributes } = props;
  const attrs = Object.fromEntries(Object.entries(attributes).flatMap(toAttributeEntries));
  return brandElement({ tag: type, attrs, children: toTreeNodes(children), key: key?.toString() });
}

export { jsx as jsxs };

/**
 * Groups nodes without a wrapper element. The compiler emits it for `<>…</>`.
 *
 * @param props - `children` are inserted into the parent element.
 * @example
 * <><dt>Status</dt><dd>Open</dd></>
 */
export function Fragment({ children }: { children?: Child }): JSX.Element {
  return brandElement({ tag: FRAGMENT_TAG, children: toTreeNodes(children) });
}

/**
 * Embeds a catalog kind in a module widget. An embedded table or chart stays interactive.
 *
 * @param payload - `kind` is the kind's name. `data`, `hints` and `meta` are as in `render_widget`.
 * @returns A placeholder element, which the server replaces with the rendered widget.
 * @example
 * <Widget kind="chart" data={[{ month: "2025-01", revenue: 42100 }]} hints={{ type: "bar" }} />
 */
export function Widget({ kind, data, hints, meta }: Payload): JSX.Element {
  return brandElement({ tag: "div", [EMBEDDED]: { kind, data, hints, meta } });
}

function brandElement(element: JSX.Element): JSX.Element {
  return Object.defineProperty(element, ELEMENT_BRAND, { value: true });
}

function isElement(value: object): value is JSX.Element {
  return ELEMENT_BRAND in value;
}

function toTreeNodes(child: unknown): TreeNode[] {
  if (child === null || child === undefined || typeof child === "boolean") return [];
  if (typeof child !== "object") return [String(child)];
  if (Array.isArray(child)) return child.flatMap(toTreeNodes);
  if (!isElement(child)) return [JSON.stringify(child)];
  return child.tag === FRAGMENT_TAG ? (child.children ?? []) : [child];
}

const REACT_ATTRIBUTE_ALIASES = new Map([
  ["className", "class"],
  ["htmlFor", "for"],
]);

function toAttributeEntries([propName, value]: [string, unknown]): [string, string][] {
  const name = REACT_ATTRIBUTE_ALIASES.get(propName) ?? propName;
  if (value === null || value === undefined || typeof value === "function") return [];
  if (typeof value === "boolean" && !name.startsWith("aria-")) return value ? [[name, ""]] : [];
  return [[name, name === "style" && typeof value === "object" ? serializeStyle(value) : String(value)]];
}

/** A value that could end its own declaration is left out, because it may have come from data. */
function serializeStyle(style: object): string {
  return Object.entries(style)
    .filter(([, value]) => value !== null && value !== undefined && !/[;{}]/.test(String(value)))
    .map(([name, value]) => `${toCssPropertyName(name)}:${value}`)
    .join(";");
}

function toCssPropertyName(name: string): string {
  return name.startsWith("--") ? name : name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}
