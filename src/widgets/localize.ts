// Text that the server prints in its own locale, and that the frame prints again in the reader's.

import { toText } from "../common/text.ts";
import { type Format, getFormatter } from "../values/format.ts";
import { formatPeriod } from "../values/format-date.ts";
import { createDigitFormatter } from "../values/format-digits.ts";
import { resolveListFormat } from "./fields/field.ts";
import { formatChartValue, resolveValueFormat } from "./kinds/chart/format.ts";
import { el, type TextFormat, type TextPart, type TreeElement } from "./tree.ts";

export function createTextFormatter(format: TextFormat, locale: string): (value: unknown) => string {
  if (format.type === "digits") return createDigitFormatter(locale, format.decimals);
  if (format.type === "value") return (value) => formatChartValue(Number(value), format.format, locale);
  if (format.type === "period") return (value) => formatPeriod(Number(value), format.unit, locale);
  if (format.type !== "ungrouped") return getFormatter(format, locale);
  const separator = createDigitFormatter(locale)(1.5).slice(1, -1);
  return (value) => (typeof value === "number" ? String(value).replace(".", separator) : toText(value));
}

export function formatTextParts(parts: readonly TextPart[], locale: string): string {
  let text = "";
  for (const part of parts)
    text += typeof part === "string" ? part : createTextFormatter(part[1], locale)(part[0]);
  return text;
}

/** Records that `parts` make up the text child at index `target`, or the `aria-label`. */
export function markFormatted(
  element: TreeElement,
  target: number | "aria-label",
  parts: TextPart[],
): TreeElement {
  if (parts.some((part) => typeof part !== "string")) {
    element.formatted ??= {};
    element.formatted[target] = parts;
  }
  return element;
}

/** Returns an element whose only child is the text of `parts`. */
export function drawText(
  tag: string,
  attrs: Record<string, string>,
  parts: TextPart[],
  locale: string,
): TreeElement {
  return markFormatted(el(tag, attrs, [formatTextParts(parts, locale)]), 0, parts);
}

/** Returns an unformatted value as parts. A fraction takes the locale's separator: in de-DE, 1.234 is over 1,000. */
export function toRawParts(value: unknown): TextPart[] {
  return [
    typeof value === "number" && !Number.isInteger(value) ? [value, { type: "ungrouped" }] : toText(value),
  ];
}

function resolveTextFormat(format: TextFormat, values: unknown[]): TextFormat {
  if (format.type === "digits" || format.type === "ungrouped" || format.type === "period") return format;
  if (format.type !== "value") return resolveListFormat(format, values);
  // Floating-point error is no difference.
  const numbers = values
    .map(Number)
    .map((value) => (Number.isInteger(value) ? value : +value.toPrecision(14)));
  return { ...format, format: resolveValueFormat(format.format, numbers) };
}

/** Raises the precision of the values that share a format until they print differently. Returns whether it did. */
export function resolveDistinctParts(parts: readonly TextPart[]): boolean {
  const formattedValues = parts.filter((part) => typeof part !== "string");
  let isChanged = false;
  for (const [json, group] of Map.groupBy(formattedValues, ([, format]) => JSON.stringify(format))) {
    const resolved = resolveTextFormat(
      JSON.parse(json),
      group.map(([value]) => value),
    );
    if (JSON.stringify(resolved) === json) continue;
    for (const part of group) part[1] = resolved;
    isChanged = true;
  }
  return isChanged;
}

/** Applies `resolveDistinctParts` across the marked text children of `elements`, and prints them again if needed. */
export function resolveDistinctElements(elements: readonly TreeElement[], locale: string): void {
  if (!resolveDistinctParts(elements.flatMap(({ formatted = {} }) => Object.values(formatted).flat())))
    return;
  for (const { formatted = {}, children = [] } of elements) {
    for (const [index, parts] of Object.entries(formatted))
      children[Number(index)] = formatTextParts(parts, locale);
  }
}

/** Quoted text is the user's own, and is matched only to be skipped. */
const QUOTED_OR_GROUPED = /"[^"]*"|“[^“”]*”|(?<![\w.,])(\d{1,3}(?:,\d{3})+(?:\.\d+)?)(?!\w|[.,]\d)/g;

/** Regroups the counts in one of our English sentences: in de-DE, `1,200 rows` would read as 1.2 rows. */
export function localizeCounts(sentence: string, locale: string): string {
  return sentence.replace(QUOTED_OR_GROUPED, (match, count?: string) =>
    count ? createDigitFormatter(locale)(count.replaceAll(",", "")) : match,
  );
}

/** Returns `value` as a part that is formatted as a chart formats it. */
export function toValuePart(value: number, format?: Format): TextPart {
  return [value, { type: "value", format }];
}
