import { Refusal } from "../../common/errors.ts";
import { quoteValue } from "../../common/text.ts";

/** The form to show for each clause of a query, in the manifest and in errors. */
const FORMS = {
  where:
    '{"region": "North", "status": ["open", "late"], "amount": {"gte": 100}} with the operators eq, ne, gt, gte, lt, lte, between, in, notIn, contains, startsWith, endsWith and isNull; "or": [{…}, {…}], "not": {…} and "search": "words" (in any column)',
  unpivot:
    '{"keep": ["country"], "name": "year", "value": "sales"}, which turns the other columns, or those listed in "columns", into rows',
  join: '{"from": "customers", "on": {"customer_id": "id"}, "type": "left" or "inner"}',
  groupBy:
    '["region", {"column": "date", "by": "month", "as": "month"}], by year, quarter, month, week, day, hour, weekday, hourOfDay or monthOfYear; {"column": "age", "bin": 10}',
  aggregate:
    '{"total": {"sum": "amount"}, "orders": {"count": "*"}} with count, distinct, sum, mean, median, min, max and percentiles such as p95; {"sum": {"multiply": ["price", "quantity"]}}',
  select:
    '["region", {"column": "amount", "as": "revenue"}, {"divide": ["profit", "amount"], "as": "margin"}] with add, subtract, multiply and divide, of columns or numbers; {"share" or "runningTotal": "amount", "per"?: ["region"], "as": "name"}; "*" for all columns',
  sort: '["-total", "region"], where - means descending',
};

export type Clause = keyof typeof FORMS;

export const QUERY_SYNTAX = [
  'Filters, joins, groups and sorts the rows of a key. Args: "from": the key; then, all optional and applied in this order,',
  `unpivot: ${FORMS.unpivot}.`,
  `join: ${FORMS.join}.`,
  `where: ${FORMS.where}. A {"$key": name} that is cleared or empty filters nothing, and "2024-03" matches that month's dates.`,
  `groupBy: ${FORMS.groupBy}.`,
  `aggregate: ${FORMS.aggregate}.`,
  `sort: ${FORMS.sort}.`,
  "limit: a number.",
  `select: ${FORMS.select}.`,
  "To filter groups, query the result in a further step.",
].join(" ");

export const describeForm = (clause: Clause) => `Write it like ${FORMS[clause]}.`;

export function createSyntaxError(clause: Clause, value: unknown, hint = ""): Refusal {
  const message = `"${clause}" cannot take ${quoteValue(value)}.${hint} ${describeForm(clause)}`;
  return new Refusal("INVALID_QUERY", { path: clause, message });
}

/** A cleared filter arrives as `undefined` or as empty text. */
export function isBlank(value: unknown): boolean {
  return value === undefined || value === "";
}

/** One item stands for a list of one. Blanks and null are left out. */
export function toList(value: unknown): unknown[] {
  return [value].flat().filter((item) => item !== null && !isBlank(item));
}
