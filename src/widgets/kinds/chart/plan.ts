// Plans a chart: maps fields to channels and selects the type, from the hints or else from the data.

import { getOwn, type JsonObject } from "../../../common/json.ts";
import { toText, truncateText } from "../../../common/text.ts";
import { getFieldFormat } from "../../../values/format.ts";
import { createAmountParser } from "../../../values/notation.ts";
import type { ChartOrder } from "../../kind.ts";
import type { Rows } from "../../rows.ts";
import { classifyMeasure } from "./additivity.ts";
import { type ChartColumn, isStep, readColumn } from "./columns.ts";
import { toOrderKey } from "./order.ts";
import { CHART_TYPES, type ChartType, MAX_CATEGORIES, MAX_SERIES } from "./slice.ts";

/** The columns of a role that the chart does not use yet. */
type GetUnusedColumns = (role: ChartColumn["role"]) => ChartColumn[];

export const MAX_SAMPLED_PAIRS = 2000;
/** With no more values than this, bars read better than a line, or than an area when stacked. */
const [FEW, FEW_STACKED] = [4, 24];

function countDistinct(values: readonly unknown[]): number {
  return new Set(values).size;
}

/** Whether a sum of the column's values is meaningless. */
export function isNonAdditive({ name, writtenFormat }: ChartColumn, hints: JsonObject): boolean {
  return (
    classifyMeasure(name, (getFieldFormat(hints, name) ?? writtenFormat)?.type === "percent") !== "additive"
  );
}

const isPlainX = ({ name }: ChartColumn) => name.toLowerCase() === "x";

function inferXColumn(
  getUnusedColumns: GetUnusedColumns,
  type: ChartType | undefined,
  hasY: boolean,
): ChartColumn | undefined {
  const extraMeasures =
    getUnusedColumns("measure").length > (hasY ? 0 : 1) ? getUnusedColumns("measure") : [];
  // A low-cardinality category is preferred, since 400 names cannot label an axis.
  const isHighCardinality = ({ sample }: ChartColumn) => Number(countDistinct(sample) > MAX_CATEGORIES);
  const categories = getUnusedColumns("category").sort((a, b) => isHighCardinality(a) - isHighCardinality(b));
  const keys =
    type === "donut"
      ? [...categories, ...getUnusedColumns("time")]
      : [...getUnusedColumns("time"), ...categories];
  const plainX = getUnusedColumns("code").find(isPlainX);
  if (type === "scatter") return plainX ?? extraMeasures[0] ?? keys[0];
  return (
    plainX ??
    keys.find(({ sample }) => countDistinct(sample) > 1) ??
    keys[0] ??
    getUnusedColumns("code")[0] ??
    extraMeasures[0]
  );
}

function inferChartType(x: ChartColumn | undefined, rowCount: number, hints: JsonObject): ChartType {
  // Not for "asc", which a line along its axis is already.
  if (hints.limit !== undefined || hints.sort === "desc") return "bar";
  if (x && x.role !== "time" && x.role !== "measure" && !isStep(x)) return "bar";
  const xValues = x?.sample.map(createAmountParser(x.sample)).map((amount) => amount ?? Number.NaN);
  const isIncreasing = xValues?.every((place, at) => place > (xValues[at - 1] ?? Number.NEGATIVE_INFINITY));
  const isScatter = x?.role === "measure" || (x?.role === "code" && isPlainX(x) && !isIncreasing);
  if (isScatter && !hints.stacked && !hints.aggregate) return "scatter";
  const count = x ? countDistinct(x.sample) : rowCount;
  if (hints.stacked) return count > FEW_STACKED ? "area" : "bar";
  return count > FEW ? "line" : "bar";
}

function getMaxMagnitude({ sample }: ChartColumn): number {
  return Math.max(0, ...sample.map(createAmountParser(sample)).map((amount) => Math.abs(amount ?? 0)));
}

/** Such a column, as an age or a size in long-format data, is usually a dimension and not a measure. */
function isLowCardinalityInteger({ sample }: ChartColumn): boolean {
  return sample.every(Number.isInteger) && countDistinct(sample) * 10 <= sample.length;
}

/** Returns the first measure, and up to three more with the same unit and a similar magnitude. */
function selectComparableMeasures(measures: ChartColumn[], hints: JsonObject): ChartColumn[] {
  const first = measures.find((measure) => !isLowCardinalityInteger(measure)) ?? measures[0];
  if (!first) return [];
  const getUnitKey = (column: ChartColumn) =>
    JSON.stringify([
      getFieldFormat(hints, column.name) ?? column.writtenFormat,
      isNonAdditive(column, hints),
    ]);
  const hasSimilarScale = (other: ChartColumn) =>
    getMaxMagnitude(other) * 8 >= getMaxMagnitude(first) &&
    getMaxMagnitude(other) <= getMaxMagnitude(first) * 8;
  return measures
    .slice(measures.indexOf(first))
    .filter((other) => getUnitKey(other) === getUnitKey(first) && hasSimilarScale(other))
    .slice(0, 4);
}

/** Finds the category that distinguishes rows with the same `x`, as a ticker does in daily prices. */
function findSeriesColumn(rows: Rows, x: ChartColumn, candidates: ChartColumn[]): ChartColumn | undefined {
  const getFirstTexts = (column: ChartColumn) =>
    rows.values(column.name).slice(0, MAX_SAMPLED_PAIRS).map(toText);
  const keys = getFirstTexts(x);
  if (countDistinct(keys) === keys.length && countDistinct(x.sample) === x.sample.length) return undefined;
  return candidates.find((column) => {
    const pairs = getFirstTexts(column).map((name, row) => `${name}\n${keys[row]}`);
    return countDistinct(pairs) === pairs.length && countDistinct(column.sample) * 2 <= rows.count;
  });
}

export const AGGREGATES = ["sum", "mean", "min", "max", "count"] as const;
export type Aggregate = (typeof AGGREGATES)[number];

export interface ChartPlan {
  type: ChartType;
  /** Without it, rows are plotted by their position. */
  x?: ChartColumn;
  /** Without any, rows are counted. */
  ys: ChartColumn[];
  series?: ChartColumn;
  /** Names the points of a scatter chart. */
  label?: ChartColumn;
  /** Set only by a hint. */
  horizontal?: boolean;
  /** The measures that automatic selection skipped. */
  unplotted: string[];
}

export const TYPE_ALIASES: Record<string, ChartType> = { pie: "donut", doughnut: "donut", column: "bar" };
export const AGGREGATE_ALIASES: Record<string, Aggregate> = { avg: "mean", average: "mean" };

export const MAX_CANDIDATE_COLUMNS = 40;

export function parseNamesHint(hint: unknown): string[] {
  return [...new Set([hint].flat().filter((name) => typeof name === "string"))];
}

export function parseTypeHint({ type }: JsonObject): ChartType | undefined {
  return getOwn(TYPE_ALIASES, toText(type)) ?? CHART_TYPES.find((each) => each === type);
}

export function parseAggregateHint({ aggregate }: JsonObject): Aggregate | undefined {
  return getOwn(AGGREGATE_ALIASES, toText(aggregate)) ?? AGGREGATES.find((each) => each === aggregate);
}

function readNamedColumns(rows: Rows, hint: unknown, hints: JsonObject): ChartColumn[] {
  const known = new Set(rows.columns);
  const names = parseNamesHint(hint).filter((name) => known.has(name));
  return names.slice(0, MAX_CANDIDATE_COLUMNS).map((name) => readColumn(rows, name, hints));
}

function readHintedChannels(
  rows: Rows,
  hints: JsonObject,
): Pick<ChartPlan, "x" | "ys" | "series" | "label" | "horizontal"> {
  const readHintedColumns = (hint: string) => readNamedColumns(rows, hints[hint], hints);
  const horizontal = typeof hints.horizontal === "boolean" ? hints.horizontal : undefined;
  const fields = {
    x: readHintedColumns("x")[0],
    ys: readHintedColumns("y"),
    series: readHintedColumns("series")[0],
    label: readHintedColumns("label")[0],
    horizontal,
  };
  const {
    x,
    ys: [y, ...more],
    series,
  } = fields;
  // A list of measures in `series` means y, and a measure in x with a category in y means horizontal bars.
  if (!y && Array.isArray(hints.series) && series?.role === "measure") {
    return { ...fields, ys: readHintedColumns("series"), series: undefined };
  }
  const isKey = y?.role === "category" || (y?.role === "time" && horizontal);
  const isTransposed = x?.role === "measure" && isKey && more.length === 0;
  return isTransposed ? { ...fields, x: y, ys: [x], horizontal: horizontal ?? true } : fields;
}

/** Returns the first of `columns` whose sampled values are all among `keys`. */
function findColumnWithKeys(columns: ChartColumn[], keys: string[]): ChartColumn | undefined {
  return columns.find(({ sample }) => sample.every((value) => keys.includes(toOrderKey(toText(value)))));
}

export function planChart(rows: Rows, hints: JsonObject, previousOrder?: ChartOrder): ChartPlan {
  const fields = readHintedChannels(rows, hints);
  let { x, ys, series, label } = fields;
  let allColumns: ChartColumn[] | undefined;
  const getUnusedColumns: GetUnusedColumns = (role) => {
    allColumns ??= readNamedColumns(rows, rows.columns, hints);
    const used = [x, series, label, ...ys].map((column) => column?.name);
    return allColumns.filter(
      (column) => column.role === role && column.sample.length > 0 && !used.includes(column.name),
    );
  };

  const aggregate = parseAggregateHint(hints);
  const hintedType = parseTypeHint(hints) ?? (fields.horizontal ? "bar" : undefined);
  // If the hints name both x and y, no series channel is inferred.
  const canInferSeries = !fields.x || fields.ys.length === 0;
  // A filter can leave one value in a field, which a new guess would then skip.
  if (previousOrder && canInferSeries) {
    const isDonut = hintedType === "donut";
    x ??= findColumnWithKeys(
      getUnusedColumns("category"),
      isDonut ? previousOrder.series : previousOrder.categories,
    );
    if (!isDonut) series ??= findColumnWithKeys(getUnusedColumns("category"), previousOrder.series);
  }
  x ??= inferXColumn(getUnusedColumns, hintedType, ys.length > 0);
  const type = hintedType ?? inferChartType(x, rows.count, hints);
  if (ys.length === 0 && aggregate !== "count")
    ys = selectComparableMeasures(getUnusedColumns("measure"), hints);

  if (type === "donut") {
    series = undefined;
  } else if (type === "scatter") {
    const isLowCardinality = ({ sample }: ChartColumn) =>
      countDistinct(sample) <= Math.min(MAX_SERIES, rows.count / 2);
    if (canInferSeries && fields.ys.length <= 1)
      series ??= getUnusedColumns("category").find(isLowCardinality);
    label ??= getUnusedColumns("category").find((column) => !isLowCardinality(column));
  } else if (x && canInferSeries && !aggregate && ys.length > 0) {
    series ??= findSeriesColumn(rows, x, getUnusedColumns("category"));
  }
  if (fields.ys.length === 0 && (series || type === "scatter" || type === "donut")) ys = ys.slice(0, 1);

  const skippedMeasures = fields.ys.length === 0 && ys.length > 0 ? getUnusedColumns("measure") : [];
  return {
    type,
    x,
    ys,
    series,
    label,
    horizontal: fields.horizontal,
    unplotted: skippedMeasures.slice(0, 6).map(({ name }) => truncateText(name, 40)),
  };
}
