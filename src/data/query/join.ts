import type { Note } from "../../common/notes.ts";
import { pluralizeCount } from "../../common/text.ts";
import type { QueryContext, Statistic } from "./context.ts";
import {
  assertValidNames,
  type Field,
  findField,
  resolveField,
  type Scope,
  toNullableSql,
  toTextSql,
  toWrittenTextSql,
} from "./fields.ts";
import { isFloat } from "./numbers.ts";
import type { Join } from "./parse-query.ts";

/** Keys match by their text, so 7 matches "7". Values of one type are compared directly, which is faster. */
function compileKeyPair(left: Field, right: Field): string[] {
  const areExactNumbers = [left, right].every((field) => field.type === "number" && !isFloat(field));
  if (areExactNumbers || (left.sqlType === right.sqlType && left.sqlType !== "JSON"))
    return [left, right].map(toNullableSql);
  const toKeyText = left.type === right.type ? toTextSql : toWrittenTextSql;
  return [left, right].map((field) => `nullif(${toKeyText(field)}, '')`);
}

function createJoinNotes({ from, type }: Join, unmatchedCount: number, hasRepeats: boolean): Note[] {
  const rows = pluralizeCount(unmatchedCount, "row");
  const unmatchedNote: Note = {
    code: "JOIN_ROWS_UNMATCHED",
    severity: "warning",
    modelText: `"${from}" has no match for ${rows}.`,
    readerText: `${type === "inner" ? "Left out" : "Some details are blank for"} ${rows} with no match in the related data.`,
  };
  const repeatedNote: Note = {
    code: "JOIN_ROWS_REPEATED",
    severity: "info",
    modelText: `Some rows match several rows of "${from}", and appear once for each.`,
    readerText: "Some rows have several matches in the related data, and count once for each.",
  };
  return [...(unmatchedCount > 0 ? [unmatchedNote] : []), ...(hasRepeats ? [repeatedNote] : [])];
}

/** The statistic counts only the rows of `left` in which `filterSql` holds. */
export async function compileJoin(
  context: QueryContext,
  { left, right, filterSql }: { left: Scope; right: Scope; filterSql: string },
  join: Join,
): Promise<{ scope: Scope; statistic: Statistic }> {
  const pairs = await Array.fromAsync(join.on, async ([leftName, rightName]) =>
    compileKeyPair(
      await resolveField(context, left, leftName, "join"),
      await resolveField(context, right, rightName, "join"),
    ),
  );
  const sharedKeys = join.on.flatMap(([leftName, rightName]) =>
    leftName === rightName ? findField(right, rightName) : [],
  );
  const leftNames = new Set(left.fields.map(({ name }) => name));
  const addedFields = right.fields
    .filter((field) => !sharedKeys.includes(field))
    .map((field) => ({
      ...field,
      name: leftNames.has(field.name) ? `${join.from}.${field.name}` : field.name,
      // A row without a match has null, and not an absent field.
      writtenSql:
        field.writtenSql &&
        `(CASE WHEN ${right.orderTerms[0]} IS NULL THEN 'null'::JSON ELSE ${field.writtenSql} END)`,
    }));
  const fields = [...left.fields, ...addedFields];
  assertValidNames(fields, "join");

  const countKeys = (side: 0 | 1, fromSql: string) =>
    `(SELECT ${pairs.map((pair, index) => `${pair[side]} AS k${index}`)}, count(*) AS row_count FROM ${fromSql} GROUP BY ${pairs.map((_, index) => index + 1)})`;
  const statistic: Statistic<[number | null, number | null]> = {
    sql: `SELECT json_array(sum(l.row_count) FILTER (r.row_count IS NULL)::BIGINT, max(r.row_count))
      FROM ${countKeys(0, `${left.fromSql} WHERE ${filterSql}`)} l
      LEFT JOIN ${countKeys(1, right.fromSql)} r USING (${pairs.map((_, index) => `k${index}`)})`,
    createNotes: ([unmatchedCount, maxMatchCount]) =>
      createJoinNotes(join, unmatchedCount ?? 0, (maxMatchCount ?? 0) > 1),
  };
  const scope = {
    fields,
    fromSql: `${left.fromSql} ${join.type} JOIN ${right.fromSql} ON ${pairs.map((pair) => pair.join(" = ")).join(" AND ")}`,
    orderTerms: [...left.orderTerms, ...right.orderTerms],
    acceptsAnyName: left.acceptsAnyName || right.acceptsAnyName,
  };
  return { scope, statistic };
}
