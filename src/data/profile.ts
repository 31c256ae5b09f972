// Column statistics of a relation, computed in two passes in the engine.
import { createQueryPlan, type EngineCall, openRelation } from "./open-relation.ts";
import { quoteIdentifier } from "./plan.ts";
import type { Column, Relation } from "./relation.ts";

export interface ProfileLimits {
  columnCount: number;
  /** The cells that are scanned for ranges and null counts. */
  rangeCellCount: number;
  /** The cells that are grouped for common values. */
  frequencyCellCount: number;
}

const DEFAULT_LIMITS: ProfileLimits = {
  columnCount: 60,
  rangeCellCount: 600_000_000,
  frequencyCellCount: 4_000_000,
};
/** Lists every month of a year. */
const MAX_COMMON_VALUE_COUNT = 12;
const FIRST_ROW_COUNT = 5;
/** Longer values are cut in the engine. */
const MAX_VALUE_LENGTH = 200;

export interface ColumnStatistics extends Column {
  nullCount: number;
  /** Of a number or date column that has a value. */
  range?: [min: unknown, max: unknown];
  /** Of a text or boolean column that has a value. The most frequent comes first. */
  frequencies?: { distinctCount: number; commonValues: { value: string; count: number }[] };
}

export interface RelationProfile {
  /** The relation's leading columns. */
  columns: ColumnStatistics[];
  /** The number of leading rows that `range` and `nullCount` cover. */
  rangeRowCount: number;
  /** The number of leading rows that `frequencies` covers. */
  frequencyRowCount: number;
  /** With the values that SQL sees, which may differ from those written in the source. */
  firstRows: readonly unknown[][];
}

const hasRange = ({ type }: Column) => type === "number" || type === "date";
const isCategorical = ({ type }: Column) => type === "text" || type === "boolean";

/** Returns the rows of `createSql(table)`, where `table` has the first `rowCount` rows of `relation`. */
async function queryLeadingRows(
  call: EngineCall,
  relation: Relation,
  rowCount: number,
  createSql: (table: string) => string,
) {
  const table = rowCount < relation.rowCount ? `(FROM source LIMIT ${rowCount})` : "source";
  const plan = createQueryPlan({ sql: createSql(table), parameters: {} }, { source: relation });
  return (await openRelation(call, plan)).relation.rows;
}

const selectColumns = (columns: readonly Column[], table: string) =>
  `SELECT ${columns.map(({ name }) => quoteIdentifier(name)).join(", ")} FROM ${table}`;

function selectRanges(columns: readonly Column[], table: string): string {
  const aggregates = columns.flatMap((column) => {
    const name = quoteIdentifier(column.name);
    return [`count(${name})`, ...(hasRange(column) ? [`min(${name})`, `max(${name})`] : ["NULL", "NULL"])];
  });
  return `SELECT ${aggregates.map((sql, index) => `${sql} AS a${index}`).join(", ")} FROM ${table}`;
}

function selectFrequencies(columns: readonly Column[], table: string): string {
  const values = columns.map(({ name }) => `${quoteIdentifier(name)}::VARCHAR`);
  return `
    SELECT column_index, count(*) AS distinct_count,
      arg_min({'value': left(value, ${MAX_VALUE_LENGTH}), 'count': n}, (-n, value), ${MAX_COMMON_VALUE_COUNT}) AS common
    FROM (
      SELECT column_index, value, count(*) AS n
      FROM (SELECT unnest(range(${columns.length})) AS column_index, unnest([${values.join(", ")}]) AS value FROM ${table})
      WHERE value IS NOT NULL
      GROUP BY ALL
    )
    GROUP BY column_index`;
}

export async function computeProfile(
  call: EngineCall,
  relation: Relation,
  limits = DEFAULT_LIMITS,
): Promise<RelationProfile> {
  const columns = relation.columns.slice(0, limits.columnCount);
  const categoricalColumns = columns.filter(isCategorical);
  const getRowLimit = (cellCount: number, { length }: Column[]) =>
    length === 0 ? relation.rowCount : Math.min(relation.rowCount, Math.floor(cellCount / length));
  const rangeRowCount = getRowLimit(limits.rangeCellCount, columns);
  const frequencyRowCount = getRowLimit(limits.frequencyCellCount, categoricalColumns);
  const queryColumns = (selected: Column[], rowCount: number, createSql: typeof selectRanges) =>
    selected.length > 0
      ? queryLeadingRows(call, relation, rowCount, (table) => createSql(selected, table))
      : [];
  const [aggregates = []] = await queryColumns(columns, rangeRowCount, selectRanges);
  const frequencyRows = await queryColumns(categoricalColumns, frequencyRowCount, selectFrequencies);
  const frequenciesByColumn = new Map(
    frequencyRows.map(([index, distinctCount, commonValues]) => [
      categoricalColumns[Number(index)],
      { distinctCount, commonValues } as ColumnStatistics["frequencies"],
    ]),
  );
  return {
    rangeRowCount,
    frequencyRowCount,
    firstRows: await queryColumns(columns, FIRST_ROW_COUNT, selectColumns),
    columns: columns.map((column, index) => {
      const [valueCount, min, max] = aggregates.slice(3 * index);
      return {
        ...column,
        nullCount: rangeRowCount - Number(valueCount),
        range: hasRange(column) && valueCount !== 0 ? [min, max] : undefined,
        frequencies: frequenciesByColumn.get(column),
      };
    }),
  };
}
