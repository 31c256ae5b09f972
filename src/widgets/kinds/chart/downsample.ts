// Downsamples series. Each function returns ascending indexes.

import { type AggregatedData, type AggregatedSeries, type SeriesRows, sumAcrossSeries } from "./aggregate.ts";
import type { Series } from "./slice.ts";

/** Numbers in which NaN stands for a missing value. */
export type NumericArray = ArrayLike<number>;

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

function listIndexes(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

function sortUniqueIndexes(indexes: Iterable<number>): number[] {
  return [...new Set(indexes)].filter((index) => index >= 0).sort((a, b) => a - b);
}

/** The indexes of the lowest and the highest value in a range, or -1 twice if it holds none. */
function findExtremeIndexes(values: NumericArray, start = 0, end = values.length): [number, number] {
  let [low, high] = [-1, -1];
  let [lowest, highest] = [Infinity, -Infinity];
  for (let index = start; index < end; index++) {
    const value = values[index] as number;
    if (value < lowest) {
      lowest = value;
      low = index;
    }
    if (value > highest) {
      highest = value;
      high = index;
    }
  }
  return [low, high];
}

/**
 * Splits the x domain into equal buckets, and keeps the minimum and maximum of each. A bucket with only missing values
 * keeps one, so it stays a gap. `xs` must be ascending.
 */
export function downsampleMinMax(xs: NumericArray, ys: NumericArray, maxPointCount: number): number[] {
  const count = xs.length;
  if (count <= maxPointCount) return listIndexes(count);
  const bucketCount = Math.max(1, Math.floor(maxPointCount / 2) - 1);
  const first = xs[0] as number;
  const length = ((xs[count - 1] as number) - first) / bucketCount;
  const kept = [0, count - 1];
  for (let bucket = 1, start = 0; start < count; bucket++) {
    const limit = bucket < bucketCount ? first + bucket * length : Infinity;
    let end = start;
    while (end < count && (xs[end] as number) < limit) end++;
    if (end === start) continue;
    const [low, high] = findExtremeIndexes(ys, start, end);
    kept.push(low < 0 ? start : low, high);
    start = end;
  }
  return sortUniqueIndexes(kept);
}

/**
 * Like `downsampleMinMax`, but it also keeps the widest runs of missing values and the points on both sides of each, so
 * that the line breaks where it would without downsampling.
 */
export function downsampleLine(xs: NumericArray, ys: NumericArray, maxPointCount: number): number[] {
  if (xs.length <= maxPointCount) return listIndexes(xs.length);
  const gaps: [before: number, after: number][] = [];
  for (let index = 0, before = -1; index < ys.length; index++) {
    if (Number.isNaN(ys[index])) continue;
    if (before >= 0 && index > before + 1) gaps.push([before, index]);
    before = index;
  }
  const getWidth = ([before, after]: [number, number]) => (xs[after] as number) - (xs[before] as number);
  const gapIndexes = gaps
    .sort((a, b) => getWidth(b) - getWidth(a))
    .slice(0, Math.floor(maxPointCount / 6))
    .flatMap(([before, after]) => [before, before + 1, after]);
  return sortUniqueIndexes([...downsampleMinMax(xs, ys, maxPointCount - gapIndexes.length), ...gapIndexes]);
}

/**
 * Half of `maxPointCount` is a uniform sample, which preserves density. The other half is one point per cell of the
 * finest grid that fits, which preserves outliers.
 */
export function downsampleScatter(xs: NumericArray, ys: NumericArray, maxPointCount: number): number[] {
  const count = xs.length;
  if (count <= maxPointCount) return listIndexes(count);
  const [normalizeX, normalizeY] = [createNormalizer(xs), createNormalizer(ys)];
  let gridSample: number[] | undefined;
  for (
    let gridSize = 256;
    !gridSample || (gridSize > 0 && gridSample.length > maxPointCount / 2);
    gridSize = Math.floor(gridSize * 0.8)
  ) {
    const occupiedCells = new Uint8Array((gridSize + 1) ** 2);
    const kept: number[] = [];
    for (let position = 0; position < (gridSample ?? xs).length; position++) {
      const index = gridSample?.[position] ?? position;
      const cell =
        Math.floor(normalizeX(index) * gridSize) * (gridSize + 1) + Math.floor(normalizeY(index) * gridSize);
      if (!occupiedCells[cell]) kept.push(index);
      occupiedCells[cell] = 1;
    }
    gridSample = kept;
  }
  // A golden-ratio sequence samples uniformly without aliasing a periodic pattern.
  const sample = listIndexes(maxPointCount - gridSample.length - 4).map((step) =>
    Math.floor(((step * GOLDEN_RATIO) % 1) * count),
  );
  return sortUniqueIndexes([...gridSample, ...sample, ...findExtremeIndexes(xs), ...findExtremeIndexes(ys)]);
}

function createNormalizer(values: NumericArray): (index: number) => number {
  const [low = 0, high = 0] = findExtremeIndexes(values).map((index) => values[index]);
  return (index) => ((values[index] as number) - low) / (high - low || 1);
}

/** Rounds away floating-point error, which would also lengthen the JSON. */
export function roundFloatError(value: number | undefined): number | null {
  if (value === undefined || Number.isNaN(value)) return null;
  return Number.isInteger(value) ? value + 0 : +value.toPrecision(13);
}

export function pickPoints(
  { name, format }: Pick<Series, "name" | "format">,
  xs: NumericArray,
  ys: NumericArray,
  slots: number[],
): Series {
  return {
    name,
    format,
    xs: slots.map((slot) => (xs[slot] ?? 0) + 0),
    ys: slots.map((slot) => roundFloatError(ys[slot])),
  };
}

/** Downsamples series that share one x domain. It keeps the peaks of their total, and the extremes of each. */
export function downsampleSharedDomain(aggregated: AggregatedData, maxPointCount: number): number[] {
  const each = Math.max(4, Math.floor(maxPointCount / aggregated.series.length));
  const slots = downsampleLine(aggregated.xs, sumAcrossSeries(aggregated), each);
  const extremeIndexes = aggregated.series
    .flatMap(({ values }) => findExtremeIndexes(values))
    .filter((slot) => slot >= 0);
  return [...new Set([...slots, ...extremeIndexes])].sort((a, b) => a - b);
}

/** The points of one series, with the source index of each. */
interface Points {
  xs: Float64Array;
  ys: Float64Array;
  sources: NumericArray;
}

function filterPoints(
  xs: NumericArray,
  ys: NumericArray,
  predicate: (source: number) => unknown,
  candidateIndexes?: number[],
): Points {
  const { length } = candidateIndexes ?? xs;
  const [keptXs, keptYs, sources] = [
    new Float64Array(length),
    new Float64Array(length),
    new Int32Array(length),
  ];
  let count = 0;
  for (let position = 0; position < length; position++) {
    const source = candidateIndexes?.[position] ?? position;
    if (!predicate(source)) continue;
    keptXs[count] = xs[source] as number;
    keptYs[count] = ys[source] as number;
    sources[count++] = source;
  }
  return { xs: keptXs.subarray(0, count), ys: keptYs.subarray(0, count), sources };
}

/**
 * Returns the points of one line, and the indexes of those after which it lacks an x of other lines. A line with
 * rows for few of the chart's xs was sampled at other times than the rest, so it has no such indexes.
 */
export function selectLinePoints(
  { xs }: AggregatedData,
  { rowFlags, values }: AggregatedSeries,
): Points & { missingIndexes: number[] } {
  const points = filterPoints(xs, values, (slot) => rowFlags[slot]);
  const {
    sources,
    xs: { length },
  } = points;
  const slotCount = rowFlags.lastIndexOf(1) + 1 - rowFlags.indexOf(1);
  const hasGaps = length < slotCount && length >= slotCount * 0.7;
  const isBeforeGap = (index: number) =>
    index < length - 1 && sources[index + 1] !== (sources[index] as number) + 1;
  return { ...points, missingIndexes: hasGaps ? [...points.xs.keys()].filter(isBeforeGap) : [] };
}

export function selectScatterPoints(keys: Float64Array, { numbers, rows }: SeriesRows): Points {
  return filterPoints(
    keys,
    numbers,
    (row) => !Number.isNaN((keys[row] as number) + (numbers[row] as number)),
    rows,
  );
}
