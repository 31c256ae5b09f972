// Runs a caller's checked SQL over the keys of a step.
import { randomUUID } from "node:crypto";
import type { Note } from "../../common/notes.ts";
import { truncateText } from "../../common/text.ts";
import { createQueryPlan, openRelation } from "../open-relation.ts";
import { quoteIdentifier } from "../plan.ts";
import { type Column, Relation } from "../relation.ts";
import type { StepCall } from "../step.ts";
import { toRelation } from "../to-relation.ts";
import { type BoundValue, bindParameters, isFractionText, toBoundValue } from "./bind-parameters.ts";
import type { CheckedSql } from "./check-sql.ts";
import { projectMixedColumns } from "./mixed-columns.ts";
import type { ParameterUse } from "./parameter-uses.ts";
import { createSqlError, foldIdentifier, formatIdentifier, unpackSqlError, withEdits } from "./sql-text.ts";

/** Together they stay within the length of a step's error. */
const MAX_MESSAGE_LENGTH = 700;
const MAX_SCHEMA_LENGTH = 3000;

/** Returns the key that a table or parameter `name` means. As elsewhere in SQL, its case need not match. */
export function resolveKeyName(name: string, keyNames: Iterable<string>): string {
  const matches = [...keyNames].filter((keyName) => foldIdentifier(keyName) === foldIdentifier(name));
  return matches.length === 1 ? (matches[0] ?? name) : name;
}

function describeTables(tables: ReadonlyMap<string, Relation>): string {
  const lines = [...tables].map(([name, { columns }]) => {
    const definitions = columns.map((column) => `${formatIdentifier(column.name)} ${column.sqlType}`);
    return truncateText(
      `${formatIdentifier(name)}(${definitions.join(", ")})`,
      MAX_SCHEMA_LENGTH / tables.size,
    );
  });
  return lines.length > 0 ? `Tables:\n${lines.join("\n")}` : "";
}

function markNonAdditive(
  columns: readonly Column[],
  { outputs }: CheckedSql,
  inputColumns: Column[],
): Column[] {
  const inheritedNames = inputColumns
    .filter((column) => column.isNonAdditive)
    .map(({ name }) => foldIdentifier(name));
  return columns.map((column, index) => {
    const name = foldIdentifier(column.name);
    const { source } = outputs.find((output) => output.index === index) ??
      outputs.find((output) => output.name === name) ?? { source: [name] };
    const isNonAdditive = source === true || source.some((input) => inheritedNames.includes(input));
    return isNonAdditive && column.type === "number" ? { ...column, isNonAdditive } : column;
  });
}

/** An aggregate without GROUP BY gives one row of nulls and zeros for no input. */
const isEmptyResult = ({ rowCount, rows }: Relation) =>
  rowCount === 0 || (rowCount === 1 && rows.flat().every((value) => value === null || value === 0));

/** Warns of each cleared parameter that the query uses without testing it for NULL. */
function createClearedNotes({ sql, uses }: CheckedSql, values: ReadonlyMap<string, BoundValue>): Note[] {
  return [...Map.groupBy(uses, ({ name }) => name)].flatMap(([name, ownUses]) => {
    const use = ownUses.find(({ membership }) => !membership?.isNegated || membership.isEquality);
    if (!use || values.get(name) !== null || ownUses.some(({ isNullTest }) => isNullTest)) return [];
    const parameter = `$${formatIdentifier(name)}`;
    const { column, membership } = use;
    const condition = column && membership ? sql.slice(column.start, membership.span.end) : "…";
    return {
      code: "CLEARED_PARAMETER",
      severity: "warning",
      modelText: `${parameter} is cleared, so it is NULL, and no row passes a comparison with it. To keep all rows then, write (${parameter} IS NULL OR ${condition}).`,
    };
  });
}

async function openTables(call: StepCall, tableNames: readonly string[]): Promise<Map<string, Relation>> {
  const keyNames = new Set(tableNames.map((name) => resolveKeyName(name, call.keys.keys())));
  for (const [first, second] of Map.groupBy(keyNames, foldIdentifier).values()) {
    if (second !== undefined)
      throw createSqlError(`The keys "${first}" and "${second}" are one table name in SQL. Rename one.`);
  }
  const openTable = async (name: string) =>
    [name, await projectMixedColumns(call, await toRelation(call, call.keys.get(name), name))] as const;
  return new Map(await Promise.all([...keyNames].map(openTable)));
}

export async function runCheckedSql(checked: CheckedSql, call: StepCall): Promise<Relation> {
  const tables = await openTables(call, checked.tableNames);
  const inputColumns = [...tables.values()].flatMap(({ columns }) => columns);
  const getValue = (name: string) =>
    toBoundValue(name, call.keys.get(resolveKeyName(name, call.keys.keys())));
  const values = new Map(checked.uses.map(({ name }) => [name, getValue(name)]));
  const isJsonColumn = (name: string) =>
    inputColumns.some(
      (column) => column.sqlType === "JSON" && foldIdentifier(column.name) === foldIdentifier(name),
    );
  const nonce = checked.isVolatile ? randomUUID() : undefined;
  const inputs = Object.fromEntries([...tables].map(([name, { plan }]) => [name, { plan }]));

  /** DuckDB's binder rejects an ordering of a number and any other type, which reveals the operand's type. */
  async function isComparedWithNumber(use: ParameterUse): Promise<boolean> {
    const { membership, comparison } = use;
    if (!membership && !comparison?.isOrdering) {
      const name = comparison?.columnName;
      const matches = inputColumns.filter(
        (column) => name && foldIdentifier(column.name) === foldIdentifier(name),
      );
      return matches.length > 0 && matches.every(({ type }) => type === "number");
    }
    const uses = checked.uses.filter((other) => other !== use);
    const { edits, parameters } = bindParameters({ ...checked, uses, values, isJsonColumn });
    const probeEdit = membership ? { ...membership.span, text: " >= 0.5 " } : { ...use.span, text: " 0.5 " };
    const probeEdits = [...edits, probeEdit].sort((a, b) => a.start - b.start);
    return withEdits(checked.sql, probeEdits, (sql) =>
      openRelation(
        call,
        createQueryPlan({ sql: `FROM (\n${sql}\n) LIMIT 0`, parameters, timeZone: call.timeZone }, inputs),
      ),
    ).then(
      () => true,
      (error) => {
        if (/(Binder|Conversion) Error/.test(unpackSqlError(error).message)) return false;
        throw error;
      },
    );
  }

  const numericUses = new Set<ParameterUse>();
  for (const use of checked.uses) {
    const hasFractionText = [values.get(use.name)].flat().some(isFractionText);
    if (hasFractionText && (await isComparedWithNumber(use))) numericUses.add(use);
  }
  const bound = bindParameters({ ...checked, values, numericUses, isJsonColumn });

  async function openQuery(sql: string): Promise<Relation> {
    const query = { sql, parameters: bound.parameters, timeZone: call.timeZone, nonce };
    try {
      return (await openRelation(call, createQueryPlan(query, inputs))).relation;
    } catch (error) {
      const { message, sqlIndex } = unpackSqlError(error);
      throw createSqlError(
        truncateText(bound.restoreNames(message), MAX_MESSAGE_LENGTH),
        sqlIndex,
        describeTables(tables),
      );
    }
  }

  const relation = await withEdits(checked.sql, bound.edits, async (sql) => {
    const result = await openQuery(sql);
    // DuckDB names a column without an alias after its expression, which may contain placeholders.
    const names = result.columns.map(({ name }) => bound.restoreNames(name));
    if (result.columns.every(({ name }, index) => name === names[index])) return result;
    return openQuery(`FROM (\n${sql}\n) AS result(${names.map(quoteIdentifier).join(", ")})`);
  });
  if (isEmptyResult(relation)) for (const note of createClearedNotes(checked, values)) call.note(note);
  const { plan, columns, rowCount, rows } = relation;
  return new Relation(plan, { columns: markNonAdditive(columns, checked, inputColumns), rowCount, rows });
}
