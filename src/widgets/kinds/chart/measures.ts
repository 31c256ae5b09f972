// Reads the y fields of a chart, and decides whether their values may be summed.
import type { JsonObject } from "../../../common/json.ts";
import { createWarning, type Note } from "../../../common/notes.ts";
import { formatFieldName, pluralizeCount, splitWords, toText, truncateText } from "../../../common/text.ts";
import { getFieldFormat } from "../../../values/format.ts";
import { getFieldSetting } from "../../fields/render-value.ts";
import { classifyMeasure, getNonAdditiveAggregate, isPartition, type MeasureKind } from "./additivity.ts";
import { countInvalidValues, readQuantitativeChannel } from "./channels.ts";
import { type ChartRows, type GroupSummary, getGroupSummary } from "./chart-rows.ts";
import { type Aggregate, type ChartPlan, parseAggregateHint } from "./plan.ts";
import { MAX_NAME_LENGTH, MAX_SERIES } from "./slice.ts";
import { type FieldUnits, readUnitSuffix, readUnits } from "./units.ts";

export interface Measure extends FieldUnits {
  /** Absent if rows are counted. */
  field?: string;
  label: string;
  /** One value for each row. NaN is a missing value. */
  numbers: Float64Array;
  /** Set if the rows are groups. */
  summary?: GroupSummary;
  kind: MeasureKind;
  /** Combines its rows with the same x. */
  aggregate: Aggregate;
}

const COUNT_MEASURE = {
  kind: "additive",
  aggregate: "count",
  units: [{ id: "", label: "" }],
} satisfies Partial<Measure>;
const MAX_LISTED_UNITS = 4;

/** Returns the `labels` hint of `field`, or else its name in sentence case. */
export function getDisplayLabel(hints: JsonObject, field: string): string {
  const label = toText(getFieldSetting(hints, "labels", field) ?? "");
  return truncateText(label || formatFieldName(field), MAX_NAME_LENGTH);
}

interface MeasureOptions {
  hints: JsonObject;
  nonAdditive: string[];
  notes: Note[];
}

function readMeasure(
  rows: ChartRows,
  field: string,
  { type, x }: ChartPlan,
  { hints, nonAdditive, notes }: MeasureOptions,
): Measure {
  const label = getDisplayLabel(hints, field);
  const values = rows.values(field);
  const hintedAggregate = parseAggregateHint(hints);
  if (hintedAggregate === "count") {
    return {
      ...COUNT_MEASURE,
      field,
      label,
      numbers: Float64Array.from(values, (value) => ((value ?? "") === "" ? Number.NaN : 1)),
    };
  }
  const numbers = readQuantitativeChannel(values);
  const invalidCount = countInvalidValues(values, numbers, rows.groups?.sizes);
  if (invalidCount > 0) {
    notes.push(
      createWarning(
        "CHART_VALUES_NOT_NUMERIC",
        `Left out ${pluralizeCount(invalidCount, "non-numeric value")} of ${label}.`,
      ),
    );
  }
  const hintedFormat = getFieldFormat(hints, field);
  const fieldUnits = readUnits(rows, field, numbers, hintedFormat, type === "donut" ? undefined : x?.name);
  const formats = fieldUnits.units.map(({ format }) => format);
  const [unit] = fieldUnits.units;
  if (fieldUnits.units.length === 1 && unit?.overridesHint) {
    const modelText = `formats.${truncateText(field, 40)} is ignored, because the values are written in ${unit.label}.`;
    notes.push({ code: "CHART_FORMAT_IGNORED", severity: "info", modelText });
  }

  // An unsupported aggregate, such as "median", still says that the values are not to be summed.
  const isStatisticHinted = typeof hints.aggregate === "string" && !/sum|total/i.test(hints.aggregate);
  const isPercent = formats.some((format) => format?.type === "percent");
  let kind =
    isStatisticHinted || nonAdditive.includes(field) ? "statistic" : classifyMeasure(field, isPercent);
  if (hintedAggregate === "sum" && kind !== "statistic") kind = "additive";
  const aggregate = hintedAggregate ?? (kind === "additive" ? "sum" : getNonAdditiveAggregate(field));
  return { ...fieldUnits, field, label, numbers, kind, aggregate };
}

/** Returns one measure for each y field of `plan`, or a row count if it has none. */
export function readMeasures(rows: ChartRows, plan: ChartPlan, options: MeasureOptions): Measure[] {
  const { ys, type } = plan;
  const addSummary = (measure: Measure) => ({
    ...measure,
    summary: getGroupSummary(rows, measure.field, measure.numbers),
  });
  if (ys.length === 0)
    return [addSummary({ ...COUNT_MEASURE, label: "Count", numbers: new Float64Array(rows.count) })];
  const measures = ys
    .slice(0, type === "donut" ? 1 : MAX_SERIES)
    .map(({ name }) => addSummary(readMeasure(rows, name, plan, options)));
  if (measures.length < ys.length) {
    const text =
      type === "donut"
        ? `A donut has one measure, so this shows only ${measures[0]?.label}.`
        : `Showing the first ${MAX_SERIES} of the measures.`;
    options.notes.push(createWarning("CHART_SERIES_OMITTED", text));
  }
  return measures;
}

/** Marks percentages as additive if they are the parts of one whole in each group of `groupKeys`. */
export function markPartitions(measures: Measure[], groupKeys?: Float64Array): Measure[] {
  if (!measures.every(({ kind, unitIndexes }) => kind === "percentage" && !unitIndexes)) return measures;
  const areShares = measures.every(({ field = "" }) => splitWords(field).includes("share"));
  const columns = measures.map(({ numbers, summary }) => summary?.sums ?? numbers);
  return isPartition(columns, groupKeys, areShares)
    ? measures.map((measure) => ({ ...measure, kind: "additive", aggregate: "sum" }))
    : measures;
}

/** Lists the units of `measures`, if they have more than one. */
export function listMixedUnits(measures: Measure[]): string | undefined {
  const units = new Map(measures.flatMap((measure) => measure.units).map(({ id, label }) => [id, label]));
  const suffixes = new Set(
    measures.flatMap(({ field = "", aggregate }) =>
      aggregate === "count" ? [] : (readUnitSuffix(field) ?? []),
    ),
  );
  const labels = [...(units.size > 1 ? units.values() : suffixes)];
  if (labels.length < 2) return undefined;
  const listed = labels.slice(0, MAX_LISTED_UNITS).map((label) => truncateText(label, 20));
  return listed.join(", ") + (labels.length > listed.length ? ", …" : "");
}
