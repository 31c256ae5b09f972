// Parses the clauses of a query that need no column names. For `where`, see parse-where.ts.
import { z } from "zod";
import { Refusal } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import type { QueryArgs } from "./args.ts";
import { type Clause, createSyntaxError, isBlank, toList } from "./syntax.ts";

const MAX_OPERAND_COUNT = 9;
const MAX_ITEM_COUNTS = { unpivot: 1, join: 8, groupBy: 100, aggregate: 100, sort: 100, select: 2000 };

const PERIOD_UNITS = ["year", "quarter", "month", "week", "day", "hour"] as const;
const DATE_PARTS = ["weekday", "hourOfDay", "monthOfYear"] as const;
const ARITHMETIC_OPERATORS = ["add", "subtract", "multiply", "divide"] as const;
export type PeriodUnit = (typeof PERIOD_UNITS)[number];
export type DatePart = (typeof DATE_PARTS)[number];
export type ArithmeticOperator = (typeof ARITHMETIC_OPERATORS)[number];

const nameSchema = z.string().min(1);
// YAML reads the column name 2024 as a number.
const namesSchema = z.preprocess(toList, z.array(z.union([nameSchema, z.number().transform(String)])));
const createOperandsSchema = <Schema extends z.ZodType>(schema: Schema) =>
  z.array(schema).min(2).max(MAX_OPERAND_COUNT);
/** An option that a cleared filter leaves unset. */
const createClearableSchema = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (isBlank(value) || value === null ? undefined : value), schema.optional());

const unpivotSchema = z
  .strictObject({
    keep: namesSchema.default([]),
    columns: namesSchema.default([]),
    name: nameSchema.default("name"),
    value: nameSchema.default("value"),
  })
  .refine(({ keep, columns }) => keep.length + columns.length > 0);

const joinKeysSchema = z.union([
  nameSchema.transform((name): [string, string][] => [[name, name]]),
  z.record(nameSchema, nameSchema).transform((pairs) => Object.entries(pairs)),
]);
const joinSchema = z.strictObject({
  from: nameSchema,
  on: z
    .preprocess(toList, z.array(joinKeysSchema))
    .transform((pairs) => pairs.flat())
    .refine((pairs) => pairs.length > 0),
  type: z.enum(["left", "inner"]).default("left"),
});

const groupKeySchema = z.preprocess(
  (item) => (typeof item === "string" ? { column: item } : item),
  z
    .strictObject({
      column: nameSchema,
      by: createClearableSchema(z.enum([...PERIOD_UNITS, ...DATE_PARTS])),
      bin: createClearableSchema(z.coerce.number().positive()),
      as: nameSchema.optional(),
    })
    .refine(({ by, bin }) => !by || !bin),
);

const selectItemSchema = z.union([
  z.literal("*").transform(() => ({ type: "all" as const })),
  nameSchema.transform((column) => ({ type: "column" as const, column, as: column })),
  z
    .strictObject({ column: nameSchema, as: nameSchema.optional() })
    .transform(({ column, as = column }) => ({ type: "column" as const, column, as })),
  ...ARITHMETIC_OPERATORS.map((operator) =>
    z
      .strictObject({ [operator]: createOperandsSchema(z.union([nameSchema, z.number()])), as: nameSchema })
      .transform((item) => ({
        type: "arithmetic" as const,
        operator,
        operands: item[operator] as (string | number)[],
        as: item.as as string,
      })),
  ),
  z
    .strictObject({ share: nameSchema, per: namesSchema.default([]), as: nameSchema })
    .transform(({ share, ...item }) => ({ type: "share" as const, column: share, ...item })),
  z
    .strictObject({ runningTotal: nameSchema, per: namesSchema.default([]), as: nameSchema })
    .transform(({ runningTotal, ...item }) => ({
      type: "runningTotal" as const,
      column: runningTotal,
      ...item,
    })),
]);

export type Unpivot = z.output<typeof unpivotSchema>;
export type Join = z.output<typeof joinSchema>;
export type GroupKey = z.output<typeof groupKeySchema>;
export type SelectItem = z.output<typeof selectItemSchema>;

export interface Aggregate {
  as: string;
  /** As the query spells it, such as `sum` or `p95`. */
  method: string;
  /** Set for a percentile or the median, from 0 to 1. */
  quantile?: number;
  /** None counts rows. Several are multiplied. */
  columns: string[];
}

const aggregateOperandSchema = z.union([
  z.literal("*").transform((): string[] => []),
  nameSchema.transform((name) => [name]),
  z.strictObject({ multiply: createOperandsSchema(nameSchema) }).transform(({ multiply }) => multiply),
]);
const AGGREGATE_METHOD = /^(?:count|distinct|sum|mean|avg|median|min|max|p(?:100|\d\d?(?:\.\d{1,6})?))$/;

/** Splits `{"sum": "amount"}` or `"sum(amount)"` into its method and operand. */
function splitAggregateCall(call: unknown): unknown[] {
  if (typeof call === "string") return /^([\w.]+) ?\((.*)\)$/s.exec(call)?.slice(1) ?? [];
  return isRecord(call) && Object.keys(call).length === 1 ? Object.entries(call).flat() : [];
}

function parseAggregate([as, call]: [string, unknown]): Aggregate {
  const [spelling, operand] = splitAggregateCall(call);
  const method = String(spelling).toLowerCase();
  const { data: columns } = aggregateOperandSchema.safeParse(
    method === "count" && isBlank(operand) ? "*" : operand,
  );
  if (!as || !AGGREGATE_METHOD.test(method) || !columns || (columns.length === 0 && method !== "count"))
    throw createSyntaxError("aggregate", { [as]: call });
  const percent = method === "median" ? "50" : /^p(.+)/.exec(method)?.[1];
  return { as, method, columns, quantile: percent === undefined ? undefined : Number(`${percent}e-2`) };
}

function assertItemCount(clause: Exclude<Clause, "where">, items: readonly unknown[]): void {
  if (items.length <= MAX_ITEM_COUNTS[clause]) return;
  const message = `"${clause}" has more than ${MAX_ITEM_COUNTS[clause]} entries.`;
  throw new Refusal("TOO_LARGE", { path: clause, message });
}

function parseItems<Item>(clause: Exclude<Clause, "where">, value: unknown, schema: z.ZodType<Item>): Item[] {
  const items = toList(value);
  assertItemCount(clause, items);
  return items.map((item) => {
    const result = schema.safeParse(item);
    if (!result.success) throw createSyntaxError(clause, item);
    return result.data;
  });
}

export function parseQuery({ from, where, limit, aggregate, unpivot, ...args }: QueryArgs) {
  if (!isRecord(aggregate) && toList(aggregate).length > 0) throw createSyntaxError("aggregate", aggregate);
  if (Array.isArray(unpivot) && unpivot.length > 0) throw createSyntaxError("unpivot", unpivot);
  const aggregateEntries = isRecord(aggregate) ? Object.entries(aggregate) : [];
  assertItemCount("aggregate", aggregateEntries);
  return {
    from,
    unpivot: parseItems("unpivot", unpivot, unpivotSchema)[0],
    joins: parseItems("join", args.join, joinSchema),
    where,
    groupKeys: parseItems("groupBy", args.groupBy, groupKeySchema),
    aggregates: aggregateEntries.map(parseAggregate),
    sort: parseItems("sort", args.sort, nameSchema),
    limit,
    select: parseItems("select", args.select, selectItemSchema),
  };
}

export type ParsedQuery = ReturnType<typeof parseQuery>;
