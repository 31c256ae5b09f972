// Unites the tables of a glob's files by column name.
import { type Note, sortNotes } from "../../common/notes.ts";
import { pluralizeCount, quoteValue, quoteValues } from "../../common/text.ts";
import { isMissing } from "../../values/missing.ts";
import type { OperationContext } from "../engine/process/context.ts";
import { getColumns } from "../engine/process/convert-result.ts";
import { isInstant, toIsoTextSql } from "../instants.ts";
import { getWrittenColumnName, quoteIdentifier, ROW_INDEX_COLUMN } from "../plan.ts";
import type { Column } from "../relation.ts";
import type { LoadedTable } from "./tabular/load-rows.ts";

export interface FileTable extends LoadedTable {
  fileName: string;
}

/** The column of one file. It is absent if the file lacks it. */
type ColumnPart = (Column & { isEmpty: boolean }) | undefined;

/** Returns the type to which the parts of a column are cast, or `undefined` if DuckDB's union widens them. */
function findCommonType(parts: readonly Column[]): string | undefined {
  const sqlTypes = new Set(parts.map(({ sqlType }) => sqlType));
  if (sqlTypes.size <= 1) return [...sqlTypes][0] ?? "VARCHAR";
  if (sqlTypes.has("JSON")) return "JSON";
  const types = new Set(parts.map(({ type }) => type));
  if (types.size === 1 && !sqlTypes.has("VARCHAR") && parts.some(isInstant))
    return parts.find(isInstant)?.sqlType;
  return types.size === 1 && !types.has("text") ? undefined : "VARCHAR";
}

/** Returns a part's value as JSON, with a timestamp in ISO 8601 as `convertRows` prints it. */
function selectJson(column: Column): string {
  const value = quoteIdentifier(column.name);
  return `to_json(${column.type === "date" ? toIsoTextSql(value, column) : value})`;
}

function uniteColumn(parts: readonly ColumnPart[], tables: readonly FileTable[]) {
  const name = parts.find(Boolean)?.name ?? "";
  const typedParts = parts.filter((part) => part !== undefined).filter(({ isEmpty }) => !isEmpty);
  const sqlType = findCommonType(typedParts);
  const hasZonelessParts = isInstant({ sqlType: sqlType ?? "" }) && !typedParts.every(isInstant);
  const hasWrittenValues = hasZonelessParts || parts.some((part) => part?.hasWrittenValues);
  function selectValue(part: ColumnPart): string {
    if (!part || part.isEmpty) return sqlType ? `NULL::${sqlType}` : "NULL";
    if (!sqlType || sqlType === part.sqlType) return quoteIdentifier(part.name);
    if (hasZonelessParts) return `timezone('UTC', ${quoteIdentifier(part.name)}::TIMESTAMP)`;
    return sqlType === "JSON" ? selectJson(part) : `(${selectJson(part)} ->> '$')`;
  }
  function selectWrittenValue(part: ColumnPart): string {
    if (part?.hasWrittenValues) return quoteIdentifier(getWrittenColumnName(part.name));
    return part && !part.isEmpty ? `coalesce(${selectJson(part)}, 'null'::JSON)` : "'null'::JSON";
  }
  const listFileNames = (predicate: (part: ColumnPart) => boolean) =>
    tables.filter((_, index) => predicate(parts[index])).map(({ fileName }) => fileName);
  const notes: Note[] = [];
  const lackingNames = listFileNames((part) => !part);
  if (lackingNames.length > 0) {
    notes.push({
      code: "COLUMN_NOT_IN_ALL_FILES",
      severity: "warning",
      columns: [name],
      modelText: `Column ${quoteValue(name)} is null for the rows of ${quoteValues(lackingNames)}, which lack it.`,
      readerText: `${quoteValue(name)} is missing from ${lackingNames.length} of the source's ${tables.length} files.`,
    });
  }
  const types = [...new Set(typedParts.map(({ type }) => type))];
  if (types.length > 1 && sqlType === "VARCHAR") {
    const examples = types.map(
      (type) => `${type} in ${quoteValue(listFileNames((part) => part?.type === type && !part.isEmpty)[0])}`,
    );
    notes.push({
      code: "COLUMN_TYPES_DIFFER",
      severity: "warning",
      columns: [name],
      modelText: `Column ${quoteValue(name)} became text, because its type is ${examples.join(" and ")}.`,
      readerText: `${quoteValue(name)} has different types in the source's files, and was read as text.`,
    });
  }
  const unitTexts = tables.flatMap((table) =>
    table.notes
      .filter(({ code, columns }) => code === "COLUMN_UNIT" && columns?.[0] === name)
      .map(({ modelText }) => modelText),
  );
  if (new Set(unitTexts).size > 1) {
    const text = `${quoteValue(name)} has different units in the source's files, so its numbers are not comparable.`;
    notes.push({
      code: "MIXED_UNITS",
      severity: "warning",
      columns: [name],
      modelText: text,
      readerText: text,
    });
  }
  const outputs = [{ name, expressions: parts.map(selectValue) }];
  if (hasWrittenValues)
    outputs.push({ name: getWrittenColumnName(name), expressions: parts.map(selectWrittenValue) });
  return { outputs, notes };
}

/** Gives one note for each code and column, from the first file that has it. */
function mergeFileNotes(tables: readonly FileTable[]): Note[] {
  const notes = tables.flatMap(({ fileName, notes }) => notes.map((note) => ({ fileName, note })));
  return [...Map.groupBy(notes, ({ note }) => `${note.code} ${note.columns}`).values()].flatMap((group) =>
    group.slice(0, 1).map(({ fileName, note }) => {
      const otherCount = new Set(group.map((item) => item.fileName)).size - 1;
      const others = otherCount > 0 ? ` The like applies to ${pluralizeCount(otherCount, "more file")}.` : "";
      return {
        ...note,
        modelText: `In ${quoteValue(fileName)}: ${note.modelText}${others}`,
        readerText: note.readerText && note.readerText + others,
      };
    }),
  );
}

/** A column with this many distinct values is treated as text without reading the remaining values. */
const MAX_MARKER_COUNT = 256;

/** Sets `isEmpty` on text `parts` that hold only missing-value markers, if the other parts have a non-text type. */
async function markMissingParts(
  context: OperationContext,
  parts: readonly ColumnPart[],
  tables: readonly FileTable[],
): Promise<void> {
  if (!parts.some((part) => part && !part.isEmpty && part.type !== "text")) return;
  const missingParts = [];
  for (const [index, { sql }] of tables.entries()) {
    const part = parts[index];
    if (part?.sqlType !== "VARCHAR" || part.isEmpty) continue;
    const result = await context.runSql(
      `SELECT DISTINCT ${quoteIdentifier(part.name)} FROM (${sql}) LIMIT ${MAX_MARKER_COUNT}`,
    );
    const values = (await result.getRows()).flat();
    if (values.length === MAX_MARKER_COUNT || !values.every(isMissing)) return;
    missingParts.push(part);
  }
  for (const part of missingParts) part.isEmpty = true;
}

/** Returns a SELECT of the rows of all `tables`, in order. Names that differ only in case are one column. */
export async function uniteTables(
  context: OperationContext,
  tables: readonly FileTable[],
): Promise<LoadedTable> {
  const partsByName = new Map<string, ColumnPart[]>();
  for (const [index, { sql, emptyColumnNames }] of tables.entries()) {
    using header = await context.runSql(`${sql} LIMIT 0`);
    for (const column of getColumns(header)) {
      const parts = partsByName.getOrInsertComputed(column.name.toLowerCase(), () =>
        tables.map(() => undefined),
      );
      parts[index] = { ...column, isEmpty: emptyColumnNames.includes(column.name) };
    }
  }
  for (const parts of partsByName.values()) await markMissingParts(context, parts, tables);
  const columns = [...partsByName.values()].map((parts) => uniteColumn(parts, tables));
  const outputs = columns.flatMap((column) => column.outputs);
  const rowIndexName = quoteIdentifier(ROW_INDEX_COLUMN);
  let rowCount = 0;
  const selects = tables.map((table, index) => {
    const values = outputs.map(
      ({ name, expressions }) => `${expressions[index]} AS ${quoteIdentifier(name)}`,
    );
    values.push(`${rowIndexName} + ${rowCount} AS ${rowIndexName}`);
    rowCount += table.rowCount;
    return `SELECT ${values.join(", ")} FROM (${table.sql})`;
  });
  return {
    sql: `FROM (${selects.join(" UNION ALL ")})`,
    columnNames: [...outputs.map(({ name }) => name), ROW_INDEX_COLUMN],
    emptyColumnNames: [],
    rowCount,
    sizeBytes: tables.reduce((total, { sizeBytes }) => total + sizeBytes, 0),
    notes: sortNotes([...columns.flatMap(({ notes }) => notes), ...mergeFileNotes(tables)]),
  };
}
