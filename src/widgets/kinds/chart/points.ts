// Selects the points of each series for the chart type, within the size limit of a slice.

import type { JsonObject } from "../../../common/json.ts";
import { createInfo, createWarning, type Note } from "../../../common/notes.ts";
import { pluralizeCount, toText, truncateText } from "../../../common/text.ts";
import { type AggregatedData, aggregateSeries, type SeriesRows } from "./aggregate.ts";
import {
  findMissingMonths,
  isRanked,
  selectBarSlots,
  selectDonutParts,
  stabilizeSlots,
} from "./categories.ts";
import {
  downsampleLine,
  downsampleScatter,
  downsampleSharedDomain,
  pickPoints,
  selectLinePoints,
  selectScatterPoints,
} from "./downsample.ts";
import { formatXValue, resolveValueFormat } from "./format.ts";
import { describeGaps, findGaps, getGapX, insertAfter } from "./gaps.ts";
import { getXDomain } from "./marks.ts";
import { dedupeNames } from "./series.ts";
import { type ChartSlice, MAX_CATEGORIES, type Series } from "./slice.ts";

export interface SeriesInput {
  /** The x of each row, which is an index into `names` if there are any. */
  keys: Float64Array;
  names?: string[];
  seriesRows: SeriesRows[];
  /** Whether x is a time or a step, in which a missing period is a gap. */
  isSequential: boolean;
  hints: JsonObject;
  pointNames?: readonly unknown[];
}

const MAX_CHARACTERS = 26_000;
const MAX_POINTS = 2000;

/** More bars than this would be thinner than a pixel. */
const MAX_BARS = 400;

interface PointSelection {
  series: Series[];
  names?: string[];
  /** Describes the downsampling, if there was any. */
  note?: Note | false;
}

/** Removes unused categories from the x domain, and renumbers the rest. */
function reindexCategories(series: Series[], names: string[] | undefined): PointSelection {
  if (!names) return { series };
  const used = getXDomain(series);
  const indexByX = new Map(used.map((x, index) => [x, index]));
  return {
    series: series.map((each) => ({ ...each, xs: each.xs.map((x) => indexByX.get(x) ?? 0) })),
    names: dedupeNames(used.map((x) => names[x] ?? "")),
  };
}

/** Calls `selectPoints` with decreasing limits until its JSON fits `MAX_CHARACTERS`. */
function fitToSizeLimit(selectPoints: (maxPointCount: number) => PointSelection): PointSelection {
  for (let maxPointCount = MAX_POINTS; ;) {
    const selection = selectPoints(maxPointCount);
    const excess = JSON.stringify(selection).length / MAX_CHARACTERS;
    if (excess <= 1 || maxPointCount < 20) return selection;
    maxPointCount = Math.floor((maxPointCount * 0.9) / excess);
  }
}

function selectScatterSeries(
  { keys, names, seriesRows, pointNames }: SeriesInput,
  notes: Note[],
): PointSelection {
  const scatterSeries = seriesRows.map((seriesInput) => ({
    ...seriesInput,
    ...selectScatterPoints(keys, seriesInput),
  }));
  const rowCount = seriesRows.reduce((sum, { rows }) => sum + (rows ?? keys).length, 0);
  const count = scatterSeries.reduce((sum, { xs }) => sum + xs.length, 0);
  if (count < rowCount) {
    notes.push(
      createWarning(
        "CHART_ROWS_OMITTED",
        `Left out ${pluralizeCount(rowCount - count, "point")} with a missing value.`,
      ),
    );
  }
  const note = createInfo(
    "CHART_DOWNSAMPLED",
    `Showing a sample of the ${pluralizeCount(count, "point")}, with the outliers.`,
  );
  return fitToSizeLimit((maxPointCount) => {
    const series = scatterSeries.map(({ xs, ys, sources, ...seriesInput }) => {
      const kept = downsampleScatter(xs, ys, Math.max(8, (maxPointCount * xs.length) / count));
      // Point names are larger than coordinates, so they are dropped first.
      const includesNames = pointNames && count * 4 <= maxPointCount;
      const getPointName = (position: number) =>
        truncateText(toText(pointNames?.[sources[position] as number] ?? ""), 40);
      return {
        ...pickPoints(seriesInput, xs, ys, kept),
        names: includesNames ? kept.map(getPointName) : undefined,
      };
    });
    const shown = series.reduce((sum, { xs }) => sum + xs.length, 0);
    return { ...reindexCategories(series, names), note: shown < count && note };
  });
}

/** Inserts a missing value into every series of `table` at each gap in its xs. */
function insertSharedGaps({ x, notes }: ChartSlice, aggregated: AggregatedData): AggregatedData {
  const gaps = findGaps(aggregated.xs, x.unit);
  notes.push(...describeGaps([{ ...gaps, xs: aggregated.xs }], x));
  return {
    ...aggregated,
    xs: insertAfter(aggregated.xs, gaps.indexes, (index) => getGapX(aggregated.xs, index)),
    series: aggregated.series.map((aggregatedSeries) => ({
      ...aggregatedSeries,
      values: insertAfter(aggregatedSeries.values, gaps.indexes, () => Number.NaN),
    })),
  };
}

/** Returns each series of `table` on its own xs, with a missing value in each of its gaps. */
function splitLines({ x, notes }: ChartSlice, aggregated: AggregatedData, isSequential: boolean) {
  const lines = aggregated.series.map((aggregatedSeries) => {
    const points = selectLinePoints(aggregated, aggregatedSeries);
    const gaps = isSequential ? findGaps(points.xs, x.unit) : { indexes: [] };
    const indexes = [...new Set([...gaps.indexes, ...points.missingIndexes])].sort((a, b) => a - b);
    return { ...aggregatedSeries, ...points, ...gaps, indexes };
  });
  notes.push(...describeGaps(lines, x));
  return lines.map(({ name, format, xs, ys, indexes }) => ({
    name,
    format,
    xs: insertAfter(xs, indexes, (index) => getGapX(xs, index)),
    ys: insertAfter(ys, indexes, () => Number.NaN),
  }));
}

function selectLineSeries(
  slice: ChartSlice,
  aggregated: AggregatedData,
  { names, isSequential }: SeriesInput,
): PointSelection {
  const note = createInfo(
    "CHART_DOWNSAMPLED",
    `Thinned from ${pluralizeCount(aggregated.xs.length, "point")}, keeping the highs and lows.`,
  );
  if (slice.type === "bar" || slice.stacked || names) {
    const shared = slice.type !== "bar" && isSequential ? insertSharedGaps(slice, aggregated) : aggregated;
    return fitToSizeLimit((maxPointCount) => {
      const slots = downsampleSharedDomain(shared, maxPointCount);
      const series = shared.series.map((aggregatedSeries) =>
        pickPoints(aggregatedSeries, shared.xs, aggregatedSeries.values, slots),
      );
      return { ...reindexCategories(series, names), note: slots.length < shared.xs.length && note };
    });
  }
  const lines = splitLines(slice, aggregated, isSequential);
  return fitToSizeLimit((maxPointCount) => {
    const each = maxPointCount / lines.length;
    const series = lines.map((line) =>
      pickPoints(line, line.xs, line.ys, downsampleLine(line.xs, line.ys, each)),
    );
    return { series, note: lines.some(({ xs }) => xs.length > each) && note };
  });
}

/** Gives each category an equal band. Ranked dates and numbers leave their axis, and become names. */
function selectCategorySeries(
  slice: ChartSlice,
  aggregated: AggregatedData,
  { names, hints }: SeriesInput,
): PointSelection {
  const { x } = slice;
  const isBar = slice.type === "bar";
  const slots = isBar
    ? selectBarSlots(slice, aggregated, hints, names)
    : stabilizeSlots(slice, aggregated, [...aggregated.xs.keys()], names ?? []);
  const values = slots.map((slot) => aggregated.xs[slot] ?? 0);
  const axis = { ...x, names, format: resolveValueFormat(x.format, values) };
  const labels = values.map((value) => formatXValue(axis, value, "en-US"));
  const missingMonths = isBar ? [] : findMissingMonths(labels);
  const indexes = missingMonths.map(({ index }) => index);
  slice.notes.push(...describeGaps([{ xs: [...labels.keys()], indexes }], { ...x, names: labels }));
  for (const { index, names: months } of missingMonths.toReversed()) {
    labels.splice(index + 1, 0, ...months);
    // The slot -1 has no value in any series.
    slots.splice(index + 1, 0, ...months.map(() => -1));
  }
  const xs = [...slots.keys()];
  const series = aggregated.series.map((aggregatedSeries) => ({
    ...pickPoints(aggregatedSeries, aggregated.xs, aggregatedSeries.values, slots),
    xs,
  }));
  if (isBar && isRanked(hints)) slice.x = { label: x.label };
  return { series, names: dedupeNames(labels) };
}

function selectAggregatedSeries(
  slice: ChartSlice,
  aggregated: AggregatedData,
  input: SeriesInput,
): PointSelection {
  const { names, hints } = input;
  const { notes } = slice;
  const [first] = aggregated.series;
  if (slice.type === "donut" && first) {
    const parts = selectDonutParts(slice, first, names ?? Array.from(aggregated.xs, String), hints);
    slice.colorIndexes = parts.map(({ colorIndex = 0 }) => colorIndex);
    const series = {
      name: first.name,
      format: first.format,
      xs: [...parts.keys()],
      ys: parts.map(({ value }) => value),
    };
    return { series: [series], names: dedupeNames(parts.map(({ name }) => name)) };
  }
  const areCategories = names && (!slice.x.ordered || names.length <= MAX_CATEGORIES);
  if (slice.type === "bar" && (areCategories || isRanked(hints)))
    return selectCategorySeries(slice, aggregated, input);
  if (names && names.length <= MAX_CATEGORIES) return selectCategorySeries(slice, aggregated, input);
  if (
    slice.type === "bar" &&
    aggregated.xs.length * (slice.stacked ? 1 : aggregated.series.length) > MAX_BARS
  ) {
    slice.type = slice.stacked || aggregated.series.length === 1 ? "area" : "line";
    notes.push(
      createInfo(
        "CHART_TYPE_CHANGED",
        `Drawn as ${slice.type === "area" ? "an area" : "lines"}, because the bars would be too thin.`,
      ),
    );
  }
  return selectLineSeries(slice, aggregated, input);
}

export function fillSlice(slice: ChartSlice, input: SeriesInput): { combined: boolean } {
  const aggregated = slice.type === "scatter" ? undefined : aggregateSeries(input.keys, input.seriesRows);
  const { series, names, note } = aggregated
    ? selectAggregatedSeries(slice, aggregated, input)
    : selectScatterSeries(input, slice.notes);
  slice.series = series;
  slice.x.names = names;
  if (note) {
    slice.thinned = true;
    slice.notes.push(note);
  }
  return { combined: aggregated?.hasCombinedRows ?? false };
}
