// The elements that all kinds share. Their classes are in css/base.css.
import type { JsonObject } from "../common/json.ts";
import type { Note } from "../common/notes.ts";
import { toText } from "../common/text.ts";
import { el, type TreeElement, type TreeNode } from "./tree.ts";

/** The title and subtitle that are present. With `kind`, they also get `wg-<kind>-title` and `-subtitle`. */
export function renderTitles(meta: JsonObject | undefined, kind?: string): TreeElement[] {
  return ["title", "subtitle"].flatMap((part) => {
    const text = toText(meta?.[part] ?? undefined);
    const classes = kind ? `wg-${kind}-${part} wg-${part}` : `wg-${part}`;
    return text ? [el("div", { class: classes, dir: "auto" }, [text])] : [];
  });
}

/** The top of a panel, or nothing when there is no title or subtitle. */
export function renderHeading(meta: JsonObject | undefined, kind?: string): TreeElement[] {
  const lines = renderTitles(meta, kind);
  return lines.length > 0 ? [el("div", { class: "wg-heading" }, lines)] : [];
}

/** The list of the notes that have a `readerText`, or no element if none has. */
export function renderNotes(notes: readonly Pick<Note, "severity" | "readerText">[]): TreeElement[] {
  const items = notes.flatMap(({ severity, readerText }) =>
    readerText ? [el("li", { class: `wg-note wg-note-${severity}`, dir: "auto" }, [readerText])] : [],
  );
  return items.length > 0 ? [el("ul", { class: "wg-notes", "aria-label": "Notes" }, items)] : [];
}

export function renderEmptyState(message: string): TreeElement {
  return el("div", { class: "wg-empty" }, [message]);
}

/** The address must have passed `isSafeLink`. */
export function renderLink(href: string, children: TreeNode[]): TreeElement {
  return el("a", { class: "wg-link", href, rel: "noopener noreferrer" }, children);
}

/** The source must have passed `isSafeImage`. */
export function renderImage(src: string, alt: string, shape?: string): TreeElement {
  return el("img", { class: shape ? `wg-img wg-img-${shape}` : "wg-img", src, alt, loading: "lazy" });
}

/** Returns `ids` as element keys if all are distinct strings or numbers. */
export function toElementKeys(ids: readonly unknown[]): string[] | undefined {
  if (!ids.every((id) => typeof id === "string" || typeof id === "number")) return undefined;
  const keys = ids.map(String);
  return new Set(keys).size === keys.length ? keys : undefined;
}
