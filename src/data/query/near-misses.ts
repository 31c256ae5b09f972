// The model writes `where` without having seen the rows, and "new york" for "New York" matches none of them.
import type { Note } from "../../common/notes.ts";
import { findClosestMatch } from "../../common/suggestions.ts";
import { quoteValue } from "../../common/text.ts";
import type { QueryContext, Statistic } from "./context.ts";
import { hasIsoDates } from "./dates.ts";
import { resolveField, type Scope } from "./fields.ts";
import { type Condition, getLeafConditions } from "./parse-where.ts";

/** More distinct values than this are ids or free text, where a similar one is just another one. */
const MAX_CHOICE_COUNT = 2000;
const MAX_OPERAND_COUNT = 20;
const MAX_COLUMN_COUNT = 5;
const MAX_NOTES_PER_COLUMN = 5;

function createNotes(name: string, operands: readonly string[], values: readonly unknown[]): Note[] {
  const choices = values.filter((value): value is string => typeof value === "string" && value !== "");
  if (choices.length > MAX_CHOICE_COUNT) return [];
  const notes = operands.flatMap((operand): Note[] => {
    const match = !choices.includes(operand) && findClosestMatch(operand, choices);
    if (!match) return [];
    const modelText = `No row has ${quoteValue(operand)} in ${quoteValue(name)}. Did you mean ${quoteValue(match)}?`;
    return [{ code: "FILTER_VALUE_NOT_FOUND", severity: "info", modelText }];
  });
  return notes.slice(0, MAX_NOTES_PER_COLUMN);
}

/** Notes each text that its column never holds, though it holds a similar one. Returns the checks that need the engine. */
export async function checkNearMisses(
  context: QueryContext,
  scope: Scope,
  conditions: readonly Condition[],
): Promise<Statistic[]> {
  const statistics: Statistic<string[] | null>[] = [];
  let columnCount = 0;
  for (const leaf of conditions.flatMap(getLeafConditions)) {
    if (leaf.type !== "comparison" || leaf.operator !== "in") continue;
    const field = await resolveField(context, scope, leaf.column, "where");
    const { origin } = field;
    if (field.type !== "text" || !origin || hasIsoDates(field)) continue;
    const operands = leaf.operands
      .slice(0, MAX_OPERAND_COUNT)
      .filter(
        (operand): operand is string => typeof operand === "string" && !origin.sample.includes(operand),
      );
    if (operands.length === 0 || ++columnCount > MAX_COLUMN_COUNT) continue;
    if (origin.isSampleComplete) {
      for (const note of createNotes(leaf.column, operands, origin.sample)) context.call.note(note);
      continue;
    }
    // The limit counts null, empty text and one value too many.
    const valuesSql = `SELECT DISTINCT ${origin.sql}::VARCHAR AS text FROM ${origin.alias} LIMIT ${MAX_CHOICE_COUNT + 3}`;
    statistics.push({
      sql: `SELECT to_json(list(text ORDER BY text)) FROM (${valuesSql})`,
      createNotes: (values) => createNotes(leaf.column, operands, values ?? []),
    });
  }
  return statistics;
}
