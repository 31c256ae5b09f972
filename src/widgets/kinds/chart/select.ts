// Computes a chart slice from a payload.

import { isRecord, type JsonObject } from "../../../common/json.ts";
import { createInfo, createWarning, type Note, sortNotes } from "../../../common/notes.ts";
import { pluralizeCount, toText, truncateText } from "../../../common/text.ts";
import { getFieldFormat } from "../../../values/format.ts";
import type { ChartOrder, Payload } from "../../kind.ts";
import type { SeriesRows } from "./aggregate.ts";
import { readQuantitativeChannel, readXChannel } from "./channels.ts";
import { type ChartRows, countSourceRows } from "./chart-rows.ts";
import { isStep, readColumn } from "./columns.ts";
import { readChartRows } from "./data-shapes.ts";
import { describeDeviations } from "./diagnostics.ts";
import { resolveSliceFormats } from "./format.ts";
import { getDisplayLabel, listMixedUnits, type Measure, markPartitions, readMeasures } from "./measures.ts";
import { assignColors, sortIndexesByOrder, toOrderKey } from "./order.ts";
import { type ChartPlan, MAX_CANDIDATE_COLUMNS, parseAggregateHint, planChart } from "./plan.ts";
import { fillSlice } from "./points.ts";
import { dedupeNames, splitSeries } from "./series.ts";
import { type ChartSlice, createUnplottedNote } from "./slice.ts";
import { readUnits } from "./units.ts";

const MAX_TITLE_LENGTH = 300;
/** The fields of whole numbers that count periods. */
const PERIOD_FIELD = /^(?:hour|day|week|month|quarter)$/i;
const MEASURE_PREFIXES = { sum: "", count: "Count of ", mean: "Average ", min: "Lowest ", max: "Highest " };
const AGGREGATE_PHRASES = {
  sum: "summed",
  count: "counted",
  mean: "averaged",
  min: "shown by their lowest",
  max: "shown by their highest",
};

function parseNumberHint(hint: unknown, min: number, max: number): number | undefined {
  return typeof hint === "number" && Number.isFinite(hint) ? Math.max(min, Math.min(max, hint)) : undefined;
}

/** Returns `true` if `hint` requests a logarithmic axis that can show `values`. Otherwise it notes why not. */
function resolveLogScale(
  hint: unknown,
  isSupported: boolean,
  values: (number | null)[],
  notes: Note[],
): true | undefined {
  if (hint !== "log") return undefined;
  if (isSupported && values.every((value) => value === null || value > 1e-100)) return true;
  const reason = isSupported
    ? "a logarithmic one cannot show zero or less"
    : "this chart cannot have a logarithmic one";
  notes.push(createWarning("CHART_LOG_SCALE_IGNORED", `The axis is linear, because ${reason}.`));
  return undefined;
}

function parseTitle(value: unknown): string | undefined {
  return truncateText(toText(value ?? ""), MAX_TITLE_LENGTH) || undefined;
}

/** Names the measures in `slice`, and says how their rows were combined. The legend names several measures. */
function describeMeasures(
  slice: ChartSlice,
  measures: Measure[],
  hints: JsonObject,
  combined: boolean,
): void {
  const isApplied = ({ aggregate }: Measure) => aggregate === "count" || (combined && aggregate !== "sum");
  slice.fields.y = measures.map((measure) => {
    if (measure.field === undefined) return "row count";
    return isApplied(measure)
      ? `${measure.aggregate}(${truncateText(measure.field, 80)})`
      : truncateText(measure.field, 80);
  });
  const [first] = measures as [Measure];
  const isUniform = measures.every(({ aggregate }) => aggregate === first.aggregate);
  const prefix =
    isUniform && first.field !== undefined && isApplied(first) ? MEASURE_PREFIXES[first.aggregate] : "";
  slice.y.label =
    parseTitle(hints.yLabel) ?? (measures.length > 1 ? prefix.replace(/ (of )?$/, "") : prefix + first.label);
  const summedStatistic = measures.find(({ kind, aggregate }) => kind === "statistic" && aggregate === "sum");
  if (combined && summedStatistic) {
    const text = `Values of ${summedStatistic.label} are summed, although they are averages, rates or similar.`;
    slice.notes.push(
      createWarning("CHART_STATISTIC_SUMMED", text, 'Remove "aggregate": "sum" unless that is intended.'),
    );
  }
  if (!combined || first.aggregate === "count" || parseAggregateHint(hints)) return;
  const methods = isUniform
    ? AGGREGATE_PHRASES[first.aggregate]
    : measures.map(({ label, aggregate }) => `${AGGREGATE_PHRASES[aggregate]} for ${label}`).join(", ");
  const text = `Rows with the same ${slice.x.label} are ${methods}.`;
  // The mean of averages, medians or rates ignores the size of each group.
  const isUnweighted = measures.some(({ kind, aggregate }) => kind !== "level" && aggregate === "mean");
  slice.notes.push(
    isUnweighted
      ? createWarning(
          "CHART_ROWS_COMBINED",
          `${text} Each row has equal weight.`,
          "For an exact figure, aggregate the source rows by x.",
        )
      : createInfo("CHART_ROWS_COMBINED", text),
  );
}

/** A chart without a measure counts rows, which misleads if its values were given as lists or objects. */
function describeNestedField(rows: ChartRows, hints: JsonObject): Note[] {
  const isNested = (value: unknown) => [value].flat().some(isRecord);
  const name = rows.columns
    .slice(0, MAX_CANDIDATE_COLUMNS)
    .find((column) => isNested(readColumn(rows, column, hints).sample[0]));
  if (name === undefined) return [];
  const text = `The chart counts rows, because the values of ${getDisplayLabel(hints, name)} are not numbers.`;
  const advice = 'To use one value of a result, write {"$key": "<key>", "path": "0.<column>"}.';
  return [createWarning("CHART_VALUES_NOT_NUMERIC", text, advice)];
}

/** Why the values of `measures` must not be summed, if so, and how the model can correct that. */
function findSumObstacle(measures: Measure[]): { code: string; reason: string; advice?: string } | undefined {
  const units = listMixedUnits(measures);
  if (units) {
    const advice = "Convert the values to one unit, or give equal units the same format.";
    return { code: "CHART_MIXED_UNITS", reason: `the values are in different units (${units})`, advice };
  }
  const measure = measures.find(({ kind }) => kind !== "additive");
  if (!measure) return undefined;
  const advice = measure.kind === "statistic" ? undefined : 'If they can, set "aggregate": "sum".';
  return { code: "CHART_NOT_ADDITIVE", reason: `values of ${measure.label} cannot be added up`, advice };
}

/** Splits `measures` into series. A donut or a stack whose values must not be summed becomes a plain chart. */
function layoutSeries(
  slice: ChartSlice,
  rows: ChartRows,
  plan: ChartPlan,
  measures: Measure[],
  hints: JsonObject,
): SeriesRows[] {
  const { notes } = slice;
  const stacking = getStacking(plan, hints);
  const obstacle = findSumObstacle(measures);
  const seriesInputs = splitSeries(rows, measures, {
    field: plan.series?.name,
    hints,
    fold: !!stacking && !obstacle,
    notes,
  });
  const isStack = stacking && seriesInputs.length > 1;
  if (obstacle) {
    const { code, reason, advice } = obstacle;
    if (slice.type === "donut") {
      slice.type = "bar";
      notes.push(createWarning(code, `Drawn as bars instead of a donut, because ${reason}.`, advice));
    } else if (isStack) {
      notes.push(createWarning(code, `Not stacked, because ${reason}.`, advice));
    } else if (code === "CHART_MIXED_UNITS") {
      // Fields with one unit each are often compared on purpose.
      const createNote = measures.some(({ unitIndexes }) => unitIndexes) ? createWarning : createInfo;
      notes.push(createNote(code, `Sizes are not comparable, because ${reason}.`, advice));
    }
  } else if (isStack) {
    slice.stacked = stacking;
  }
  if (stacking === "percent" && !isStack) {
    notes.push(
      createInfo(
        "CHART_SHARES_NOT_SHOWN",
        "Showing values instead of shares, because there is only one series.",
      ),
    );
  }
  return orderSeries(slice, seriesInputs);
}

function getStacking({ type }: ChartPlan, { stacked }: JsonObject): true | "percent" | undefined {
  return (type === "bar" || type === "area") && (stacked === true || stacked === "percent")
    ? stacked
    : undefined;
}

/** Reads the x of each row, and completes `slice.x`. Amounts in different units become categories. */
function readAxis(slice: ChartSlice, rows: ChartRows, plan: ChartPlan, hints: JsonObject) {
  const { notes } = slice;
  let { x } = plan;
  const values = rows.values(x?.name ?? "");
  let format = x?.role === "code" ? { type: "text" as const } : x && getFieldFormat(hints, x.name);
  if (x?.role === "measure") {
    const { units } = readUnits(rows, x.name, readQuantitativeChannel(values), format);
    format = units.length === 1 ? units[0]?.format : undefined;
    if (units.length > 1) {
      notes.push(
        createWarning(
          "CHART_MIXED_UNITS",
          `${slice.x.label} is not to scale, because its values are in different units.`,
        ),
      );
      x = { ...x, role: "category" };
    }
  }
  const { keys, hasUtcOffset, names, unit, ordered } = readXChannel({ ...plan, x }, values, rows.isEpochMs);
  const omittedCount = plan.type === "scatter" ? 0 : countSourceRows(rows, (row) => Number.isNaN(keys[row]));
  if (omittedCount > 0) {
    notes.push(
      createWarning(
        "CHART_ROWS_OMITTED",
        `Left out ${pluralizeCount(omittedCount, "row")} with no usable ${slice.x.label}.`,
      ),
    );
  }
  if (hasUtcOffset) notes.push(createInfo("CHART_TIMES_IN_UTC", "Times are in UTC."));
  slice.x = { ...slice.x, unit, ordered, format };
  return { keys, names, isSequential: !!unit || (!names && !!x && isStep(x) && PERIOD_FIELD.test(x.name)) };
}

/** Sorts `seriesInputs` by `slice.order`, assigns their colours and makes their names distinct. */
function orderSeries(slice: ChartSlice, seriesInputs: SeriesRows[]): SeriesRows[] {
  const names = dedupeNames(seriesInputs.map(({ name }) => name));
  const namedSeries = seriesInputs.map((seriesInput, index) => ({
    ...seriesInput,
    name: names[index] ?? "",
  }));
  if (slice.type === "donut") return namedSeries;
  // Two fields can have the same label, so a repeated key gets its index as a suffix.
  const keys = seriesInputs
    .map(({ key, name }) => toOrderKey(key ?? name))
    .map((key, index, all) => (all.indexOf(key) < index ? `${key}\n${index}` : key));
  const colorIndexes = assignColors(slice.order, keys);
  const indexes = sortIndexesByOrder(keys, slice.order.series);
  slice.colorIndexes = indexes.map((index) => colorIndexes[index] as number);
  return indexes.map((index) => namedSeries[index] as SeriesRows);
}

/** Completes a slice's axes and series, and adds to its notes. */
function plotRows(
  slice: ChartSlice,
  rows: ChartRows,
  plan: ChartPlan,
  hints: JsonObject,
  nonAdditive: string[],
): void {
  const { notes } = slice;
  const axis = readAxis(slice, rows, plan, hints);
  let measures = readMeasures(rows, plan, { hints, nonAdditive, notes });
  if (plan.type === "donut") measures = markPartitions(measures);
  else if (getStacking(plan, hints)) measures = markPartitions(measures, axis.keys);
  const seriesInputs = layoutSeries(slice, rows, plan, measures, hints);
  const pointNames = plan.label && rows.values(plan.label.name);
  const { combined } = fillSlice(slice, { ...axis, seriesRows: seriesInputs, hints, pointNames });
  describeMeasures(slice, measures, hints, combined);

  const { type, series, x } = slice;
  const getValues = (part: "xs" | "ys") => series.flatMap((each) => each[part]);
  slice.y.log = resolveLogScale(hints.yScale, type === "line" || type === "scatter", getValues("ys"), notes);
  slice.x.log = resolveLogScale(
    hints.xScale,
    type === "scatter" && !x.names && !x.unit,
    getValues("xs"),
    notes,
  );
}

/** Computes what a chart draws. `previousOrder` is the `order` of its slice before a filter change or refresh. */
export function selectChart(payload: Payload, previousOrder?: ChartOrder): ChartSlice {
  const { data, hints = {} } = payload;
  const rows = readChartRows(data, hints);
  return selectPlannedChart(payload, rows, planChart(rows, hints, previousOrder), previousOrder);
}

export function selectPlannedChart(
  { hints = {}, meta, nonAdditive = [] }: Pick<Payload, "hints" | "meta" | "nonAdditive">,
  rows: ChartRows,
  plan: ChartPlan,
  previousOrder?: ChartOrder,
): ChartSlice {
  const { type, x, ys } = plan;
  const slice: ChartSlice = {
    type,
    title: parseTitle(meta?.title ?? hints.title),
    subtitle: parseTitle(meta?.subtitle),
    x: { label: parseTitle(hints.xLabel) ?? (x ? getDisplayLabel(hints, x.name) : "") },
    y: {
      label: "",
      min: parseNumberHint(hints.yMin, -1e150, 1e150),
      max: parseNumberHint(hints.yMax, -1e150, 1e150),
    },
    series: [],
    horizontal: plan.horizontal,
    split: plan.series && true,
    height: parseNumberHint(hints.height, 120, 800),
    fields: { x: x && truncateText(x.name, 80), y: [] },
    order: { series: [], categories: [], ...previousOrder },
    notes: [],
  };
  if (rows.count === 0) return { ...slice, notes: [createInfo("CHART_EMPTY", "No data to chart.")] };
  if (plan.unplotted.length > 0) slice.notes.push(createUnplottedNote(plan.unplotted));
  if (ys.length === 0 && hints.aggregate !== "count") slice.notes.push(...describeNestedField(rows, hints));

  const canCount = x && type !== "scatter" && (rows.count > 1 || rows.groups || hints.aggregate === "count");
  if (ys.length > 0 || canCount) plotRows(slice, rows, plan, hints, nonAdditive);
  const isVisible = (value: number | null) => value !== null && (slice.type !== "donut" || value > 0);
  const isEmpty = !slice.series.some((series) => series.ys.some(isVisible));
  if (isEmpty) slice.series = [];
  slice.notes = sortNotes([...describeDeviations(slice, plan, hints, rows.columns), ...slice.notes]);
  if (isEmpty) slice.notes.unshift(createWarning("CHART_NO_NUMBERS", "There are no numbers to chart."));
  return resolveSliceFormats(slice);
}
