// Sorts rows into series, and combines the rows that share an x.

import { bisectLeft } from "d3-array";
import type { Format } from "../../../values/format.ts";
import type { GroupSummary } from "./chart-rows.ts";
import type { Aggregate } from "./plan.ts";

/** One series before its rows are combined. */
export interface SeriesRows {
  name: string;
  /** Identifies it in a `ChartOrder`. It defaults to `name`. */
  key?: string;
  format?: Format;
  /** One for every row of the data. */
  numbers: Float64Array;
  /** Set if the rows are groups. */
  summary?: GroupSummary;
  /** The rows that belong to it. Without a list, all do. */
  rows?: number[];
  /** Overrides the `aggregate` argument of `aggregateSeries`. */
  aggregate?: Aggregate;
  /** It adds up several series, and says so itself. */
  isOther?: boolean;
}

/** One series with a value for every x of the chart. */
export interface AggregatedSeries extends Pick<SeriesRows, "name" | "format"> {
  values: Float64Array;
  /** Whether a row had that x, even one with no value. */
  rowFlags: Uint8Array;
}

export interface AggregatedData {
  xs: Float64Array;
  series: AggregatedSeries[];
  /** Whether any rows had to be combined. */
  hasCombinedRows: boolean;
}

/** The distinct keys ascending, and each row's index into them, or -1. */
function buildDomain(keys: Float64Array): { xs: Float64Array; slots: Int32Array } {
  const slots = new Int32Array(keys.length);
  const isSorted = keys.every((key, row) => key >= (keys[row && row - 1] as number));
  const sorted = isSorted ? keys.slice() : keys.filter((key) => !Number.isNaN(key)).sort();
  let count = 0;
  for (let position = 0; position < sorted.length; position++) {
    if (count === 0 || sorted[position] !== sorted[count - 1]) sorted[count++] = sorted[position] as number;
    slots[position] = count - 1;
  }
  const xs = sorted.subarray(0, count);
  if (isSorted) return { xs, slots };
  for (let row = 0; row < keys.length; row++) {
    const key = keys[row] as number;
    slots[row] = Number.isNaN(key) ? -1 : bisectLeft(xs, key);
  }
  return { xs, slots };
}

/** `share` is the fraction of the rows so far that `value` stands for. */
const REDUCERS: Record<Aggregate, (accumulator: number, value: number, share: number) => number> = {
  sum: (accumulator, value) => accumulator + value,
  count: (accumulator, value) => accumulator + value,
  mean: (accumulator, value, share) => accumulator + (value - accumulator) * share,
  min: (accumulator, value) => Math.min(accumulator, value),
  max: (accumulator, value) => Math.max(accumulator, value),
};

function aggregateGroups({ counts, sums, minima, maxima }: GroupSummary, aggregate: Aggregate): Float64Array {
  if (aggregate === "mean") return sums.map((sum, row) => sum / (counts[row] as number));
  return { sum: sums, count: counts, min: minima, max: maxima }[aggregate];
}

export function aggregateSeries(
  keys: Float64Array,
  seriesInputs: SeriesRows[],
  defaultAggregate: Aggregate = "sum",
): AggregatedData {
  const { xs, slots } = buildDomain(keys);
  let combined = false;
  const series = seriesInputs.map(
    ({ name, format, numbers, summary, rows, isOther, aggregate = defaultAggregate }) => {
      const step = REDUCERS[aggregate];
      const groupValues = summary && aggregateGroups(summary, aggregate);
      const values = new Float64Array(xs.length).fill(Number.NaN);
      const [counts, rowFlags] = [new Uint32Array(xs.length), new Uint8Array(xs.length)];
      for (let position = 0; position < (rows ?? keys).length; position++) {
        const row = rows ? (rows[position] as number) : position;
        const slot = slots[row] as number;
        if (slot < 0) continue;
        rowFlags[slot] = 1;
        if (Number.isNaN(numbers[row])) continue;
        const value = groupValues?.[row] ?? (aggregate === "count" ? 1 : (numbers[row] as number));
        const weight = summary?.counts[row] ?? 1;
        const count = (counts[slot] as number) + weight;
        counts[slot] = count;
        if (count > 1 && !isOther) combined = true;
        values[slot] = count > weight ? step(values[slot] as number, value, weight / count) : value;
      }
      return { name, format, values, rowFlags };
    },
  );
  return { xs, series, hasCombinedRows: combined };
}

/** What all series add up to at each x, or NaN where none has a value. */
export function sumAcrossSeries(
  { xs, series }: AggregatedData,
  measure = (value: number) => value,
): Float64Array {
  const sums = new Float64Array(xs.length).fill(Number.NaN);
  for (const { values } of series) {
    for (let slot = 0; slot < xs.length; slot++) {
      const value = values[slot] as number;
      if (!Number.isNaN(value)) sums[slot] = (sums[slot] || 0) + measure(value);
    }
  }
  return sums;
}
