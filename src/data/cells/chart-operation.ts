// The engine's operation for a chart of many rows. SQL samples and groups them, and the chart's own code does the rest.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { DuckDBResult } from "@duckdb/node-api";
import { resolveAssetPath } from "../../common/assets.ts";
import { Refusal } from "../../common/errors.ts";
import { pluralizeCount } from "../../common/text.ts";
import type { ChartOrder, Payload } from "../../widgets/kind.ts";
import type { ChartRows, GroupSummary } from "../../widgets/kinds/chart/chart-rows.ts";
import { SAMPLE_SIZE } from "../../widgets/kinds/chart/columns.ts";
import {
  type ChartPlan,
  MAX_CANDIDATE_COLUMNS,
  MAX_SAMPLED_PAIRS,
  parseNamesHint,
  parseTypeHint,
  planChart,
} from "../../widgets/kinds/chart/plan.ts";
import { selectPlannedChart } from "../../widgets/kinds/chart/select.ts";
import type { ChartSlice } from "../../widgets/kinds/chart/slice.ts";
import { isUnitColumn } from "../../widgets/kinds/chart/units.ts";
import { createRows } from "../../widgets/rows.ts";
import type { OperationContext } from "../engine/process/context.ts";
import { convertRows } from "../engine/process/convert-result.ts";
import type { Plan } from "../plan.ts";
import type { Column } from "../relation.ts";
import { type ColumnBatch, computeSlice, type PointLayout, type SliceInput } from "./chart-slice.ts";
import {
  compileHasValue,
  openRowSource,
  queryRows,
  quoteDisplayedColumn,
  ROW_INDEX,
  type RowSource,
  selectColumns,
} from "./row-source.ts";

/** The most groups, or ungrouped rows, that the chart's code reads. */
const MAX_POINT_COUNT = 20_000_000;
/** The chart's code is synchronous. For more points it runs in a worker, so that it does not delay other requests. */
const MAX_MAIN_THREAD_POINT_COUNT = 100_000;
/** A scatter chart of more points shows no names. */
const MAX_NAMED_POINT_COUNT = 500;

interface ChartInput extends Pick<Payload, "hints" | "meta" | "nonAdditive"> {
  plan: Plan;
  rowCount: number;
  previousOrder?: ChartOrder;
}

/** A chart whose hints leave it no field to choose needs only the columns that they name. */
function selectCandidateColumns(columns: Column[], { hints = {} }: ChartInput): Column[] {
  const findNamed = (...names: unknown[]) =>
    columns.filter(({ name }) => parseNamesHint(names.flat()).includes(name));
  const named = findNamed(hints.x, hints.y, hints.series, hints.label);
  const [x] = findNamed(hints.x);
  const mayScatter = (parseTypeHint(hints) ?? (x?.type === "number" ? "scatter" : "line")) === "scatter";
  if (x && findNamed(hints.y).length > 0 && !mayScatter) return named;
  return [...new Set([...columns.slice(0, MAX_CANDIDATE_COLUMNS), ...named])];
}

/** Returns the first rows of the candidate columns, and the sample that `sampleValues` would take of all rows. */
async function readPlanningRows(source: RowSource, input: ChartInput): Promise<ChartRows> {
  const columns = selectCandidateColumns(source.columns, input);
  const selectList = selectColumns(columns);
  const firstRows = await queryRows(
    source,
    `SELECT ${selectList} FROM ${source.from} LIMIT ${MAX_SAMPLED_PAIRS}`,
  );
  const firstValues = columns.map(
    (column, index) =>
      `arg_min(${quoteDisplayedColumn(column)}, "vitrine:position") FILTER (${compileHasValue(column)}) AS c${index}`,
  );
  // Numbering the rows takes one thread, so a row index without gaps is used in its place.
  const [[indexSpan] = []] = await queryRows(source, `SELECT max(${ROW_INDEX}) + 1 FROM ${source.from}`);
  const position = indexSpan === input.rowCount ? `${ROW_INDEX} + 1` : "row_number() OVER ()";
  const bucket = `("vitrine:position" * ${SAMPLE_SIZE} - 1) // ${input.rowCount}`;
  const sampleRows = await queryRows(
    source,
    `SELECT ${firstValues.join(", ")} FROM (SELECT ${selectList}, ${position} AS "vitrine:position" FROM ${source.from}) GROUP BY ${bucket} ORDER BY ${bucket}`,
  );
  const getValues = (rows: unknown[][], name: string) => {
    const index = columns.findIndex((column) => column.name === name);
    return rows.map((row) => row[index]);
  };
  const names = source.columns.map(({ name }) => name);
  return {
    ...createRows({
      columns: names,
      count: input.rowCount,
      filled: 0,
      values: (name) => getValues(firstRows, name),
    }),
    getSample: (name) => getValues(sampleRows, name).filter((value) => value !== null && value !== undefined),
  };
}

async function* readBatches(context: OperationContext, result: DuckDBResult): AsyncGenerator<ColumnBatch> {
  for await (const chunk of result) {
    context.signal.throwIfAborted();
    const rows = convertRows(result, [chunk], context);
    yield Array.from({ length: result.columnCount }, (_, index) => rows.map((row) => row[index]));
  }
}

async function computeSliceInWorker(
  input: SliceInput,
  batches: AsyncIterable<ColumnBatch>,
  signal: AbortSignal,
): Promise<ChartSlice> {
  await using worker = new Worker(resolveAssetPath("workers/chart.js"), { workerData: input });
  const reply = once(worker, "message", { signal });
  // It can reject while the batches are sent, before it is awaited.
  reply.catch(() => {});
  for await (const batch of batches) worker.postMessage(batch);
  worker.postMessage(null);
  const [slice] = await reply;
  return slice;
}

const isTypedNumber = ({ type, hasWrittenValues }: Column) => type === "number" && !hasWrittenValues;

/** Whether the times of `column` are read as epoch milliseconds, which is faster than printing and parsing them. */
function canReadEpochMs({ sqlType, hasWrittenValues }: Column, timeZone: string): boolean {
  return (
    !hasWrittenValues &&
    /^(DATE|TIMESTAMP)/.test(sqlType) &&
    (!sqlType.endsWith("ZONE") || timeZone === "UTC")
  );
}

const SUMMARY_AGGREGATES: Record<keyof GroupSummary, (value: string) => string> = {
  counts: (value) => `count(${value})`,
  sums: (value) => `fsum(${value})`,
  minima: (value) => `min(${value})`,
  maxima: (value) => `max(${value})`,
  magnitudes: (value) => `fsum(abs(${value}))`,
};

/** Returns the statement that reads the columns of `plan`. Rows that differ only in their numeric measures become one group. */
async function compilePoints(
  source: RowSource,
  plan: ChartPlan,
  rowCount: number,
): Promise<{ sql: string; layout: PointLayout }> {
  const { x, ys, series, label, type } = plan;
  const findColumns = (names: unknown[]) => source.columns.filter(({ name }) => names.includes(name));
  const countRows = async (aggregate: string) =>
    Number((await queryRows(source, `SELECT ${aggregate} FROM ${source.from}`))[0]?.[0]);
  const measures = findColumns(ys.map(({ name }) => name));
  const hasPoint = `${findColumns([x?.name]).map(compileHasValue)[0] ?? "true"} AND (${measures.map(compileHasValue).join(" OR ") || "true"})`;
  const needsLabel =
    label && type === "scatter" && (await countRows(`count_if(${hasPoint})`)) <= MAX_NAMED_POINT_COUNT;
  const dimensions = findColumns([
    x?.name,
    series?.name,
    needsLabel && label.name,
    ...source.columns.map(({ name }) => name).filter(isUnitColumn),
    ...measures.filter((column) => !isTypedNumber(column)).map(({ name }) => name),
  ]);
  const summarized = measures.filter((column) => !dimensions.includes(column));
  const isEpochMs =
    x?.role === "time" &&
    type !== "donut" &&
    ![series, label, ...ys].some((column) => column?.name === x.name) &&
    findColumns([x.name]).every((column) => canReadEpochMs(column, source.timeZone));
  const isQuantitativeX =
    type === "scatter" && (x?.role === "measure" || x?.role === "code") && series?.name !== x.name;
  const keys = dimensions.map((column) => {
    const value = quoteDisplayedColumn(column);
    if (column.name === x?.name && isQuantitativeX && isTypedNumber(column)) return `${value}::DOUBLE`;
    return isEpochMs && column.name === x.name ? `epoch_ms(${value})::DOUBLE` : value;
  });
  const numbers = summarized.map(
    (column) => `CASE WHEN ${compileHasValue(column)} THEN ${quoteDisplayedColumn(column)}::DOUBLE END`,
  );
  const select = (expressions: string[]) =>
    `SELECT ${expressions.map((sql, index) => `${sql} AS c${index}`).join(", ")} FROM ${source.from}`;
  const names = [...dimensions, ...summarized].map(({ name }) => name);
  const layout = { sourceNames: source.columns.map(({ name }) => name), names, isEpochMs };

  // A group takes several numbers for each measure, so grouping pays only if it combines several rows.
  const shouldGroup =
    x &&
    type !== "scatter" &&
    (await countRows(`approx_count_distinct(hash(${keys.join(", ")}))`)) < rowCount / 3;
  if (!shouldGroup) return { sql: select([...keys, ...numbers]), layout };

  // A unit is ordered by its first row with a value, so such rows get groups of their own.
  const unitKeys = dimensions.some(({ name }) => isUnitColumn(name))
    ? numbers.map((value) => `${value} <> 0`)
    : [];
  const groupKeys = [...keys.map((_, index) => index + 1), ...unitKeys];
  const aggregates = Object.entries(SUMMARY_AGGREGATES);
  const sql = `${select([
    ...keys,
    // Stands for the group where units are read, which tells only 0 and missing values from the rest.
    ...numbers.map((value) => `max(abs(${value}))`),
    "count(*)",
    ...numbers.flatMap((value) => aggregates.map(([, compile]) => compile(value))),
  ])} GROUP BY ${groupKeys.join(", ")} ORDER BY min(${ROW_INDEX})`;
  const parts = aggregates.map(([part]) => part as keyof GroupSummary);
  return { sql, layout: { ...layout, summary: { measureNames: summarized.map(({ name }) => name), parts } } };
}

/** The engine's counterpart of `selectChart`. */
export async function selectChartSlice(context: OperationContext, input: ChartInput): Promise<ChartSlice> {
  const source = await openRowSource(context, input.plan);
  const planningRows = await readPlanningRows(source, input);
  const plan = planChart(planningRows, input.hints ?? {}, input.previousOrder);
  if (!plan.x && plan.ys.length === 0)
    return selectPlannedChart(input, planningRows, plan, input.previousOrder);
  const { sql, layout } = await compilePoints(source, plan, input.rowCount);
  using result = await context.runSql(`${sql} LIMIT ${MAX_POINT_COUNT + 1}`, {
    parameters: source.parameters,
  });
  if (result.rowCount > MAX_POINT_COUNT) {
    const message = `A chart takes at most ${pluralizeCount(MAX_POINT_COUNT, "point")}. Group the rows by period or by bin in a step first.`;
    throw new Refusal("TOO_LARGE", { message });
  }
  const sliceInput = { ...input, plan, layout };
  const batches = readBatches(context, result);
  return await (result.rowCount > MAX_MAIN_THREAD_POINT_COUNT
    ? computeSliceInWorker(sliceInput, batches, context.signal)
    : computeSlice(sliceInput, batches));
}
