// A module's code is trusted, but the data in its attributes is not, so its tree is subject to the rules of templates.
import { isRecord } from "../../common/json.ts";
import { toJsonValue } from "../../common/json-value.ts";
import { EMBEDDED, FRAGMENT_TAG, type JSX } from "../../jsx-runtime.ts";
import type { Payload } from "../../widgets/kind.ts";
import { resolveAllowedAttribute, TAGS } from "../../widgets/template/allowlist.ts";
import { validateInlineStyle } from "../../widgets/theme/styles.ts";
import { el, type TreeNode } from "../../widgets/tree.ts";
import { isSafeImage, isSafeLink } from "../../widgets/url.ts";

/** Sanitizes the result of a module widget's `render`. `createSlot` is called for each embedded catalog kind. */
export function sanitizeModuleTree(
  renderResult: unknown,
  createSlot: (payload: Payload) => TreeNode,
): TreeNode {
  function toTreeNodes(node: unknown): TreeNode[] {
    if (node === null || node === undefined || typeof node === "boolean") return [];
    if (typeof node !== "object") return [String(node)];
    if (Array.isArray(node)) return node.flatMap(toTreeNodes);
    if (!isElement(node)) throw new Error("A widget's render must return JSX, a tree or text, and at once.");
    const { tag, attrs = {}, children, key, [EMBEDDED]: embedded } = node;
    if (embedded) return [createSlot({ ...embedded, data: toJsonValue(embedded.data) })];
    if (tag === FRAGMENT_TAG) return toTreeNodes(children);
    if (!TAGS.has(tag)) throw new Error(`A widget cannot use the tag <${tag}>.`);
    return [{ ...el(tag, sanitizeAttributes(tag, attrs), toTreeNodes(children)), key }];
  }

  const nodes = toTreeNodes(renderResult);
  return nodes.length === 1 && nodes[0] ? nodes[0] : el("div", {}, nodes);
}

function isElement(node: object): node is JSX.Element {
  return isRecord(node) && typeof node.tag === "string";
}

function sanitizeAttributes(tag: string, attrs: Record<string, string>): Record<string, string> {
  const safeAttrs: Record<string, string> = {};
  for (const [jsxName, value] of Object.entries(attrs)) {
    // JSX may spell SVG's `stroke-width` as `strokeWidth`.
    const name =
      resolveAllowedAttribute(tag, jsxName) ?? resolveAllowedAttribute(tag, jsxName.replace(/[A-Z]/g, "-$&"));
    if (name && isSafeValue(name, String(value))) safeAttrs[name] = String(value);
  }
  return safeAttrs;
}

function isSafeValue(name: string, value: string): boolean {
  if (name === "href") return isSafeLink(value);
  if (name === "src") return isSafeImage(value);
  if (name === "style") return validateInlineStyle(value) === undefined;
  return name === "fill" || name === "stroke" ? validateInlineStyle(`${name}:${value}`) === undefined : true;
}
