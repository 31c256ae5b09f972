import { getOwn, isRecord, type JsonObject } from "../../common/json.ts";
import type { Note } from "../../common/notes.ts";
import { listNames, pluralizeCount } from "../../common/text.ts";
import { inferColumnProfile } from "../../values/column-type.ts";
import { getFieldFormat } from "../../values/format.ts";
import { renderEmptyState, renderHeading } from "../elements.ts";
import { describeField } from "../fields/field.ts";
import { diagnoseFields, diagnoseSelection, FIELD_HINTS } from "../fields/hints.ts";
import {
  createValueRenderer,
  parseFieldSelection,
  renderFieldLabel,
  toTextParts,
} from "../fields/render-value.ts";
import type { Kind } from "../kind.ts";
import { drawText, markFormatted, resolveDistinctElements, toRawParts } from "../localize.ts";
import { reportNotes } from "../render.ts";
import { estimateTextCost } from "../render-cost.ts";
import { el, type TreeElement } from "../tree.ts";

const FIELD_ATTRS = { class: "wg-card-field" };
const KEY_ATTRS = { class: "wg-card-field-key" };
const VALUE_ATTRS = { class: "wg-card-field-value" };
const NUMERIC_VALUE_ATTRS = { ...VALUE_ATTRS, "data-layout": "figure" };

const MAX_FIELD_COUNT = 2000;

interface CardFields {
  values: JsonObject;
  names: string[];
}

function getCardFields(data: unknown): CardFields {
  if (!isRecord(data)) return { values: {}, names: [] };
  if (isRecord(data.fields)) return { values: data.fields, names: Object.keys(data.fields) };
  return { values: data, names: Object.keys(data).filter((name) => name !== "title" && name !== "subtitle") };
}

function selectFieldNames({ names }: CardFields, hints: JsonObject = {}): string[] {
  const selection = parseFieldSelection(hints.fields);
  if (!selection) return names;
  const knownNames = new Set(names);
  return selection.filter((name) => knownNames.has(name));
}

function describeFieldLimit(fieldCount: number): Note[] {
  if (fieldCount <= MAX_FIELD_COUNT) return [];
  const readerText = `Showing the first ${pluralizeCount(MAX_FIELD_COUNT, "field")} of ${fieldCount.toLocaleString("en-US")}.`;
  const modelText = `${readerText} A table can page through all of them.`;
  return [{ code: "FIELDS_OMITTED", severity: "warning", readerText, modelText }];
}

/** Draws one field. The element that holds its text joins `marked` if that text depends on the locale. */
function drawField(
  name: string,
  value: unknown,
  hints: JsonObject,
  locale: string,
  marked: TreeElement[],
): TreeElement {
  const field = describeField(name, [value], inferColumnProfile(name, [value]), getFieldFormat(hints, name));
  const content = createValueRenderer(field, hints, locale, "thumb")(value);
  const isNumeric = field.type === "number" || field.type === "amount";
  const definition = el("dd", isNumeric ? NUMERIC_VALUE_ATTRS : VALUE_ATTRS, [content]);
  const parts = toTextParts(value, field, hints);
  const textHolder = typeof content === "string" ? definition : content;
  if (parts && textHolder.children) marked.push(markFormatted(textHolder, 0, parts));
  return el("div", FIELD_ATTRS, [el("dt", KEY_ATTRS, [renderFieldLabel(name, hints)]), definition]);
}

/** Returns a note if `data` has keys beside `fields`, which the card does not show. */
function findOmittedKeys(data: unknown): Note[] {
  if (!isRecord(data) || !isRecord(data.fields)) return [];
  const names = Object.keys(data).filter((name) => !["title", "subtitle", "fields"].includes(name));
  if (names.length === 0) return [];
  const readerText = `${pluralizeCount(names.length, "more field")} not shown.`;
  const modelText = `The card does not show ${listNames(names)}. Move each into "fields".`;
  return [{ code: "FIELDS_OMITTED", severity: "info", readerText, modelText }];
}

export const cardKind: Kind = {
  descriptor: {
    kind: "card",
    description: "One thing and its facts: a title, a subtitle and labelled values.",
    dataShape:
      "{title?, subtitle?, fields?: {name: value}}. Without fields, the object's other keys are the fields. " +
      "Anything but an object is shown as one value.",
    dataExample: {
      title: "Shipment 4821",
      subtitle: "Rotterdam to Singapore",
      fields: { status: "In transit", vessel: "Northern Tern", containers: 1240, arrives: "2027-02-14" },
    },
    hints: { fields: "The fields to show, in order.", ...FIELD_HINTS },
  },
  size: "third",
  diagnose({ data, hints }) {
    if (!hints) return [];
    const { values, names } = getCardFields(data);
    const getValues = (name: string) => [getOwn(values, name)];
    return [...diagnoseSelection(hints, "fields", names), ...diagnoseFields(hints, names, getValues)];
  },
  summarize: ({ data, hints }) =>
    isRecord(data)
      ? pluralizeCount(selectFieldNames(getCardFields(data), hints).length, "field")
      : "one value",
  estimateCost({ data, hints }) {
    const fields = getCardFields(data);
    const names = selectFieldNames(fields, hints).slice(0, MAX_FIELD_COUNT);
    const drawnData = isRecord(data)
      ? [data.title, data.subtitle, names, names.map((name) => fields.values[name])]
      : data;
    return Math.max(names.length / MAX_FIELD_COUNT, estimateTextCost(drawnData));
  },
  render({ data, hints = {}, meta = {} }, context) {
    const { locale } = context;
    const { title, subtitle } = isRecord(data) ? data : meta;
    const parts = renderHeading({ title: title ?? meta.title, subtitle: subtitle ?? meta.subtitle }, "card");
    const fields = getCardFields(data);
    const marked: TreeElement[] = [];
    const names = selectFieldNames(fields, hints);
    const rows = names
      .slice(0, MAX_FIELD_COUNT)
      .map((name) => drawField(name, fields.values[name], hints, locale, marked));
    if (hints.formats) resolveDistinctElements(marked, locale);
    if (rows.length > 0) parts.push(el("dl", { class: "wg-card-fields" }, rows));
    if (!isRecord(data)) parts.push(drawText("div", { class: "wg-card-value" }, toRawParts(data), locale));
    parts.push(...reportNotes([...describeFieldLimit(names.length), ...findOmittedKeys(data)], context));
    return el("div", { class: "wg-card" }, parts.length > 0 ? parts : [renderEmptyState("Nothing to show")]);
  },
};
