// Compiles `select` and `sort`, which depend on each other: `sort` may name a selected column, and a running total
// follows the sorted rows.
import { Refusal } from "../../common/errors.ts";
import { quoteValue } from "../../common/text.ts";
import type { QueryContext } from "./context.ts";
import {
  assertValidNames,
  type Field,
  findField,
  resolveField,
  type Scope,
  toNullableSql,
} from "./fields.ts";
import { bindNumber, compileArithmetic, compileSum, requireNumber } from "./numbers.ts";
import type { ParsedQuery, SelectItem } from "./parse-query.ts";
import { compileOrderTerms } from "./sort.ts";

type ItemOf<Type> = Extract<SelectItem, { type: Type }>;

async function compileFormula(
  context: QueryContext,
  scope: Scope,
  { operator, operands, as }: ItemOf<"arithmetic">,
): Promise<Field> {
  const fields: Field[] = [];
  const numbers = await Array.fromAsync(operands, async (operand) => {
    if (typeof operand === "number") return bindNumber(context, operand);
    const field = await resolveField(context, scope, operand, "select");
    fields.push(field);
    return requireNumber(context, scope, field, { clause: "select", verb: operator });
  });
  // A ratio times 100 is still a ratio, whereas a mean times a count is a total.
  const inheritsNonAdditive = fields[operator === "multiply" ? "every" : "some"](
    (field) => field.isNonAdditive,
  );
  // Division by a constant only changes the unit, as from cents to dollars.
  const isRatio = operator === "divide" && operands.slice(1).some((operand) => typeof operand === "string");
  return {
    ...compileArithmetic(operator, numbers),
    name: as,
    type: "number",
    isNonAdditive: isRatio || inheritsNonAdditive,
  };
}

async function compileWindow(
  context: QueryContext,
  scope: Scope,
  { type, column, per, as }: ItemOf<"share" | "runningTotal">,
): Promise<Field> {
  const field = await resolveField(context, scope, column, "select");
  const number = await requireNumber(context, scope, field, { clause: "select", verb: "total" });
  const partitions = await Array.fromAsync(per, (name) => resolveField(context, scope, name, "select"));
  const partitionSql = per.length > 0 ? `PARTITION BY ${partitions.map(toNullableSql)}` : "";
  const expression =
    type === "share"
      ? compileArithmetic("divide", [number, compileSum(number, `OVER (${partitionSql})`)])
      : compileSum(number, `OVER (${partitionSql} ORDER BY ${scope.orderTerms} ROWS UNBOUNDED PRECEDING)`);
  return {
    ...expression,
    name: as,
    type: "number",
    isNonAdditive: type === "runningTotal" || per.length > 0,
  };
}

async function compileItem(context: QueryContext, scope: Scope, item: SelectItem): Promise<Field[]> {
  if (item.type === "all") return scope.fields;
  if (item.type === "column")
    return [{ ...(await resolveField(context, scope, item.column, "select")), name: item.as }];
  return [
    await (item.type === "arithmetic"
      ? compileFormula(context, scope, item)
      : compileWindow(context, scope, item)),
  ];
}

/** Returns `scope` with the result's fields and order. */
export async function compileSelection(
  context: QueryContext,
  scope: Scope,
  { select, sort }: ParsedQuery,
): Promise<Scope> {
  const items: SelectItem[] = select.length > 0 ? select : [{ type: "all" }];
  const sortableFields = await Array.fromAsync(items, (item) =>
    item.type === "runningTotal" ? undefined : compileItem(context, scope, item),
  );
  const selected = { fields: sortableFields.flatMap((fields) => fields ?? []) };
  assertValidNames(selected.fields, "select");
  const sortTerms = await Array.fromAsync(sort, async (text) => {
    const isName = [...selected.fields, ...scope.fields].some(({ name }) => name === text);
    const isDescending = !isName && text.startsWith("-");
    const name = isDescending ? text.slice(1) : text;
    if (items.some((item) => item.type === "runningTotal" && item.as === name) && !findField(scope, name)) {
      const message = `"sort" cannot name the running total ${quoteValue(name)}, which follows the sorted rows. Sort in a further step.`;
      throw new Refusal("INVALID_QUERY", { path: "sort", message });
    }
    const field = findField(selected, name) ?? (await resolveField(context, scope, name, "sort"));
    return compileOrderTerms(context, field, isDescending);
  });
  const sorted = { ...scope, orderTerms: [...sortTerms.flat(), ...scope.orderTerms] };
  // A window cannot be ordered by another window.
  const windowScope = sorted.orderTerms.some((term) => term.includes(" OVER (")) ? undefined : sorted;
  const fields = await Array.fromAsync(items, (item, index) => {
    if (sortableFields[index]) return sortableFields[index];
    if (windowScope) return compileItem(context, windowScope, item);
    const message =
      'A running total cannot follow a "sort" by a share. Sort by the column of that share instead.';
    throw new Refusal("INVALID_QUERY", { path: "sort", message });
  });
  assertValidNames(fields.flat(), "select");
  return { ...sorted, fields: fields.flat() };
}
