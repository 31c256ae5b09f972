// Between the values of keys and relations.
import { Refusal } from "../common/errors.ts";
import { quoteValue, quoteValues } from "../common/text.ts";
import { isGrid } from "../widgets/rows.ts";
import { findArrayFields, type Keys, unwrapRows } from "./keys.ts";
import { createRowsPlan, type EngineCall, loadAllRows, openRelation } from "./open-relation.ts";
import { Relation } from "./relation.ts";

/** The most rows of a relation that become plain rows for a `$key` reference, or for a kind that draws them all. */
export const MAX_PLAIN_ROW_COUNT = 100_000;
/** Records are built on the main thread, so a wide relation gets fewer rows. */
const MAX_PLAIN_VALUE_COUNT = 500_000;

/** Returns the relation of the key `keyName`: `value` is a relation, records, a grid or an object with one list. */
export async function toRelation(
  call: EngineCall & { keys?: Keys },
  value: unknown,
  keyName: string,
): Promise<Relation> {
  const rows = unwrapRows(value);
  if (rows instanceof Relation) return rows;
  if (Array.isArray(rows) || isGrid(rows)) return (await openRelation(call, createRowsPlan(rows))).relation;
  const lists = findArrayFields(rows);
  let problem = `holds ${quoteValue(rows)}, not a list of rows`;
  if (rows === undefined)
    problem = `does not exist. The keys are ${quoteValues([...(call.keys?.keys() ?? [])])}`;
  if (lists.length > 1) {
    problem = `holds several lists: ${quoteValues(lists.map(([field]) => field))}. Pick one in the step that gives it, with "path" in mcp:call or "at" in file:read`;
  }
  throw new Refusal("INVALID_QUERY", { path: "from", message: `The key ${quoteValue(keyName)} ${problem}.` });
}

const completeRelations = new WeakMap<Relation, Relation>();

/** Loads all rows of `value` once, if it is a relation. Throws, naming `subject`, above `rowLimit` rows or the default limits. */
export async function completeValue<Value>(
  call: EngineCall,
  value: Value,
  subject: string,
  rowLimit?: number,
): Promise<Value | Relation> {
  if (!(value instanceof Relation)) return value;
  const maxRowCount =
    rowLimit ?? Math.min(MAX_PLAIN_ROW_COUNT, Math.floor(MAX_PLAIN_VALUE_COUNT / value.columns.length));
  const cached = value.rowCount <= maxRowCount ? completeRelations.get(value) : undefined;
  const complete = cached ?? (await loadAllRows(call, value, maxRowCount, subject));
  completeRelations.set(value, complete);
  return complete;
}
