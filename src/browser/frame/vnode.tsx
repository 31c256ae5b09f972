import { type ComponentChild, h } from "preact";
import type { JsonObject } from "../../common/json.ts";
import { formatTextParts, localizeCounts } from "../../widgets/localize.ts";
import type { TreeElement, TreeNode } from "../../widgets/tree.ts";
import { getHostLocale } from "./appearance.ts";
import { DeferredImage } from "./images.tsx";
import { isSafeTag, sanitizeAttributes } from "./sanitize.ts";
import { state } from "./state.ts";

/** Renders the tree element, with additional `props` such as event handlers. */
export type RenderElement = (props?: JsonObject) => ComponentChild;

/**
 * Adds behaviour to `element`. Returns `renderElement({ onClick })` to attach handlers, any other vnode to
 * replace the element, or `undefined` to render it unchanged.
 */
export type ElementEnhancer = (element: TreeElement, renderElement: RenderElement) => ComponentChild;

const NOTE_CLASS = /(?:^| )wg-(?:cell-)?note(?: |$)/;

/** Returns `element` with its formatted numbers and dates in the host's locale. */
function localizeElement(element: TreeElement): TreeElement {
  const { formatted } = element;
  if (!formatted && !NOTE_CLASS.test(element.attrs?.class ?? "")) return element;
  const locale = getHostLocale(state.context);
  const attrs = { ...element.attrs };
  const label = formatted?.["aria-label"];
  if (label) attrs["aria-label"] = formatTextParts(label, locale);
  const children = element.children?.map((child, index) => {
    if (typeof child !== "string") return child;
    if (!formatted) return localizeCounts(child, locale);
    return formatted[index] ? formatTextParts(formatted[index], locale) : child;
  });
  return { ...element, attrs, children };
}

/** Tree attributes never become DOM properties. To control an input, pass `value` to `renderElement`. */
export function toVNode(
  node: TreeNode,
  enhanceElement?: ElementEnhancer,
  hasSvgAncestor = false,
): ComponentChild {
  if (typeof node === "string") return node;
  if (!isSafeTag(node.tag)) return null;
  const isSvg = hasSvgAncestor || node.tag.toLowerCase() === "svg";
  const tag = isSvg ? node.tag : node.tag.toLowerCase();
  if (tag === "img") return <DeferredImage key={node.key} attrs={node.attrs ?? {}} />;

  const renderElement: RenderElement = (props) => {
    const { attrs, children } = localizeElement(node);
    return h(
      tag,
      { ...(attrs && sanitizeAttributes(attrs, isSvg)), key: node.key, ...props },
      children?.map((child) => toVNode(child, enhanceElement, isSvg)),
    );
  };
  return enhanceElement?.(node, renderElement) ?? renderElement();
}
