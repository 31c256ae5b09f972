// `PIVOT t ON x` without an IN list is several statements to DuckDB, so it has no parse tree. It is rewritten as a
// query for the values of `x`, and a PIVOT that lists them. Both are checked like any caller's SQL.
import { quoteLiteral } from "../plan.ts";
import { type Edit, type Span, type Token, tokenizeSql } from "./sql-text.ts";

export const MAX_PIVOT_VALUE_COUNT = 500;
const MAX_PIVOT_COUNT = 8;

/** An expression of an ON clause that has no IN list. */
export interface DynamicPivot {
  /** The complete CTEs before the PIVOT, which its source may read. It may be empty. */
  withClause: Span;
  source: Span;
  expression: Span;
}

interface NestedToken extends Token {
  keyword: string;
  /** The number of enclosing brackets. A bracket does not enclose itself. */
  depth: number;
}

const CLAUSE_END = /^(USING|GROUP|ORDER|LIMIT|OFFSET|UNION|EXCEPT|INTERSECT|;)$/;

function getNestedTokens(sql: string): NestedToken[] {
  let depth = 0;
  return tokenizeSql(sql).map((token) => {
    if (")]}".includes(token.text)) depth--;
    const nested = { ...token, keyword: token.text.toUpperCase(), depth };
    if ("([{".includes(token.text)) depth++;
    return nested;
  });
}

/** Returns the end of the last complete CTE among `tokens`, which start the statement, or 0. */
function findWithClauseEnd(tokens: readonly NestedToken[]): number {
  const outer = tokens.filter(({ depth }) => depth === 0);
  const isCteEnd = ({ text }: Token, index: number) =>
    text === ")" && /^(AS|MATERIALIZED)$/.test(outer[index - 2]?.keyword ?? "");
  return outer[0]?.keyword === "WITH" ? (outer.findLast(isCteEnd)?.end ?? 0) : 0;
}

function findPivotExpressions(tokens: readonly NestedToken[], pivot: NestedToken): DynamicPivot[] {
  const before = tokens.filter(({ start }) => start < pivot.start);
  const withClause = { start: 0, end: findWithClauseEnd(before) };
  // The query for the values would lack a nested WITH clause.
  if (before.some(({ keyword, depth, start }) => keyword === "WITH" && depth > 0 && start >= withClause.end))
    return [];

  const clause: NestedToken[] = [];
  for (const token of tokens.slice(before.length + 1)) {
    if (token.depth < pivot.depth || (token.depth === pivot.depth && CLAUSE_END.test(token.keyword))) break;
    if (token.depth === pivot.depth) clause.push(token);
  }
  const onIndex = clause.findIndex(({ keyword }) => keyword === "ON");
  const on = clause[onIndex];
  if (!on || clause.some(({ keyword }) => keyword === "JOIN")) return [];

  const expressions: NestedToken[][] = [[]];
  for (const token of clause.slice(onIndex + 1)) {
    if (token.text === ",") expressions.push([]);
    else expressions.at(-1)?.push(token);
  }
  return expressions.flatMap((expression) => {
    const [first, last] = [expression[0], expression.at(-1)];
    // An IN within a CASE expression is not the pivot's list.
    const hasList =
      expression.findLast(({ keyword }) => keyword === "IN" || keyword === "END")?.keyword === "IN";
    if (!first || !last || hasList) return [];
    const source = { start: pivot.end, end: on.start };
    return { withClause, source, expression: { start: first.start, end: last.end } };
  });
}

/** Returns the pivots of `sql` whose values must be queried. Each follows those that it may read. */
export function findDynamicPivots(sql: string): DynamicPivot[] {
  if (!/pivot/i.test(sql)) return [];
  const tokens = getNestedTokens(sql);
  return tokens
    .filter(({ keyword }) => keyword === "PIVOT" || keyword === "PIVOT_WIDER")
    .slice(0, MAX_PIVOT_COUNT)
    .flatMap((pivot) => findPivotExpressions(tokens, pivot))
    .sort((a, b) => a.expression.start - b.expression.start)
    .slice(0, MAX_PIVOT_COUNT);
}

/** Returns the edits that give `pivot` an IN list of `values`. */
export function createListEdits(
  { expression: { start, end } }: DynamicPivot,
  values: readonly string[],
): Edit[] {
  return [
    { start, end: start, text: "(" },
    { start: end, end, text: `) IN (${values.map(quoteLiteral).join(", ") || "NULL"})` },
  ];
}

/** Returns the edits that turn `sql` into the query for the values of `pivot`. `listEdits` complete earlier pivots. */
export function createValueQueryEdits(
  sql: string,
  { withClause, source, expression }: DynamicPivot,
  listEdits: readonly Edit[],
): Edit[] {
  const isRetained = (edit: Edit) =>
    [withClause, source].some(({ start, end }) => start < edit.start && edit.end < end);
  const selectValues = `) AS v) SELECT v::VARCHAR WHERE v IS NOT NULL ORDER BY v LIMIT ${MAX_PIVOT_VALUE_COUNT + 1}`;
  return [
    ...listEdits.filter(isRetained),
    { start: withClause.end, end: source.start, text: " FROM (FROM " },
    { start: source.end, end: expression.start, text: " SELECT DISTINCT (" },
    { start: expression.end, end: sql.length, text: selectValues },
  ];
}
