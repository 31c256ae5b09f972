// Computes a chart's slice from the columns that the engine has read. It does not import DuckDB, so a worker can run it.
import type { ChartOrder, Payload } from "../../widgets/kind.ts";
import type { ChartRows, GroupSummary } from "../../widgets/kinds/chart/chart-rows.ts";
import type { ChartPlan } from "../../widgets/kinds/chart/plan.ts";
import { selectPlannedChart } from "../../widgets/kinds/chart/select.ts";
import type { ChartSlice } from "../../widgets/kinds/chart/slice.ts";
import { createRows } from "../../widgets/rows.ts";

/** Describes the columns of the statement that reads a chart's points. */
export interface PointLayout {
  sourceNames: string[];
  /** The names of the first columns. */
  names: string[];
  isEpochMs: boolean;
  /** Set if each row is a group. Its size follows `names`, and then each of `parts` for each of `measureNames`. */
  summary?: { measureNames: string[]; parts: (keyof GroupSummary)[] };
}

export interface SliceInput extends Pick<Payload, "hints" | "meta" | "nonAdditive"> {
  plan: ChartPlan;
  previousOrder?: ChartOrder;
  layout: PointLayout;
}

/** Some rows, by column. */
export type ColumnBatch = unknown[][];

/** Equal texts share one string. */
async function concatenateBatches(batches: AsyncIterable<ColumnBatch>): Promise<unknown[][]> {
  const columns: unknown[][] = [];
  const texts = new Map<string, string>();
  for await (const batch of batches) {
    for (const [index, values] of batch.entries()) {
      columns[index] ??= [];
      for (const value of values)
        columns[index].push(typeof value === "string" ? texts.getOrInsert(value, value) : value);
    }
  }
  return columns;
}

const toFloats = (values: unknown[]) => Float64Array.from(values, (value) => Number(value ?? Number.NaN));

function toChartRows(
  columns: unknown[][],
  { sourceNames, names, isEpochMs, summary }: PointLayout,
): ChartRows {
  const count = columns[0]?.length ?? 0;
  const values = (name: string) => columns[names.indexOf(name)] ?? new Array(count).fill(undefined);
  const rows = { ...createRows({ columns: sourceNames, count, filled: 0, values }), isEpochMs };
  if (!summary) return rows;
  const [sizes = new Float64Array(), ...summaryColumns] = columns.slice(names.length).map(toFloats);
  const summaries = summary.measureNames.map((name): [string, GroupSummary] => [
    name,
    Object.fromEntries(
      summary.parts.map((part) => [part, summaryColumns.shift()]),
    ) as unknown as GroupSummary,
  ]);
  return { ...rows, groups: { sizes, summaries: new Map(summaries) } };
}

export async function computeSlice(
  input: SliceInput,
  batches: AsyncIterable<ColumnBatch>,
): Promise<ChartSlice> {
  const rows = toChartRows(await concatenateBatches(batches), input.layout);
  return selectPlannedChart(input, rows, input.plan, input.previousOrder);
}
