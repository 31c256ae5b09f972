// Detects a first or last time bucket that the source's dates, or the bounds of `where`, cover only in part.
import type { Note } from "../../common/notes.ts";
import { DAY_MS, getPeriodStart, MINUTE_MS, toPeriodIndex } from "../../values/periods.ts";
import { quoteIdentifier } from "../plan.ts";
import type { QueryContext, Statistic } from "./context.ts";
import { convertToDate, formatPeriodSql } from "./dates.ts";
import { type Field, findField, type Scope } from "./fields.ts";
import type { PeriodKey } from "./groups.ts";
import type { PeriodUnit } from "./parse-query.ts";
import { type Condition, getLeafConditions } from "./parse-where.ts";
import { compileConditions } from "./where.ts";

const HOUR_MS = 60 * MINUTE_MS;
/** Fewer dates show no cadence. */
const MIN_TICK_COUNT = 4;
/** Gaps above this quantile are outages, and not a part of the cadence. */
const USUAL_GAP_QUANTILE = 0.98;
/** A weekend and a public holiday. */
const MAX_REGULAR_GAP_TICKS = 4;
/** A year that lacks only its first or last days is as comparable as a whole one. */
const MIN_MISSING_DAYS_OF_YEAR = 10;
/** The cadence of a larger input is that of this many first rows, if they have `MIN_SAMPLE_TICK_COUNT` ticks. */
const SAMPLE_ROW_COUNT = 2_000_000;
const MIN_SAMPLE_TICK_COUNT = 14;

/** The first or last tick that the bounds select. Times are clock times, in epoch milliseconds. */
interface Edge {
  time: number;
  label: string;
  /** The source's next tick beyond the edge, which the bounds exclude. */
  excludedTime: number | null;
}

/** Describes the source's distinct ticks. A tick is the unit in which a bucket's coverage is measured. */
interface Coverage {
  tickCount: number;
  bucketCount: number;
  shortGapMs: number;
  usualGapMs: number;
  hasWeekend: boolean;
  isMonthly: boolean;
  first: Edge | null;
  last: Edge | null;
}

function getTickUnit(unit: PeriodUnit): { tickName: string; tickMs: number } {
  if (unit === "hour") return { tickName: "minute", tickMs: MINUTE_MS };
  return unit === "day" ? { tickName: "hour", tickMs: HOUR_MS } : { tickName: "day", tickMs: DAY_MS };
}

function getBucketStart(time: number, unit: PeriodUnit): number {
  return unit === "hour"
    ? Math.floor(time / HOUR_MS) * HOUR_MS
    : getPeriodStart(toPeriodIndex(time, unit), unit);
}

const isWeekend = (time: number) => new Date(time).getUTCDay() % 6 === 0;

/** Whether the bucket of `edge` extends past it, backwards (-1) or forwards (1), by more than the selected data does. */
function isBucketCut(coverage: Coverage, edge: Edge, direction: -1 | 1, unit: PeriodUnit): boolean {
  const isInBucket = (time: number) => getBucketStart(time, unit) === getBucketStart(edge.time, unit);
  if (edge.excludedTime !== null) return isInBucket(edge.excludedTime);
  // One date for each bucket, such as monthly data by month, stands for the whole bucket.
  if (coverage.tickCount < MIN_TICK_COUNT || coverage.tickCount === coverage.bucketCount) return false;
  const { tickMs } = getTickUnit(unit);
  const missingTimes: number[] = [];
  for (let time = edge.time + direction * tickMs; isInBucket(time); time += direction * tickMs)
    missingTimes.push(time);
  if (tickMs === DAY_MS && missingTimes.every(isWeekend) && !coverage.hasWeekend) return false;
  if (unit === "year" && missingTimes.length < MIN_MISSING_DAYS_OF_YEAR) return false;
  const { usualGapMs, shortGapMs } = coverage;
  const isRegular = usualGapMs <= MAX_REGULAR_GAP_TICKS * tickMs || usualGapMs <= shortGapMs * 1.2;
  return missingTimes.length * tickMs >= usualGapMs * (isRegular ? 1 : 2);
}

const MONTH_NAMES =
  "January February March April May June July August September October November December".split(" ");

/** Such as "25 March", or "March" without `includesDay`. */
function formatDay(isoDate: string, includesDay = true): string {
  const month = MONTH_NAMES[Number(isoDate.slice(5, 7)) - 1];
  return includesDay ? `${Number(isoDate.slice(8, 10))} ${month}` : `${month}`;
}

function formatPeriod(label: string, unit: PeriodUnit): string {
  const year = label.slice(0, 4);
  if (unit === "year") return year;
  if (unit === "quarter") return `${label.slice(5)} ${year}`;
  const date = `${formatDay(label, unit !== "month")} ${year}`;
  if (unit === "week") return `The week of ${date}`;
  return unit === "hour" ? `The hour from ${label.slice(11)} on ${date}` : date;
}

function formatEdge(time: number, direction: -1 | 1, unit: PeriodUnit, isMonthly: boolean): string {
  const { tickMs } = getTickUnit(unit);
  if (tickMs === DAY_MS) return formatDay(new Date(time).toISOString(), !isMonthly);
  return new Date(direction === 1 ? time + tickMs : time).toISOString().slice(11, 16);
}

function createNotes(coverage: Coverage, unit: PeriodUnit): Note[] {
  const extentsByLabel = new Map<string, string[]>();
  for (const direction of [-1, 1] as const) {
    const edge = direction === 1 ? coverage.last : coverage.first;
    if (!edge || !isBucketCut(coverage, edge, direction, unit)) continue;
    const extent = `${direction === 1 ? "up to" : "from"} ${formatEdge(edge.time, direction, unit, coverage.isMonthly)}`;
    extentsByLabel.getOrInsert(edge.label, []).push(extent);
  }
  return [...extentsByLabel].map(([label, extents]) => {
    const readerText = `${formatPeriod(label, unit)} has data ${extents.join(" ")} only.`;
    const modelText = `${readerText} It is not a whole ${unit}.`;
    return { code: "PARTIAL_PERIOD", severity: "warning", modelText, readerText, period: label };
  });
}

/**
 * Returns a SELECT of the ticks of the first rows and of the extreme dates, which a Parquet file's metadata gives
 * without a scan. Returns `undefined` if those rows are too few to show the cadence.
 */
async function selectSampledTicks(context: QueryContext, { name, sql, origin }: Field, tickSql: string) {
  if (!origin || origin.rowCount <= SAMPLE_ROW_COUNT || sql !== `${origin.alias}.${quoteIdentifier(name)}`)
    return undefined;
  const { alias } = origin;
  const sampleSql = `SELECT DISTINCT ${tickSql} AS tick FROM (FROM ${alias} LIMIT ${SAMPLE_ROW_COUNT}) ${alias}`;
  const [[tickCount] = []] = await context.readRows(`SELECT count(tick) FROM (${sampleSql})`);
  if (Number(tickCount) < MIN_SAMPLE_TICK_COUNT) return undefined;
  const extremesSql = `SELECT unnest([low, high]) AS ${quoteIdentifier(name)} FROM (SELECT min(${sql}) AS low, max(${sql}) AS high FROM ${alias})`;
  return `SELECT tick, true AS is_selected, bool_or(is_sampled) AS is_sampled FROM (
    SELECT tick, true AS is_sampled FROM (${sampleSql}) UNION ALL SELECT ${tickSql}, false FROM (${extremesSql}) ${alias}
  ) GROUP BY tick`;
}

/** Conditions on other columns are ignored: they make rows sparse, but no period shorter. */
export async function createCoverageStatistic(
  context: QueryContext,
  scope: Scope,
  conditions: readonly Condition[],
  { source, unit }: PeriodKey,
): Promise<Statistic<Coverage> | undefined> {
  const { origin } = source;
  // A date has no hours, so it covers its day.
  if (!origin || (source.sqlType === "DATE" && (unit === "day" || unit === "hour"))) return undefined;
  const isSource = (name: string) => name === source.name || findField(scope, name)?.sql === source.sql;
  const bounds = conditions.filter((condition) =>
    getLeafConditions(condition).every((leaf) => leaf.type === "comparison" && isSource(leaf.column)),
  );
  const { sql: dateSql } = await convertToDate(context, source, "groupBy");
  const { tickName } = getTickUnit(unit);
  const tickSql = tickName === "day" ? `${dateSql}::DATE` : `date_trunc('${tickName}', ${dateSql})`;
  const isSelectedSql =
    bounds.length > 0 ? `bool_or(${await compileConditions(context, scope, bounds)})` : "true";
  const selectEdge = (aggregate: string, neighbor: string) =>
    `${aggregate}({time: time, label: label, excludedTime: ${neighbor}}, time) FILTER (is_selected)`;
  const column = findField(scope, source.name);
  const canSample =
    bounds.length === 0 && source.type === "date" && source.sqlType !== "VARCHAR" && !source.writtenSql;
  const ticksSql =
    (canSample && column && (await selectSampledTicks(context, column, tickSql))) ||
    `SELECT ${tickSql} AS tick, ${isSelectedSql} AS is_selected, true AS is_sampled FROM ${origin.alias} GROUP BY 1`;
  const bucketSql = `date_trunc('${unit}', tick)`;
  const sql = `SELECT to_json({
      tickCount: count(*), bucketCount: count(DISTINCT label),
      shortGapMs: quantile_disc(gap_ms, 0.25), usualGapMs: quantile_disc(gap_ms, ${USUAL_GAP_QUANTILE}),
      hasWeekend: bool_or(isodow(tick) > 5), isMonthly: bool_and(day(tick) = 1),
      first: ${selectEdge("arg_min", "previous_time")}, last: ${selectEdge("arg_max", "next_time")}
    }) FROM (
      SELECT *, epoch_ms(tick) AS time, ${formatPeriodSql(bucketSql, unit)}::VARCHAR AS label,
        lag(epoch_ms(tick)) OVER (ORDER BY tick) AS previous_time, lead(epoch_ms(tick)) OVER (ORDER BY tick) AS next_time,
        CASE WHEN is_sampled AND lag(is_sampled) OVER (ORDER BY tick) THEN epoch_ms(tick) - previous_time END AS gap_ms
      FROM (${ticksSql})
      WHERE isfinite(tick)
    )`;
  return { sql, createNotes: (coverage) => createNotes(coverage, unit) };
}
