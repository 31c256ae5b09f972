// How one value of a card or a table is shown, given its field and the hints.
import { getOwn, isRecord, type JsonObject } from "../../common/json.ts";
import { toText } from "../../common/text.ts";
import { normalizeValue } from "../../values/column-type.ts";
import { getAmountUnit } from "../../values/numbers.ts";
import { renderImage, renderLink } from "../elements.ts";
import { createTextFormatter } from "../localize.ts";
import { el, type TextFormat, type TextPart, type TreeElement, type TreeNode } from "../tree.ts";
import { isImageUrl, isSafeImage, isSafeLink, joinUrlPrefix } from "../url.ts";
import { createBadgeRenderer } from "./badge.ts";
import type { Field } from "./field.ts";

export const IMAGE_SHAPES = ["avatar", "thumb", "hero"];
/** A pattern or prefix is repeated in every row, so a long one would multiply the size of the result. */
export const MAX_PATTERN_LENGTH = 500;

const NULL_ATTRS = { class: "wg-null" };
const JSON_ATTRS = { class: "wg-json" };

/** A field's entry in a hint that maps field names to settings. */
export function getFieldSetting(hints: JsonObject, hint: string, name: string): unknown {
  const settings = hints[hint];
  return isRecord(settings) ? getOwn(settings, name) : undefined;
}

export function isPattern(setting: unknown): setting is string {
  return typeof setting === "string" && setting.length <= MAX_PATTERN_LENGTH;
}

/** Returns the distinct field names in `hint`, or `undefined` if it has none. */
export function parseFieldSelection(hint: unknown): string[] | undefined {
  const names = Array.isArray(hint) ? hint.filter((name) => typeof name === "string") : [];
  return names.length > 0 ? [...new Set(names)] : undefined;
}

export function getFieldLabel(name: string, hints: JsonObject): string {
  const label = getFieldSetting(hints, "labels", name);
  return isPattern(label) ? label : name;
}

/** The stylesheet gives a plain name a capital. A chosen label, and a name like `pH`, stay as they are. */
export function renderFieldLabel(name: string, hints: JsonObject): TreeElement {
  const label = getFieldLabel(name, hints);
  const isPlain = label === name && /^\p{Ll}{2}/u.test(name);
  return el("span", { class: isPlain ? "wg-label wg-label-plain" : "wg-label" }, [label]);
}

/** Returns the unvalidated URL for `value` under the `links` hint `setting`. */
export function resolveHref(setting: unknown, value: unknown): string | undefined {
  if (typeof value !== "string" || value === "") return undefined;
  if (setting === true) return value;
  return isPattern(setting) ? joinUrlPrefix(setting, value) : undefined;
}

function getTextFormat({ name, format, decimals }: Field, hints: JsonObject): TextFormat | undefined {
  if (format || decimals === undefined) return format;
  return isPattern(getFieldSetting(hints, "fieldFormat", name))
    ? { type: "ungrouped" }
    : { type: "digits", decimals };
}

/** Returns the pieces of the field's `fieldFormat` pattern, between which the value goes. */
function splitPattern({ name }: Field, hints: JsonObject): string[] | undefined {
  const pattern = getFieldSetting(hints, "fieldFormat", name);
  if (!isPattern(pattern)) return undefined;
  return pattern.includes("{value}") ? pattern.split("{value}") : [pattern, ""];
}

/** Returns the input of the field's formatter: `value` normalized, or rounded if it is computed and has no format. */
function toDisplayValue<Value>(
  value: Value,
  { isRounded, format, decimals, profile }: Field,
): Value | number | string {
  // An amount with a unit is shown as written, so that a format cannot relabel it.
  if (profile && getAmountUnit(value) === "") return normalizeValue(value, profile);
  if (!isRounded || format || typeof value !== "number") return value;
  // Only zero is shown as zero.
  return +value.toFixed(decimals) || +value.toPrecision(2);
}

/** Returns the function that gives a value's displayed text, or `undefined` if that is always the raw value. */
export function createFieldFormatter(
  field: Field,
  hints: JsonObject,
  locale: string,
): ((value: unknown) => string) | undefined {
  const format = getTextFormat(field, hints);
  const pieces = splitPattern(field, hints);
  if (!format && !pieces) return undefined;
  const formatRawValue = format ? createTextFormatter(format, locale) : toText;
  const formatValue =
    field.isRounded || field.profile
      ? (value: unknown) => formatRawValue(toDisplayValue(value, field))
      : formatRawValue;
  return pieces ? (value) => pieces.join(formatValue(value)) : formatValue;
}

/** Returns the text of `createFieldFormatter` as parts, or `undefined` if it is the same in every locale. */
export function toTextParts(value: unknown, field: Field, hints: JsonObject): TextPart[] | undefined {
  const format = getTextFormat(field, hints);
  if (!format || format.type === "text" || value === "") return undefined;
  if (typeof value !== "number" && typeof value !== "string") return undefined;
  const part: TextPart = [toDisplayValue(value, field), format];
  return (
    splitPattern(field, hints)?.flatMap((piece, index) => (index > 0 ? [part, piece] : [piece])) ?? [part]
  );
}

/** Resolves the `hints` of `field` once, and returns the renderer of its values. */
export function createValueRenderer(
  field: Field,
  hints: JsonObject,
  locale: string,
  defaultShape: string,
): (value: unknown) => TreeNode {
  const { name } = field;
  const formatValue = createFieldFormatter(field, hints, locale) ?? toText;
  const images = getFieldSetting(hints, "images", name);
  const shape = IMAGE_SHAPES.find((known) => known === images);
  const isImage = images === true || shape ? isSafeImage : images === false ? undefined : isImageUrl;
  const links = getFieldSetting(hints, "links", name);
  const badges = getFieldSetting(hints, "badges", name);
  const formatExact = field.isRounded ? createTextFormatter({ type: "ungrouped" }, locale) : toText;
  const renderBadge = (badges ?? field.isStatus) ? createBadgeRenderer(badges) : undefined;

  return (value) => {
    if (value === undefined || value === "") return "";
    if (value === null) return el("span", NULL_ATTRS, ["null"]);
    if (typeof value === "object") return el("span", JSON_ATTRS, [formatValue(value)]);
    if (typeof value === "string" && isImage?.(value)) {
      return renderImage(
        value,
        getFieldLabel(name, hints).slice(0, MAX_PATTERN_LENGTH),
        shape ?? defaultShape,
      );
    }
    const href = links ? resolveHref(links, value) : undefined;
    if (href && isSafeLink(href)) return renderLink(href, [formatValue(value)]);
    if (renderBadge) return renderBadge(String(value), formatValue(value));
    const isExact = field.format ? !field.isRounded : toDisplayValue(value, field) === value;
    return isExact ? formatValue(value) : el("span", { title: formatExact(value) }, [formatValue(value)]);
  };
}
