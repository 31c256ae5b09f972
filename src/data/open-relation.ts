// Turns plans and plain rows into relations.
import { Refusal } from "../common/errors.ts";
import type { EngineSession, RequestOptions } from "./engine/client.ts";
import { createPlan, getRootNode, type Plan, type Query, type QueryInput } from "./plan.ts";
import { Relation } from "./relation.ts";

/** A relation of up to this many rows is complete: cells draw it without a further query. */
const MAX_COMPLETE_ROW_COUNT = 5000;
/** Covers a table's largest page, and a sample for the model. */
const SAMPLE_ROW_COUNT = 200;

export interface EngineCall extends RequestOptions {
  engine: EngineSession;
}

/** Runs `plan` as far as its columns, its row count and its first rows. */
export async function openRelation(call: EngineCall, plan: Plan, maxRowCount = MAX_COMPLETE_ROW_COUNT) {
  const input = { plan, maxRowCount, sampleRowCount: Math.min(SAMPLE_ROW_COUNT, maxRowCount) };
  const { notes, jsonText, ...head } = await call.engine.run("readPlan", input, call);
  return { relation: new Relation(plan, head), notes, jsonText };
}

/** Returns the plan of `rows`, which is a list of records or `{columns, rows}`. */
export function createRowsPlan(rows: unknown): Plan {
  return createPlan({ type: "text", format: "json", text: JSON.stringify(rows), options: {} });
}

/** Returns the plan of a query whose tables are `inputs`. */
export function createQueryPlan(
  query: Omit<Query, "type" | "inputs">,
  inputs: Record<string, { plan: Plan } & Omit<QueryInput, "nodeId">>,
): Plan {
  const entries = Object.entries(inputs);
  const references = entries.map(([alias, { plan, withHiddenColumns }]) => [
    alias,
    { nodeId: getRootNode(plan).id, withHiddenColumns },
  ]);
  return createPlan(
    { type: "query", ...query, inputs: Object.fromEntries(references) },
    entries.map(([, { plan }]) => plan),
  );
}

/** Returns `relation` with all of its rows. Throws, naming `subject`, if it has more than `maxRowCount`. */
export async function loadAllRows(
  call: EngineCall,
  relation: Relation,
  maxRowCount: number,
  subject: string,
): Promise<Relation> {
  if (relation.rowCount > maxRowCount) {
    const [rowCount, limit] = [relation.rowCount, maxRowCount].map((count) => count.toLocaleString("en-US"));
    throw new Refusal("TOO_LARGE", {
      message: `${subject} takes at most ${limit} rows, and got ${rowCount}. Filter or aggregate them, or select fewer columns, in a step first.`,
    });
  }
  if (relation.isComplete) return relation;
  const { relation: loaded } = await openRelation(call, relation.plan, maxRowCount);
  return new Relation(relation.plan, {
    columns: relation.columns,
    rowCount: loaded.rowCount,
    rows: loaded.rows,
  });
}
