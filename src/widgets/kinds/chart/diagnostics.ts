// Tells the reader and the model where the drawn chart differs from the requested one.

import type { JsonObject } from "../../../common/json.ts";
import { createWarning, type Note } from "../../../common/notes.ts";
import { formatSuggestion } from "../../../common/suggestions.ts";
import { toText, truncateText } from "../../../common/text.ts";
import {
  createInvalidValueDiagnostic,
  diagnoseByField,
  diagnoseChoice,
  diagnoseFormats,
  diagnoseNames,
} from "../../diagnostics.ts";
import type { Diagnostic, Payload } from "../../kind.ts";
import { parseLimitHint } from "./categories.ts";
import { readChartRows } from "./data-shapes.ts";
import {
  AGGREGATE_ALIASES,
  AGGREGATES,
  type ChartPlan,
  parseAggregateHint,
  parseNamesHint,
  parseTypeHint,
  TYPE_ALIASES,
} from "./plan.ts";
import { CHART_TYPES, type ChartSlice, type ChartType } from "./slice.ts";

const MAX_LISTED_FIELDS = 3;

/** The hints that only some chart types support, with what the reader is told if another type ignores one. */
const TYPE_SPECIFIC_HINTS: [hint: string, types: ChartType[], consequence?: string][] = [
  ["stacked", ["bar", "area"], "is not stacked"],
  ["horizontal", ["bar"]],
  ["series", ["bar", "line", "area", "scatter"], "is not split into groups"],
  ["aggregate", ["bar", "line", "area", "donut"], "shows every row, without combining any"],
  ["sort", ["bar", "donut"], "is not ranked by value"],
  ["limit", ["bar", "donut"], "shows all values, not only the largest"],
];

const quoteHintValue = (value: unknown) => `“${truncateText(toText(value), 40)}”`;

function describeFieldDeviations(
  { x, series, label }: ChartPlan,
  hints: JsonObject,
  columns: string[],
  substitute: string,
): Note[] {
  const requestedFields = ["x", "y", "series", "label"].flatMap((hint) => [hints[hint] ?? []].flat());
  const missingFields = [...new Set(requestedFields)].filter(
    (field) => typeof field !== "string" || !columns.includes(field),
  );
  const notes: Note[] = [];
  if (missingFields.length > 0) {
    const listed = missingFields.slice(0, MAX_LISTED_FIELDS).map(quoteHintValue).join(" or ");
    notes.push(createWarning("CHART_FIELD_MISSING", `The data has no field ${listed}.${substitute}`));
  }
  for (const [hint, column] of Object.entries({ x, series, label })) {
    const fields = hints[hint];
    if (!column || !Array.isArray(fields)) continue;
    const ignoredFields = fields.filter((field) => field !== column.name && columns.includes(field));
    if (ignoredFields.length === 0) continue;
    const text = `The chart does not show ${ignoredFields.slice(0, MAX_LISTED_FIELDS).map(quoteHintValue).join(" or ")}.`;
    notes.push(createWarning("CHART_FIELD_IGNORED", text, `The hint "${hint}" takes one field.`));
  }
  return notes;
}

/** Returns a warning for each of `hints` that the finished `slice` does not honour. `columns` are the data's fields. */
export function describeDeviations(
  slice: ChartSlice,
  plan: ChartPlan,
  hints: JsonObject,
  columns: string[],
): Note[] {
  const { type, series, x, y } = slice;
  const measure = y.label || series.map(({ name }) => name).join(", ");
  const substitute = series.length > 0 ? ` The chart shows ${measure}${x.label && ` by ${x.label}`}.` : "";
  const notes = describeFieldDeviations(plan, hints, columns, substitute);
  if (series.length === 0) return notes;

  if ((hints.type ?? "") !== "" && !parseTypeHint(hints)) {
    const text = `A ${quoteHintValue(hints.type)} chart is not available, so this is ${type === "area" ? "an" : "a"} ${type} chart.`;
    const suggestion = formatSuggestion(toText(hints.type), [...CHART_TYPES, ...Object.keys(TYPE_ALIASES)]);
    notes.push(
      createWarning("CHART_TYPE_UNKNOWN", text, `The types are ${CHART_TYPES.join(", ")}.${suggestion}`),
    );
  }
  if (hints.aggregate && !parseAggregateHint(hints)) {
    const text = `The calculation ${quoteHintValue(hints.aggregate)} is not available, and was not applied.`;
    const advice = `The hint "aggregate" takes ${AGGREGATES.join(", ")}.`;
    notes.push(createWarning("CHART_AGGREGATE_UNKNOWN", text, advice));
  }
  for (const [hint, types, consequence] of TYPE_SPECIFIC_HINTS) {
    if (!consequence || !hints[hint] || hints[hint] === "none" || types.includes(plan.type)) continue;
    // A line is in ascending order of x, which is what "asc" usually requests.
    if (hint === "sort" && hints.sort === "asc") continue;
    notes.push(
      createWarning(
        "CHART_HINT_IGNORED",
        `This ${type} chart ${consequence}.`,
        `"${hint}" is for ${types.join(", ")}.`,
      ),
    );
  }
  return notes;
}

const isNumber = (value: unknown) => typeof value === "number";
const isString = (value: unknown) => typeof value === "string";
const isStringOrStrings = (value: unknown) => [value].flat().every(isString);

const HINT_VALIDATORS: [hint: string, isValid: (value: unknown) => boolean, expected: string][] = [
  ["x", isString, "a field name"],
  ["y", isStringOrStrings, "a field name or a list of them"],
  ["series", isStringOrStrings, "a field name"],
  ["label", isString, "a field name"],
  ["stacked", (value) => typeof value === "boolean" || value === "percent", 'true, false or "percent"'],
  ["horizontal", (value) => typeof value === "boolean", "true or false"],
  ["limit", (limit) => parseLimitHint({ limit }) !== undefined, "a whole number above 0"],
  ["height", isNumber, "a number of pixels"],
  ["yMin", isNumber, "a number"],
  ["yMax", isNumber, "a number"],
];

export function diagnoseChart({ data, hints }: Payload): Diagnostic[] {
  if (!hints) return [];
  const { columns, count } = readChartRows(data, hints);
  const fields = ["x", "y", "series", "label"].flatMap((hint) =>
    diagnoseNames(hint, parseNamesHint(hints[hint]), columns),
  );
  const byField = [
    ...fields,
    ...diagnoseFormats(hints, columns),
    ...diagnoseByField(hints, "labels", columns, (label, hint) =>
      isString(label) ? undefined : createInvalidValueDiagnostic(hint, "a string"),
    ),
  ];
  const type = parseTypeHint(hints);
  return [
    // No rows name no fields, and that is no fault of the hints.
    ...byField.filter(({ code }) => count > 0 || code !== "NO_MATCH"),
    ...diagnoseChoice(hints, "type", [...CHART_TYPES, ...Object.keys(TYPE_ALIASES)]),
    ...diagnoseChoice(hints, "aggregate", [...AGGREGATES, ...Object.keys(AGGREGATE_ALIASES)]),
    ...diagnoseChoice(hints, "sort", ["asc", "desc", "none"]),
    ...["xScale", "yScale"].flatMap((hint) => diagnoseChoice(hints, hint, ["linear", "log"])),
    ...HINT_VALIDATORS.flatMap(([hint, isValid, expected]) =>
      hints[hint] === undefined || isValid(hints[hint]) ? [] : createInvalidValueDiagnostic(hint, expected),
    ),
    ...TYPE_SPECIFIC_HINTS.flatMap(([hint, types]): Diagnostic[] =>
      type && hints[hint] && !types.includes(type)
        ? [{ hint, code: "NO_MATCH", message: `A ${type} chart ignores it. It is for ${types.join(", ")}.` }]
        : [],
    ),
  ];
}
