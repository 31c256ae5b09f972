// Small queries for the distinct values of a relation's columns.
import { createQueryPlan, type EngineCall, openRelation } from "./open-relation.ts";
import { getWrittenColumnName, quoteIdentifier } from "./plan.ts";
import type { Column, Relation } from "./relation.ts";

/** Returns the rows of `sql`, in which `source` is `relation`. */
export async function queryRelation(call: EngineCall, { plan, columns }: Relation, sql: string) {
  const timeZone = plan.findLast((node) => node.type === "query")?.timeZone;
  const withHiddenColumns = columns.some(({ hasWrittenValues }) => hasWrittenValues);
  const queryPlan = createQueryPlan(
    { sql, parameters: {}, timeZone },
    { source: { plan, withHiddenColumns } },
  );
  return (await openRelation(call, queryPlan)).relation.rows;
}

/** Returns the distinct values of `column`. An incomplete relation gives at most `limit` of them, in no order. */
export async function listDistinctValues(
  call: EngineCall,
  relation: Relation,
  column: Column,
  limit: number,
): Promise<unknown[]> {
  const index = relation.columns.indexOf(column);
  if (relation.isComplete) return [...new Set(relation.rows.map((row) => row[index] ?? null))];
  const name = quoteIdentifier(column.hasWrittenValues ? getWrittenColumnName(column.name) : column.name);
  const rows = await queryRelation(
    call,
    relation,
    `SELECT DISTINCT ${name} AS value FROM source LIMIT ${limit}`,
  );
  return rows.map(([value]) => value);
}
