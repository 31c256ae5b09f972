import type { JsonObject } from "../../../common/json.ts";
import { createInfo, createWarning, type Note } from "../../../common/notes.ts";
import { truncateText } from "../../../common/text.ts";
import type { Rows } from "../../rows.ts";
import type { SeriesRows } from "./aggregate.ts";
import { readNominalChannel } from "./channels.ts";
import { getDisplayLabel, type Measure } from "./measures.ts";
import { OTHER_KEY } from "./order.ts";
import { MAX_NAME_LENGTH, MAX_SERIES } from "./slice.ts";

/** Shortened names must stay distinct, since the legend switches series by name. */
export function dedupeNames(names: string[]): string[] {
  const usedNames = new Set<string>();
  return names.map((fullName) => {
    const short = truncateText(fullName, MAX_NAME_LENGTH);
    let name = short;
    for (let copy = 2; usedNames.has(name); copy++) name = `${short} (${copy})`;
    usedNames.add(name);
    return name;
  });
}

interface RowGroup {
  /** The value of the `series` field. Absent if there is no such field. */
  name?: string;
  /** Absent for all rows. */
  rows?: number[];
  isOther?: boolean;
}

export interface SplitOptions {
  /** The `series` field. */
  field?: string;
  hints: JsonObject;
  /** Whether to sum the series that exceed the palette as Other, instead of omitting them. */
  fold: boolean;
  notes: Note[];
}

/** Returns the size of each group in `keys`: the mean magnitude of a non-additive measure, else the total. */
function measureGroups(
  keys: Float64Array,
  groupCount: number,
  { numbers, summary, aggregate, kind }: Measure,
): Float64Array {
  const [sums, counts] = [new Float64Array(groupCount), new Float64Array(groupCount)];
  keys.forEach((key, row) => {
    if (Number.isNaN(numbers[row])) return;
    sums[key] = (sums[key] as number) + (summary?.magnitudes[row] ?? Math.abs(numbers[row] as number));
    counts[key] = (counts[key] as number) + (summary?.counts[row] ?? 1);
  });
  if (aggregate === "count") return counts;
  return kind === "additive" ? sums : sums.map((sum, key) => sum / (counts[key] || 1));
}

function groupRows(
  rows: Rows,
  measures: Measure[],
  { field, hints, fold: groupsOther, notes }: SplitOptions,
): RowGroup[] {
  if (field === undefined) return [{}];
  const { keys, names } = readNominalChannel(rows.values(field));
  const maxGroupCount = Math.floor(MAX_SERIES / measures.length);
  let kept = [...names.keys()];
  const hasOther = names.length > maxGroupCount && groupsOther && maxGroupCount > 1;
  if (names.length > maxGroupCount) {
    const weights = measureGroups(keys, names.length, measures[0] as Measure);
    kept = kept
      .sort((a, b) => (weights[b] as number) - (weights[a] as number))
      .slice(0, hasOther ? maxGroupCount - 1 : maxGroupCount);
    const label = getDisplayLabel(hints, field);
    const [all, rest] = [names.length, names.length - kept.length].map((count) =>
      count.toLocaleString("en-US"),
    );
    notes.push(
      hasOther
        ? createInfo("CHART_OTHER_SUMMED", `Other adds up the ${rest} smallest by ${label}.`)
        : createWarning(
            "CHART_SERIES_OMITTED",
            `Showing the ${maxGroupCount} largest of ${all} by ${label}.`,
          ),
    );
  }

  const groups = new Map<number, RowGroup>(kept.map((key) => [key, { name: names[key] ?? "", rows: [] }]));
  if (hasOther) groups.set(-1, { name: "Other", rows: [], isOther: true });
  for (let row = 0; row < keys.length; row++)
    (groups.get(keys[row] as number) ?? groups.get(-1))?.rows?.push(row);
  return [...groups.values()];
}

/** Returns one series for each unit that `measure` has within `group`. */
function splitByUnit(group: RowGroup, measure: Measure, measureCount: number): SeriesRows[] {
  const { label, numbers, summary, aggregate, units, unitIndexes } = measure;
  const name = group.name === undefined ? label : group.name + (measureCount > 1 ? `, ${label}` : "");
  const rowsByUnit = unitIndexes
    ? Map.groupBy(group.rows ?? unitIndexes.keys(), (row) => unitIndexes[row] as number)
    : new Map([[0, group.rows]]);
  return [...rowsByUnit].map(([unitIndex, rows]) => {
    const unit = units[unitIndex];
    const nameWithUnit = `${name} (${unit?.label})`;
    const hasSuffix = rowsByUnit.size > 1;
    // A filter can leave one unit, which removes the suffix from the name but must not change the colour.
    const key = hasSuffix || (group.name === undefined && unit?.id) ? `${name} (${unit?.id})` : name;
    return {
      name: hasSuffix ? nameWithUnit : name,
      key: group.isOther && measureCount === 1 ? OTHER_KEY : key,
      format: unit?.format,
      numbers,
      summary,
      rows,
      aggregate,
      isOther: group.isOther,
    };
  });
}

/** Returns one series for each value of the `series` field, measure and unit, up to `MAX_SERIES`. */
export function splitSeries(rows: Rows, measures: Measure[], options: SplitOptions): SeriesRows[] {
  const seriesInputs = groupRows(rows, measures, options).flatMap((group) =>
    measures.flatMap((measure) => splitByUnit(group, measure, measures.length)),
  );
  if (seriesInputs.length > MAX_SERIES) {
    options.notes.push(
      createWarning(
        "CHART_SERIES_OMITTED",
        `Showing the first ${MAX_SERIES} of ${seriesInputs.length} series.`,
      ),
    );
  }
  return seriesInputs.slice(0, MAX_SERIES);
}
