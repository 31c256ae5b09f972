// Relations as compact text for the model: their rows, and their column statistics.
import { measureJsonLength } from "../common/json-length.ts";
import { pluralizeCount, quoteValue, toText, truncateText } from "../common/text.ts";
import type { ColumnStatistics, RelationProfile } from "../data/profile.ts";
import type { Column, Relation } from "../data/relation.ts";

const MAX_NAME_LENGTH = 100;
const MAX_NAME_LIST_LENGTH = 3000;
/** A column with more distinct values than its profile lists shows only this many. */
const PARTIAL_VALUE_COUNT = 5;

export interface RowTextLimits {
  rowCount: number;
  columnCount: number;
  /** The characters of one value. */
  valueLength: number;
  /** The characters of all rows. The first row is always included. */
  totalLength: number;
}

const formatCount = (count: number) => count.toLocaleString("en-US");

/** Quotes the name as SQL would need it. */
function formatColumn({ name, sqlType }: Column): string {
  const text = truncateText(name, MAX_NAME_LENGTH);
  return `${/^[a-z_]\w*$/i.test(text) ? text : JSON.stringify(text)} ${truncateText(sqlType, MAX_NAME_LENGTH)}`;
}

export function formatDimensions({ rowCount, columns }: Relation): string {
  return `${pluralizeCount(rowCount, "row")}, ${pluralizeCount(columns.length, "column")}`;
}

function formatOmittedColumns(columns: readonly Column[]): string[] {
  if (columns.length === 0) return [];
  const names = truncateText(columns.map(formatColumn).join(", "), MAX_NAME_LIST_LENGTH);
  return [`${pluralizeCount(columns.length, "more column")}: ${names}`];
}

/** Returns the leading `rows`, each as a JSON array. A value that was cut ends in an ellipsis. */
export function formatRowLines(rows: Relation["rows"], limits: RowTextLimits): string[] {
  const truncateValue = (value: unknown) =>
    measureJsonLength(value, limits.valueLength) > limits.valueLength
      ? truncateText(toText(value), limits.valueLength)
      : value;
  const lines: string[] = [];
  let remainingLength = limits.totalLength;
  for (const row of rows.slice(0, limits.rowCount)) {
    const line = JSON.stringify(row.slice(0, limits.columnCount).map(truncateValue));
    remainingLength -= line.length + 1;
    if (remainingLength < 0 && lines.length > 0) break;
    lines.push(truncateText(line, limits.totalLength));
  }
  return lines;
}

/** Returns the dimensions, the columns and the leading rows of `relation`, with a count of what is omitted. */
export function formatRelation(relation: Relation, limits: RowTextLimits): string {
  const { columns, rowCount } = relation;
  const rowLines = formatRowLines(relation.rows, limits);
  const omission = `Showing the first ${formatCount(rowLines.length)} of ${pluralizeCount(rowCount, "row")}. Aggregate or filter for the rest.`;
  return [
    `${formatDimensions(relation)}: ${columns.slice(0, limits.columnCount).map(formatColumn).join(", ")}`,
    ...rowLines,
    ...(rowLines.length < rowCount ? [omission] : []),
    ...formatOmittedColumns(columns.slice(limits.columnCount)),
  ].join("\n");
}

function formatFrequencies({ distinctCount, commonValues }: NonNullable<ColumnStatistics["frequencies"]>) {
  const isComplete = commonValues.length === distinctCount;
  if (!isComplete && commonValues[0]?.count === 1)
    return `${formatCount(distinctCount)} distinct, none repeated`;
  const values = (isComplete ? commonValues : commonValues.slice(0, PARTIAL_VALUE_COUNT)).map(
    ({ value, count }) => `${quoteValue(value)} (${formatCount(count)})`,
  );
  return `${formatCount(distinctCount)} distinct${isComplete ? "" : ", most common"}: ${values.join(", ")}`;
}

function formatStatistics(column: ColumnStatistics): string {
  const { range, frequencies, nullCount } = column;
  const facts = [
    range && `${toText(range[0])} to ${toText(range[1])}`,
    frequencies && formatFrequencies(frequencies),
    column.sqlType === "JSON" &&
      "in SQL, JSON only if nested; mixed scalars are numbers if most are, else VARCHAR",
    nullCount > 0 && pluralizeCount(nullCount, "null"),
  ];
  return [`- ${formatColumn(column)}`, ...facts.filter(Boolean)].join("; ");
}

/** Returns one line for each column, and says which rows the statistics cover if they do not cover all. */
export function formatProfile(relation: Relation, profile: RelationProfile): string[] {
  const formatCoverage = (subject: string, rowCount: number) =>
    rowCount < relation.rowCount
      ? [`${subject} cover only the first ${pluralizeCount(rowCount, "row")}.`]
      : [];
  return [
    ...profile.columns.map(formatStatistics),
    ...formatOmittedColumns(relation.columns.slice(profile.columns.length)),
    ...formatCoverage("Ranges and null counts", profile.rangeRowCount),
    ...formatCoverage("Distinct and common values", profile.frequencyRowCount),
  ];
}
