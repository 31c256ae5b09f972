// The rows of a chart, each of which may stand for a group of source rows.
import type { Rows } from "../../rows.ts";

/** The values of one measure in each group of source rows. */
export interface GroupSummary {
  /** The number of values that are not missing. */
  counts: Float64Array;
  sums: Float64Array;
  minima: Float64Array;
  maxima: Float64Array;
  /** The sum of the absolute values. */
  magnitudes: Float64Array;
}

/** The rows of a chart. The engine sets the optional members, to stand for more rows than it returns. */
export interface ChartRows extends Rows {
  /** Returns the sample of all source rows of `column`. */
  getSample?(column: string): unknown[];
  /** Whether the values of x are epoch milliseconds. */
  isEpochMs?: boolean;
  /** Set if each row is a group of `sizes` source rows, which differ only in the fields of `summaries`. */
  groups?: { sizes: Float64Array; summaries: ReadonlyMap<string, GroupSummary> };
}

/** Returns the summary of `field`, whose parsed values are `numbers`, if `rows` are groups. */
export function getGroupSummary(
  { groups }: ChartRows,
  field: string | undefined,
  numbers: Float64Array,
): GroupSummary | undefined {
  if (!groups) return undefined;
  const summary = field === undefined ? undefined : groups.summaries.get(field);
  if (summary) return summary;
  const sums = numbers.map((value, row) => value * (groups.sizes[row] as number));
  return { counts: groups.sizes, sums, minima: numbers, maxima: numbers, magnitudes: sums.map(Math.abs) };
}

/** Counts the source rows behind the rows for which `predicate` is true. */
export function countSourceRows({ count, groups }: ChartRows, predicate: (row: number) => boolean): number {
  let total = 0;
  for (let row = 0; row < count; row++) if (predicate(row)) total += groups?.sizes[row] ?? 1;
  return total;
}
