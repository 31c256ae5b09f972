// Rewrites the aliases that `data:query` accepted in format 1 to the documented syntax. Each `migrate…` function
// returns its input if that is documented already, invalid, or not expressible in the documented syntax.
import { isRecord, type JsonObject } from "../../common/json.ts";
import { toText } from "../../common/text.ts";

/** The column names that the dashboard itself declares. A file's or a tool's columns are unknown here. */
type ColumnNames = ReadonlySet<string>;
type AliasTable = Record<string, string>;

const COLUMN_ALIASES = "column field col";
const AS_ALIASES = "as alias name";
const OPERATORS = {
  eq: "eq = == === is equals",
  in: "in oneof",
  ne: "ne neq != !== <> not isnot notequals",
  notIn: "nin notin",
  gt: "gt > after greaterthan",
  gte: "gte ge >= min from since",
  lt: "lt < before lessthan",
  lte: "lte le <= max to until",
  between: "between",
  contains: "contains includes search",
  startsWith: "startswith",
  endsWith: "endswith",
  isNull: "isnull null missing empty isempty",
  notNull: "notnull isnotnull exists",
};
const KEYWORDS = { and: "and all", or: "or any", not: "not", search: "search" };
/** Coarsest first. */
const UNITS = {
  year: "year yearly",
  quarter: "quarter quarterly",
  month: "month monthly",
  week: "week weekly",
  day: "day dayly daily",
  hour: "hour hourly",
};
const METHODS = {
  count: "count",
  distinct: "distinct countdistinct distinctcount nunique",
  sum: "sum",
  mean: "mean avg average",
  median: "median",
  min: "min",
  max: "max",
};
const ARITHMETIC_OPERATORS = { add: "add", subtract: "subtract", multiply: "multiply", divide: "divide" };
const DIRECTIONS = { asc: "asc ascending 1", desc: "desc descending -1" };

const isReference = (value: unknown): boolean => isRecord(value) && Object.hasOwn(value, "$key");
const isLiteralObject = (value: unknown): value is JsonObject => isRecord(value) && !isReference(value);
const isName = (value: unknown) => typeof value === "string" || isReference(value);
const toList = (value: unknown): unknown[] => [value].flat().filter((item) => (item ?? "") !== "");
const unwrapSingleton = (items: unknown[]) => (items.length === 1 ? items[0] : items);

function findCanonicalName(table: AliasTable, alias: string): string | undefined {
  return Object.entries(table).find(([, aliases]) => aliases.split(" ").includes(alias))?.[0];
}

/** Looks up `word` in `table`, ignoring case, a leading `$`, underscores and spaces. */
function resolveAlias(table: AliasTable, word: unknown): string | undefined {
  if (typeof word !== "string") return undefined;
  return findCanonicalName(table, word.toLowerCase().replace(/^\$|[_ ]/g, ""));
}

/** Returns `value` with canonical field names, or `undefined` unless `table` lists each of its fields. */
function renameFields(value: unknown, table: AliasTable): JsonObject | undefined {
  if (!isRecord(value)) return undefined;
  const entries = Object.entries(value).map(([key, field]) => [findCanonicalName(table, key), field]);
  return entries.every(([name]) => name) ? Object.fromEntries(entries) : undefined;
}

/** Maps a clause that is an item or a list of items. One item can become several. */
function mapItems(clause: unknown, migrateItem: (item: unknown) => unknown): unknown {
  return Array.isArray(clause) ? clause.flatMap(migrateItem) : migrateItem(clause);
}

function migrateUnpivot(unpivot: unknown): unknown {
  if (!isRecord(unpivot)) return toList(unpivot).length > 0 ? { columns: unpivot } : null;
  const aliases = { keep: "keep id ids", columns: "columns on", name: "name key", value: "value" };
  return renameFields(unpivot, aliases) ?? unpivot;
}

function migrateJoin(join: unknown): unknown {
  const fields = renameFields(join, {
    from: "from with table key",
    on: "on using",
    left: "left leftOn leftKey localField",
    right: "right rightOn rightKey foreignField",
    type: "type how kind",
  });
  if (!fields) return join;
  const { left, right, ...otherFields } = fields;
  if (!fields.on && (typeof left !== "string" || !isName(right))) return join;
  const on = mapItems(fields.on ?? { left, right }, (pair) =>
    isRecord(pair) && typeof pair.left === "string" && "right" in pair ? { [pair.left]: pair.right } : pair,
  );
  return { ...otherFields, on };
}

function migrateOperator(spelling: string): string {
  const operator = resolveAlias(OPERATORS, spelling) ?? spelling;
  return spelling === `$${operator}` || /^(?:!?=|[<>]=?)$/.test(spelling) ? spelling : operator;
}

/** Returns the condition that `createCondition` builds for the documented equivalent of `spelling`. */
function migrateComparison(spelling: string, createCondition: (operator: string) => JsonObject): JsonObject {
  if (resolveAlias(OPERATORS, spelling) === "notNull") return { not: createCondition("isNull") };
  return createCondition(migrateOperator(spelling));
}

/** Returns `undefined` unless `where` is like `{"field": "amount", "operator": ">", "value": 100}`. */
function migrateLongComparison(where: JsonObject): JsonObject | undefined {
  const fields = renameFields(where, { column: COLUMN_ALIASES, op: "op operator", value: "value values" });
  if (!fields || !isName(fields.column) || isLiteralObject(fields.value)) return undefined;
  const { column, op, value = true } = fields;
  if (isReference(op)) return "value" in fields ? fields : undefined;
  if (!op) return "value" in fields && !isReference(column) ? { column, op: "eq", value } : undefined;
  if (!resolveAlias(OPERATORS, op)) return undefined;
  return migrateComparison(String(op), (operator) => ({ column, op: operator, value }));
}

/** Returns the keyword that `key` stands for, or `undefined` if it names a column, as in `{"All": {"gt": 5}}`. */
function resolveKeyword(key: string, value: unknown, columnNames: ColumnNames): string | undefined {
  const keyword = columnNames.has(key) || key === "Search" ? undefined : resolveAlias(KEYWORDS, key);
  if (keyword === "search") return isLiteralObject(value) ? undefined : keyword;
  if (!toList(value).flat(Number.POSITIVE_INFINITY).every(isRecord)) return undefined;
  if (key === keyword || key.startsWith("$") || !isRecord(value)) return keyword;
  const isOperator = (name: string) => resolveAlias(OPERATORS, name) && !resolveAlias(KEYWORDS, name);
  return isReference(value) || Object.keys(value).every(isOperator) ? undefined : keyword;
}

function migrateWhereEntry(key: string, value: unknown, columnNames: ColumnNames): unknown[] {
  switch (resolveKeyword(key, value, columnNames)) {
    case "and":
      return migrateConditions(value, columnNames);
    case "not":
      return [{ not: migrateWhere(value, columnNames) }];
    case "search":
      return [{ search: value }];
    case "or": {
      if (isReference(value)) return [{ or: value }];
      const branches = isRecord(value)
        ? Object.entries(value).map(([name, operand]) => ({ [name]: operand }))
        : toList(value);
      return [{ or: branches.map((branch) => migrateWhere(branch, columnNames)) }];
    }
    default: {
      if (!isLiteralObject(value)) return [{ [key]: value }];
      if (Object.keys(value).every((name) => name === migrateOperator(name) && !name.endsWith("notNull")))
        return [{ [key]: value }];
      return Object.entries(value).map(([spelling, operand]) =>
        migrateComparison(spelling, (operator) => ({ [key]: { [operator]: operand } })),
      );
    }
  }
}

/** Returns a flat list of conditions that must all hold. */
function migrateConditions(where: unknown, columnNames: ColumnNames): unknown[] {
  if (Array.isArray(where)) return where.flatMap((item) => migrateConditions(item, columnNames));
  if (!isLiteralObject(where)) return [where];
  const comparison = !Object.keys(where).every((key) => columnNames.has(key)) && migrateLongComparison(where);
  if (comparison) return [comparison];
  const conditions = Object.entries(where).flatMap(([key, value]) =>
    migrateWhereEntry(key, value, columnNames),
  );
  const entries = conditions.flatMap((condition) =>
    isLiteralObject(condition) ? Object.entries(condition) : [],
  );
  const isMergeable =
    conditions.every((condition) => isLiteralObject(condition) && Object.keys(condition).length === 1) &&
    new Set(entries.map(([key]) => key)).size === entries.length;
  return isMergeable ? [Object.fromEntries(entries)] : conditions;
}

function migrateWhere(where: unknown, columnNames: ColumnNames): unknown {
  const conditions = migrateConditions(where, columnNames);
  return Array.isArray(where) ? conditions : unwrapSingleton(conditions);
}

/**
 * Parses a unit and a column in either order. If both are units, the column is a known one. Otherwise `by` is the
 * function in a call such as `hour(day)`, then an adverb such as `daily`, then the coarser unit.
 */
function parseBucket(
  first: unknown,
  second: unknown,
  columnNames: ColumnNames,
  isCall = false,
): JsonObject | undefined {
  if (isReference(second)) return { column: first, by: second };
  const buckets = [
    { column: second, by: resolveAlias(UNITS, first) },
    { column: first, by: resolveAlias(UNITS, second) },
  ].filter(({ column, by }) => by && typeof column === "string");
  const coarsestFirst = Object.keys(UNITS).flatMap((unit) => buckets.filter(({ by }) => by === unit));
  return (
    buckets.find(({ column }) => columnNames.has(String(column))) ??
    (isCall ? buckets : coarsestFirst).find(({ column }) => !/ly$/i.test(String(column))) ??
    buckets[0]
  );
}

function parseGroupKey(item: unknown, columnNames: ColumnNames): JsonObject | undefined {
  if (typeof item === "string") {
    const [, first, second] = /^([^(:]+)[(:](.+?)\)?$/.exec(item) ?? [];
    // "Rent (monthly)" is a column name, and "month (date)" a call.
    const isColumn = columnNames.has(item) || (first?.endsWith(" ") && !resolveAlias(UNITS, first));
    return isColumn ? undefined : parseBucket(first, second, columnNames, item.endsWith(")"));
  }
  if (!isLiteralObject(item)) return undefined;
  const unitAliases = "by bucket unit interval granularity period timeUnit";
  const fields = renameFields(item, { column: COLUMN_ALIASES, by: unitAliases, as: AS_ALIASES });
  if (fields && isName(fields.column)) {
    const { by, as, column } = fields;
    return addAlias(toList(by).length > 0 ? { column, by: resolveAlias(UNITS, by) ?? by } : { column }, as);
  }
  const { as, ...otherFields } = item;
  const [entry, ...otherEntries] = Object.entries(otherFields);
  if (!entry || otherEntries.length > 0) return undefined;
  const [name, value] = entry;
  const isNested = isLiteralObject(value);
  const groupKey = isNested ? parseGroupKey(value, columnNames) : parseBucket(name, value, columnNames);
  return groupKey && addAlias(groupKey, isNested ? name : as);
}

function addAlias(item: JsonObject, as: unknown): JsonObject {
  return as === undefined || as === null ? item : { ...item, as: isReference(as) ? as : toText(as) };
}

/** Splits `{"sum": "amount"}`, `"sum(amount)"`, `"sum"` or `{"op": "sum", …}`, which is stored under `name`. */
function splitAggregateCall(call: unknown, name?: string): JsonObject {
  if (typeof call === "string") {
    const [, word = call, operand = call === "count" ? "*" : name] = /^(\w+) ?\((.*)\)$/.exec(call) ?? [];
    if (resolveAlias(METHODS, word)) return { word, operand };
  }
  if (isName(call) || (name === "count" && call === true)) return { word: name, operand: call };
  if (!isRecord(call)) return {};
  const { as, ...otherFields } = call;
  const [entry, ...otherEntries] = Object.entries(otherFields);
  return (
    renameFields(call, { word: "op fn func function type agg", operand: COLUMN_ALIASES, as: AS_ALIASES }) ??
    (entry && otherEntries.length === 0 ? { word: entry[0], operand: entry[1], as } : {})
  );
}

/** Returns the result's name and the documented call. A call in a list has no `name`. */
function migrateAggregateCall(call: unknown, name?: string): [string, unknown] | undefined {
  const { word, operand, as } = splitAggregateCall(call, name);
  const method = resolveAlias(METHODS, word);
  if (!method || Array.isArray(operand)) return undefined;
  const product = renameFields(operand, { multiply: "multiply product" });
  const hasColumn = isRecord(operand) ? Object.keys(operand).length > 0 : isName(operand) && operand !== "";
  const migratedOperand = hasColumn ? (product ?? operand) : "*";
  if (migratedOperand === "*" && method !== "count") return undefined;
  const columns = migratedOperand === "*" ? [] : toList(product?.multiply ?? operand);
  if (name === undefined && (as ? [as] : columns).some(isReference)) return undefined;
  const spelling = word === "avg" ? word : method;
  return [
    name ?? toText(as ?? [method, ...columns].join("_")),
    call === `${spelling}(${migratedOperand})` ? call : { [spelling]: migratedOperand },
  ];
}

function migrateAggregates(aggregate: unknown): unknown {
  if (isLiteralObject(aggregate)) {
    const entries = Object.entries(aggregate);
    return Object.fromEntries(
      entries.map(([name, call]) => migrateAggregateCall(call, name) ?? [name, call]),
    );
  }
  const calls = toList(aggregate);
  const entries = new Map(calls.map((call) => migrateAggregateCall(call)).filter((entry) => !!entry));
  return calls.length > 0 && entries.size === calls.length ? Object.fromEntries(entries) : aggregate;
}

function formatSortKey(column: unknown, direction: unknown): unknown {
  const resolved = resolveAlias(DIRECTIONS, toText(direction ?? "asc"));
  if (isReference(column)) return resolved === "asc" ? column : undefined;
  return resolved && `${resolved === "desc" ? "-" : ""}${toText(column)}`;
}

function migrateSortItem(item: unknown, columnNames: ColumnNames): unknown {
  if (typeof item === "string") {
    // "Item Desc" is a column name.
    if (columnNames.has(item) || item.startsWith("-") || item.endsWith(" Desc")) return item;
    const [, column = item, direction] = /^(.+)[ :](asc|desc)$/i.exec(item) ?? [];
    return formatSortKey(column, direction);
  }
  if (!isLiteralObject(item)) return item;
  const fields = renameFields(item, {
    column: `${COLUMN_ALIASES} by key`,
    direction: "direction dir order",
    desc: "desc descending",
  });
  if (isReference(fields?.desc)) return item;
  const sortKeys =
    fields && "column" in fields && !resolveAlias(DIRECTIONS, fields.column)
      ? toList(fields.column).map((column) =>
          formatSortKey(column, fields.desc === true ? "desc" : fields.direction),
        )
      : Object.entries(item).map(([column, direction]) => formatSortKey(column, direction));
  return sortKeys.includes(undefined) ? item : unwrapSingleton(sortKeys);
}

/** `source` is a column name, or a formula such as `{"divide": ["profit", "amount"]}`. */
function createSelectItem(source: unknown, as: unknown): JsonObject | undefined {
  if (isName(source)) return addAlias({ column: source }, as);
  const [[word, operands] = [], otherEntry] = isRecord(source) ? Object.entries(source) : [];
  const operator = resolveAlias(ARITHMETIC_OPERATORS, word);
  return operator && !otherEntry && isName(as) ? { [operator]: operands, as } : undefined;
}

function migrateSelectItem(item: unknown): unknown {
  if (!isLiteralObject(item)) return item;
  const fields = renameFields(item, { column: COLUMN_ALIASES, as: AS_ALIASES });
  if (fields?.column) return createSelectItem(fields.column, fields.as) ?? item;
  const { as, ...formula } = item;
  if (Object.values(formula).some((operands) => Array.isArray(operands) || (as && isReference(operands))))
    return createSelectItem(formula, as) ?? item;
  const items = Object.entries(item).map(([alias, source]) => createSelectItem(source, alias));
  return items.includes(undefined) ? item : unwrapSingleton(items);
}

/** Returns the column names of inline rows: records, `{columns, rows}`, or an object that holds a list of records. */
function listInlineColumns(value: unknown): string[] {
  if (isRecord(value) && Array.isArray(value.columns) && Array.isArray(value.rows))
    return value.columns.map(toText);
  const rows = isRecord(value) ? Object.values(value).find(Array.isArray) : value;
  const names = new Set<string>();
  for (const row of toList(rows).filter(isRecord)) for (const name of Object.keys(row)) names.add(name);
  return [...names];
}

function migrateQuery(args: JsonObject, getColumnNames: (key: unknown) => Iterable<string>) {
  const query = { ...args };
  function migrateClause(clause: string, migrate: (value: unknown) => unknown): void {
    if (clause in query) query[clause] = migrate(query[clause]);
  }
  migrateClause("unpivot", migrateUnpivot);
  migrateClause("join", (join) => mapItems(join, migrateJoin));
  const sources = [query, ...toList(query.join)].filter(isRecord);
  const columnNames = new Set(sources.flatMap(({ from }) => [...getColumnNames(from)]));
  migrateClause("where", (where) => migrateWhere(where, columnNames));
  migrateClause("groupBy", (groupBy) =>
    mapItems(groupBy, (item) => parseGroupKey(item, columnNames) ?? item),
  );
  migrateClause("aggregate", migrateAggregates);
  migrateClause("select", (select) => mapItems(select, migrateSelectItem));
  for (const name of isRecord(query.aggregate) ? Object.keys(query.aggregate) : []) columnNames.add(name);
  for (const { as } of [query.groupBy, query.select].flat().filter(isRecord)) columnNames.add(toText(as));
  migrateClause("sort", (sort) => mapItems(sort, (item) => migrateSortItem(item, columnNames)));
  return { query, columnNames };
}

/** Returns a dashboard's `params` with every `data:query` step in the documented syntax. `params` is not mutated. */
export function migrateQuerySyntax<Params extends { keys?: unknown; steps?: unknown }>(
  params: Params,
): Params {
  if (!Array.isArray(params.steps)) return params;
  const keys = new Map<unknown, unknown>(isRecord(params.keys) ? Object.entries(params.keys) : []);
  const columnNamesByStep = new Map<unknown, ColumnNames>();
  const getColumnNames = (key: unknown) => columnNamesByStep.get(key) ?? listInlineColumns(keys.get(key));
  const steps = params.steps.map((step: unknown) => {
    if (!isRecord(step) || step.step !== "data:query" || !isLiteralObject(step.args)) return step;
    const { query, columnNames } = migrateQuery(step.args, getColumnNames);
    columnNamesByStep.set(step.id, columnNames);
    return { ...step, args: query };
  });
  return { ...params, steps };
}
