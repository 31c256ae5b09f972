import { z } from "zod";
import type { EngineSession } from "../engine/client.ts";
import { type BuiltInStep, getFailureText, type StepCall } from "../step.ts";
import { createListEdits, createValueQueryEdits, findDynamicPivots, MAX_PIVOT_VALUE_COUNT } from "./pivot.ts";
import { resolveKeyName, runCheckedSql } from "./run-sql.ts";
import { createSqlError, type Edit, throwWithPosition, withEdits } from "./sql-text.ts";

const MAX_SQL_LENGTH = 50_000;

const FAILURE_TEXTS = {
  TIMEOUT: "The calculation took too long.",
  TOO_LARGE: "There is too much data for this calculation.",
  LIMIT_EXCEEDED: "There is too much data for this calculation.",
  ENGINE_STOPPED: "The calculation was interrupted. Try again.",
};

const DESCRIPTION =
  'One DuckDB SELECT. Its tables are keys that hold rows, such as earlier steps\' ids. $name binds a key, and is NULL when cleared: WHERE ($region IS NULL OR region IN $region). IN takes a list or one value, and $range[1] is a list\'s first item. Quote other names: "a:b", $"a b".';

const sqlSchema = z.string().max(MAX_SQL_LENGTH);

/** Returns the names of the tables and parameters of `sql`. */
async function listDependencies(sql: string, engine: EngineSession): Promise<string[]> {
  const edits = findDynamicPivots(sql).flatMap((pivot) => createListEdits(pivot, []));
  const { tableNames, uses } = await withEdits(sql, edits, (text) => engine.run("checkSql", { sql: text }));
  return [...tableNames, ...uses.map(({ name }) => name)];
}

async function runSql(sql: string, call: StepCall) {
  const runEdited = (edits: readonly Edit[]) =>
    withEdits(sql, edits, async (text) =>
      runCheckedSql(await call.engine.run("checkSql", { sql: text }, call), call),
    );
  const listEdits: Edit[] = [];
  for (const pivot of findDynamicPivots(sql)) {
    const { rows } = await runEdited(createValueQueryEdits(sql, pivot, listEdits));
    if (rows.length > MAX_PIVOT_VALUE_COUNT) {
      const message = `PIVOT makes a column of each value, and this has more than ${MAX_PIVOT_VALUE_COUNT}. Filter the rows, or list the values with IN (…).`;
      throw createSqlError(message, pivot.expression.start);
    }
    listEdits.push(...createListEdits(pivot, rows.map(String)));
  }
  return runEdited(listEdits);
}

/** `getEngine` returns the caller's session. The step's dependencies come from the engine's parser. */
export function createSqlStep(getEngine: () => EngineSession): BuiltInStep<{ sql: string }> {
  return {
    id: "data:sql",
    description: DESCRIPTION,
    args: z.strictObject({ sql: sqlSchema }),
    needsExecute: false,
    describeFailure: (error) => getFailureText(error, FAILURE_TEXTS, "The figures could not be calculated."),
    async reads(args, keyNames = []) {
      // A reader can set a key, so a key's value must never become SQL.
      if (typeof args.sql === "object")
        throw createSqlError("sql must be literal text. Write $name in it to bind a key.");
      const { data: sql } = sqlSchema.safeParse(args.sql);
      if (sql === undefined) return [];
      const names = await listDependencies(sql, getEngine()).catch((error) => throwWithPosition(error, sql));
      return names.map((name) => resolveKeyName(name, keyNames));
    },
    run: ({ sql }, call) => runSql(sql, call).catch((error) => throwWithPosition(error, sql)),
  };
}
