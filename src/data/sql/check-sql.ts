// The engine operation that parses a caller's SQL and checks it. It binds and runs nothing.
import type { OperationContext } from "../engine/process/context.ts";
import { checkTree, PIVOT_MESSAGE, SELECT_ONLY_MESSAGE } from "./check-tree.ts";
import { getOutputTraits, type OutputTraits } from "./non-additive.ts";
import { getParameterUses, type ParameterUse } from "./parameter-uses.ts";
import { createOffsetConverter, createSpanGetter, type ParseResult } from "./parse-tree.ts";
import { createSqlError, normalizeSql, tokenizeSql } from "./sql-text.ts";

const MAX_PARAMETER_COUNT = 500;

export interface CheckedSql {
  /** The caller's text without its final semicolon. Each index is unchanged. */
  sql: string;
  tableNames: string[];
  uses: ParameterUse[];
  outputs: OutputTraits[];
  isVolatile: boolean;
}

async function parseSql(context: OperationContext, sql: string): Promise<ParseResult> {
  using result = await context.runSql(
    "SELECT json_serialize_sql($sql::VARCHAR, skip_null := true, skip_empty := true, skip_default := true)",
    { parameters: { sql } },
  );
  return JSON.parse(String((await result.getRows())[0]?.[0]));
}

function createParseError(
  { error_type, error_message, position }: ParseResult & { error: true },
  sql: string,
) {
  if (error_type === "parser") {
    const index = position === undefined ? undefined : createOffsetConverter(sql)(Number(position));
    const hint = /"[:.-]"/.test(error_message)
      ? ' Quote a name that is not one word: "my:key", $"my:key".'
      : "";
    return createSqlError(`Parser Error: ${error_message}.${hint}`, index);
  }
  const pivot = tokenizeSql(sql).find(({ text }) => /^pivot(_wider)?$/i.test(text));
  return createSqlError(pivot ? PIVOT_MESSAGE : SELECT_ONLY_MESSAGE, pivot?.start);
}

export async function checkSql(context: OperationContext, input: { sql: string }): Promise<CheckedSql> {
  const sql = normalizeSql(input.sql);
  if (sql.includes("\0")) throw createSqlError("sql contains the character U+0000.");
  const parsed = await parseSql(context, sql);
  if (parsed.error) throw createParseError(parsed, sql);
  const [statement, ...otherStatements] = parsed.statements ?? [];
  if (!statement || otherStatements.length > 0) throw createSqlError(SELECT_ONLY_MESSAGE);
  const getSpan = createSpanGetter(sql);
  const { tableNames, parameterPaths, isVolatile } = checkTree(statement.node, getSpan);
  // The text runs as a subquery, so no comment or string of it may extend into the statement around it.
  if ((await parseSql(context, `FROM (\n${sql}\n)`)).error)
    throw createSqlError("sql must be valid as a subquery. Close its last comment or string.");
  if (parameterPaths.length > MAX_PARAMETER_COUNT)
    throw createSqlError(`sql uses parameters more than ${MAX_PARAMETER_COUNT} times.`);
  const uses = getParameterUses(parameterPaths, sql, getSpan);
  return { sql, tableNames, uses, outputs: getOutputTraits(statement.node), isVolatile };
}
