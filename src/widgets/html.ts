import { el, type TreeElement, type TreeNode } from "./tree.ts";

const TAG_NAME = /^[a-zA-Z][a-zA-Z0-9-]*$/;
const ATTRIBUTE_NAME = /^[a-zA-Z_][a-zA-Z0-9_:.-]*$/;
const VOID_TAGS = new Set("area base br col embed hr img input link meta source track wbr".split(" "));
const SPECIAL_CHARACTER = /[&<>"']/;
const SPECIAL_CHARACTERS = /[&<>"']/g;
const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

function escapeHtml(text: string): string {
  return SPECIAL_CHARACTER.test(text)
    ? text.replace(SPECIAL_CHARACTERS, (special) => ENTITIES[special] ?? "")
    : text;
}

/**
 * The cells of a column share one `attrs` object, so each tag caches its last few opening tags by that object's
 * identity. Without this cache a table or a template of 1,000 rows takes 30 to 40% longer, and without any cache
 * twice as long.
 */
interface TagCache {
  /** Such as `<td`. It is empty if the name is invalid. */
  prefix: string;
  plainOpeningTag: string;
  /** Empty for a void element. */
  closingTag: string;
  recentAttrs: object[];
  /** The opening tag of each of `recentAttrs`, from its second use. */
  openingTags: string[];
  missCount: number;
}

const CACHE_SIZE = 16;

function createTagCache(tagName: string): TagCache {
  const name = tagName.toLowerCase();
  const prefix = TAG_NAME.test(tagName) ? `<${name}` : "";
  const closingTag = VOID_TAGS.has(name) ? "" : `</${name}>`;
  return {
    prefix,
    plainOpeningTag: `${prefix}>`,
    closingTag,
    recentAttrs: [],
    openingTags: [],
    missCount: 0,
  };
}

/** Serializes `tree`. An element or an attribute with an invalid name is omitted. */
export function toHtml(tree: TreeNode): string {
  const tagCaches = new Map<string, TagCache>();
  const attributePrefixes = new Map<string, string>();

  function serializeAttributes(attrs: Record<string, string>): string {
    let text = "";
    for (const name in attrs) {
      let prefix = attributePrefixes.get(name);
      if (prefix === undefined) {
        prefix = ATTRIBUTE_NAME.test(name) ? ` ${name}="` : "";
        attributePrefixes.set(name, prefix);
      }
      const value = attrs[name];
      if (prefix && value !== undefined) text += `${prefix + escapeHtml(value)}"`;
    }
    return text;
  }

  function getOpeningTag(cache: TagCache, attrs: Record<string, string>): string {
    const cachedIndex = cache.recentAttrs.indexOf(attrs);
    if (cachedIndex >= 0) {
      // `join` returns a flat string. A rope from `+` would be traversed again for every row.
      cache.openingTags[cachedIndex] ||= [cache.prefix, serializeAttributes(attrs), ">"].join("");
      return cache.openingTags[cachedIndex];
    }
    const index = cache.missCount++ % CACHE_SIZE;
    cache.recentAttrs[index] = attrs;
    cache.openingTags[index] = "";
    return `${cache.prefix + serializeAttributes(attrs)}>`;
  }

  function appendElement(precedingHtml: string, element: TreeElement): string {
    let cache = tagCaches.get(element.tag);
    if (!cache) {
      cache = createTagCache(element.tag);
      tagCaches.set(element.tag, cache);
    }
    if (!cache.prefix) return precedingHtml;
    let html = precedingHtml + (element.attrs ? getOpeningTag(cache, element.attrs) : cache.plainOpeningTag);
    if (cache.closingTag && element.children) {
      for (const child of element.children)
        html = typeof child === "string" ? html + escapeHtml(child) : appendElement(html, child);
    }
    return html + cache.closingTag;
  }

  return typeof tree === "string" ? escapeHtml(tree) : appendElement("", tree);
}

interface PageOptions {
  tree: TreeNode;
  title: string;
  /** The text of the built `widgets.css`. */
  baseCss: string;
  /** The result of `buildStyleSheet`. */
  css: string;
  /** Origins whose images may load. Any other address could carry data out just by being fetched. */
  imageOrigins?: readonly string[];
}

const ORIGIN_PATTERN = /^https?:\/\/[\w.*:[\]-]+$/;

/** A whole document that needs no other file and can run no script. Without a theme it follows the reader's. */
export function toHtmlPage({ tree, title, baseCss, css, imageOrigins = [] }: PageOptions): string {
  const images = ["data:", ...imageOrigins.filter((origin) => ORIGIN_PATTERN.test(origin))].join(" ");
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src ${images}; base-uri 'none'; form-action 'none'`;
  const head = [
    el("meta", { charset: "utf-8" }),
    el("meta", { "http-equiv": "Content-Security-Policy", content: policy }),
    el("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    el("meta", { name: "referrer", content: "no-referrer" }),
    el("title", undefined, [title]),
  ];
  const styles = `${baseCss}\n${css}`.replaceAll("</", "<\\/");
  const main = el("main", undefined, [el("h1", { class: "wg-hidden" }, [title]), tree]);
  const body = toHtml(el("body", { class: "wg-page" }, [main]));
  return `<!doctype html>\n<html lang="en"><head>${head.map(toHtml).join("")}<style>${styles}</style></head>${body}</html>\n`;
}
