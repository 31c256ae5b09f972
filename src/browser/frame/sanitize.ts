// Filters the tags and attributes of a tree. The server also filters them, but a tree can come from a user's
// module.
import type { JsonObject } from "../../common/json.ts";
import { isSafeLink } from "../../widgets/url.ts";

const TAG_NAME = /^[a-z][a-z0-9]*$/i;
const ATTRIBUTE_NAME = /^[a-z][a-z0-9-]*$/i;
/** Tags that execute code, load a resource automatically, or modify another element's attributes. */
const BANNED_TAG =
  /^(script|style|link|meta|base|template|noscript|i?frame|frameset|object|embed|audio|video|source|track|(fe)?image|use|set|animate\w*|foreignobject|html|head|body)$/i;
/** Event handlers, props that Preact treats specially, and URLs that load without user interaction. */
const BANNED_ATTRIBUTE =
  /^(on.*|children|key|ref|is|dangerouslysetinnerhtml|src|srcset|srcdoc|poster|background|ping|action|formaction|autofocus|xlink.*)$/i;
const CSS_RESOURCE_REFERENCE = /url\((?!#)|image-set\(|src\(|\\/i;
/** In SVG these attributes take CSS values, which can contain a URL. */
const CSS_ATTRIBUTE = /^(style|fill|stroke|filter|mask|cursor|clip-path|marker.*)$/i;

export function isSafeTag(tag: string): boolean {
  return TAG_NAME.test(tag) && !BANNED_TAG.test(tag);
}

/**
 * Converts `attrs` to Preact props. Preact assigns a prop as a DOM property if the element has one, so
 * `innerHTML` would be parsed as markup, `open=""` would be false and `value` would overwrite user input. No
 * HTML element has an upper-case property, so upper-case names are always set as attributes. In SVG every
 * prop is an attribute.
 */
export function sanitizeAttributes(attrs: Record<string, string>, isInSvg: boolean): JsonObject {
  const props: JsonObject = {};
  for (const [name, rawValue] of Object.entries(attrs)) {
    const value = String(rawValue);
    if (!ATTRIBUTE_NAME.test(name) || BANNED_ATTRIBUTE.test(name)) continue;
    if (name.toLowerCase() === "href" && !isSafeLink(value)) continue;
    if (CSS_ATTRIBUTE.test(name) && CSS_RESOURCE_REFERENCE.test(value)) continue;
    props[isInSvg ? name : name.toUpperCase()] = value;
  }
  return props;
}
