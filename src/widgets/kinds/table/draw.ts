// A slice as a table. The frame adds its controls around and inside the same elements.
import type { JsonObject } from "../../../common/json.ts";
import { pluralizeCount, toText } from "../../../common/text.ts";
import { createDigitFormatter } from "../../../values/format-digits.ts";
import { renderEmptyState, renderTitles } from "../../elements.ts";
import type { Field } from "../../fields/field.ts";
import { createValueRenderer, renderFieldLabel } from "../../fields/render-value.ts";
import { localizeCounts } from "../../localize.ts";
import { el, type TreeElement } from "../../tree.ts";
import type { TableSlice } from "./select.ts";
import { getWrapClasses } from "./width.ts";

const ROW_ATTRS = { class: "wg-table-row" };
/** A static table with more rows than this scrolls under its header. */
const MAX_UNSCROLLED_ROWS = 100;

interface TableDrawOptions {
  hints?: JsonObject;
  meta?: JsonObject;
  locale: string;
}

/** How a column is laid out, if not as one line of text. */
function getLayoutAttrs(field: Field): Record<string, string> {
  const format = field.format?.type;
  const isNumeric = format
    ? format !== "date" && format !== "text"
    : field.type === "number" || field.type === "amount";
  if (isNumeric) return { "data-layout": "figure" };
  if (field.isLong) return { "data-layout": "prose" };
  return field.type === "text" && format !== "date" ? {} : { "data-layout": "digits" };
}

export function drawHeaders({ fields }: TableSlice, { hints = {} }: TableDrawOptions): TreeElement[] {
  return fields.map((field) =>
    el("th", { class: "wg-table-header", scope: "col", ...getLayoutAttrs(field) }, [
      renderFieldLabel(field.name, hints),
    ]),
  );
}

export function drawBody(
  { fields, rows, keys }: TableSlice,
  { hints = {}, locale }: TableDrawOptions,
): TreeElement {
  const columns = fields.map((field) => ({
    attrs: { class: "wg-table-cell", ...getLayoutAttrs(field) },
    present: createValueRenderer(field, hints, locale, "avatar"),
  }));
  const rowElements = rows.map((row, index) => {
    const cells = columns.map(({ attrs, present: renderValue }, column) =>
      el("td", attrs, [renderValue(row[column])]),
    );
    return { tag: "tr", attrs: ROW_ATTRS, children: cells, key: keys?.[index] };
  });
  return el("tbody", { class: "wg-table-body" }, rowElements);
}

export function describeOmittedColumns(count: number): string {
  return `${pluralizeCount(count, "more column")} not shown`;
}

/** Which rows these are, as in `26–50 of 1,204 rows`. */
export function describeRange(
  { rows, page, pageSize, matched, total, omitted }: TableSlice,
  locale: string,
): string {
  const digits = createDigitFormatter(locale);
  const first = page * pageSize + 1;
  const range = rows.length < matched ? `${digits(first)}–${digits(first + rows.length - 1)} of ` : "";
  const all = `${digits(total)} ${total === 1 ? "row" : "rows"}`;
  const found = `${digits(matched)} ${matched === 1 ? "match" : "matches"} in ${all}`;
  const omittedSuffix = omitted > 0 ? ` · ${localizeCounts(describeOmittedColumns(omitted), locale)}` : "";
  return range + (matched < total ? found : all) + omittedSuffix;
}

export function getTableName(meta: JsonObject | undefined): string {
  return toText(meta?.title ?? undefined) || "Table";
}

/** The table with no controls, as it appears in HTML. */
export function drawTable(slice: TableSlice, options: TableDrawOptions): TreeElement {
  const lines = renderTitles(options.meta, "table");
  const caption = lines.length > 0 ? [el("caption", { class: "wg-table-caption" }, lines)] : [];
  const headers = drawHeaders(slice, options);
  const body = drawBody(slice, options);
  const head = el("thead", { class: "wg-table-head" }, [el("tr", undefined, headers)]);
  const table = el("table", { class: "wg-table" }, [...caption, head, body]);
  const tallClasses = slice.rows.length > MAX_UNSCROLLED_ROWS ? ["wg-table-tall"] : [];
  const classes = ["wg-table-scroll", ...tallClasses, ...getWrapClasses(headers, body)].join(" ");
  const parts = [
    el("div", { class: classes, tabindex: "0", role: "group", "aria-label": getTableName(options.meta) }, [
      table,
    ]),
  ];

  if (slice.total === 0) parts.push(renderEmptyState("No rows"));
  if (slice.rows.length < slice.total || slice.rows.length > MAX_UNSCROLLED_ROWS || slice.omitted > 0) {
    parts.push(el("div", { class: "wg-table-footer" }, [describeRange(slice, options.locale)]));
  }
  return el("div", { class: "wg-panel wg-table-panel" }, parts);
}
