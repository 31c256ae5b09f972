// Classifies each `$name` of a parse tree by its context, which decides how a list is bound there.
import { type GetSpan, getArguments, getFunctionName, type TreeNode } from "./parse-tree.ts";
import { createSqlError, type Span, type Token, tokenizeSql } from "./sql-text.ts";

/** `column IN $name` or an equivalent, which is rewritten as `column IN (…)`. */
export interface MembershipTest {
  /** From the operator to the end of its right operand. */
  span: Span;
  isNegated: boolean;
  /** The operator is `=` or `<>`, which is rewritten only for a list. */
  isEquality: boolean;
}

export interface ParameterUse {
  name: string;
  /** Includes the subscript, if `itemIndex` is set. */
  span: Span;
  /** `item`: one of several items of an IN list. `list`: an argument that must be a list. */
  role: "value" | "item" | "list";
  /** The zero-based index of `$name[n]`. */
  itemIndex?: number;
  membership?: MembershipTest;
  /** The column that it is tested against. */
  column?: Span & { name: string };
  isNullTest: boolean;
  /** Set if it is an operand of a comparison. `columnName` is that of the other operand, if that is a column. */
  comparison?: { isOrdering: boolean; columnName?: string };
}

const LIST_FUNCTION = /^(unnest|(list|array)_(contains|has|position|indexof|length))$/;
const LIST_PAIR_FUNCTION = /^(list|array)_(has_any|has_all|intersect)$/;
/** The tokens before the parameter, in upper case and each followed by a space. */
const MEMBERSHIP_PREFIX = /(?<=^| )(NOT IN|IN|==? (?:ANY|SOME)|(?:<>|!=) ALL|==?|<>|!=) (\( )?$/;
const MAX_PREFIX_TOKEN_COUNT = 3;

/** Returns the left operand, if the parameter is the whole right operand of a membership or equality test. */
function findTestedOperand([parameter, parent, , subquery]: TreeNode[]): TreeNode | undefined {
  if (!parent) return undefined;
  const [first, second] = getArguments(parent);
  if (parent.type === "COMPARE_IN" || parent.type === "COMPARE_NOT_IN")
    return parent.children?.[0] === parameter ? undefined : parent.children?.[0];
  if (parent.type === "COMPARE_EQUAL" || parent.type === "COMPARE_NOTEQUAL")
    return parent.right === parameter ? parent.left : undefined;
  if (getFunctionName(parent) === "contains") return first === parameter ? second : undefined;
  return getFunctionName(parent) === "unnest" && subquery?.class === "SUBQUERY" ? subquery.child : undefined;
}

function findMembershipTest(tokens: readonly Token[], span: Span): MembershipTest | undefined {
  const index = tokens.findIndex(({ start }) => start === span.start);
  const before = tokens.slice(Math.max(0, index - MAX_PREFIX_TOKEN_COUNT), index);
  const prefix = before.map(({ text }) => `${text.toUpperCase()} `).join("");
  const [match, operator = "", parenthesis] = MEMBERSHIP_PREFIX.exec(prefix) ?? [];
  const first = match && before.at(-match.trim().split(" ").length);
  const next = tokens.find(({ start }) => start >= span.end);
  if (!first || (parenthesis && next?.text !== ")")) return undefined;
  return {
    span: { start: first.start, end: parenthesis && next ? next.end : span.end },
    isNegated: /^(NOT|<>|!=)/.test(operator),
    isEquality: !/[A-Z]/.test(operator),
  };
}

function findComparison([operand, parent]: TreeNode[]): ParameterUse["comparison"] {
  if (!parent?.type?.startsWith("COMPARE_")) return undefined;
  const other = [parent.left, parent.right, parent.children?.[0]].find((node) => node && node !== operand);
  return { isOrdering: /THAN|BETWEEN/.test(parent.type), columnName: other?.column_names?.at(-1) };
}

function getRole([parameter, parent]: TreeNode[], operand: TreeNode | undefined): ParameterUse["role"] {
  if (operand && parent?.type?.endsWith("_IN")) return "item";
  const name = getFunctionName(parent);
  const isFirstArgument = parent !== undefined && getArguments(parent)[0] === parameter;
  return LIST_PAIR_FUNCTION.test(name) || (isFirstArgument && LIST_FUNCTION.test(name)) ? "list" : "value";
}

export function getParameterUses(paths: TreeNode[][], sql: string, getSpan: GetSpan): ParameterUse[] {
  const tokens = tokenizeSql(sql);

  function classifyUse(path: TreeNode[]): ParameterUse {
    const [parameter = {}, parent = {}, grandparent] = path;
    const span = getSpan(parameter);
    const name = parameter.identifier ?? "";
    if (!span || !/^\$\D/.test(sql.slice(span.start, span.end)))
      throw createSqlError("A parameter must be named after a key, as in $region.", span?.start);
    const [target, subscript] = parent.type === "ARRAY_EXTRACT" ? (parent.children ?? []) : [];
    const position = subscript?.literal?.kind === "INTEGER" ? Number(subscript.literal.text) : 0;
    const end = getSpan(parent)?.end ?? 0;
    if (target === parameter && position > 0 && /^\s*\[\s*\d+\s*\]$/.test(sql.slice(span.end, end))) {
      const isNullTest = Boolean(grandparent?.type?.endsWith("_NULL"));
      return {
        name,
        span: { ...span, end },
        role: "value",
        itemIndex: position - 1,
        isNullTest,
        comparison: findComparison(path.slice(1)),
      };
    }
    const operand = findTestedOperand(path);
    const columnName = operand?.column_names?.at(-1);
    const columnSpan = operand && getSpan(operand);
    return {
      name,
      span,
      role: getRole(path, operand),
      comparison: findComparison(path),
      membership: operand && findMembershipTest(tokens, span),
      column: columnName !== undefined && columnSpan ? { ...columnSpan, name: columnName } : undefined,
      isNullTest: Boolean(parent.type?.endsWith("_NULL")) || parent.type === "OPERATOR_COALESCE",
    };
  }

  // The parser copies some expressions, such as the operand of a simple CASE and a named window.
  const usesByStart = new Map(paths.map(classifyUse).map((use) => [use.span.start, use]));
  return [...usesByStart.values()].sort((a, b) => a.span.start - b.span.start);
}
