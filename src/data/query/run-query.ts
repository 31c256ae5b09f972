// Compiles a query to one statement, and runs it beside the statistics that its notes need.
import { getErrorMessage } from "../../common/errors.ts";
import type { Note } from "../../common/notes.ts";
import { quoteValue } from "../../common/text.ts";
import { openRelation } from "../open-relation.ts";
import { Relation } from "../relation.ts";
import type { StepCall } from "../step.ts";
import { toRelation } from "../to-relation.ts";
import type { QueryArgs } from "./args.ts";
import { createQueryContext, type QueryContext, type Statistic } from "./context.ts";
import {
  createTableScope,
  type Field,
  findField,
  ROW_INDEX_SQL,
  type Scope,
  toSelectList,
} from "./fields.ts";
import { compileGroups, type PeriodKey } from "./groups.ts";
import { compileJoin } from "./join.ts";
import { checkNearMisses } from "./near-misses.ts";
import { createOverflowError } from "./numbers.ts";
import { type ParsedQuery, parseQuery } from "./parse-query.ts";
import { getLeafConditions, parseWhere } from "./parse-where.ts";
import { createCoverageStatistic } from "./partial-periods.ts";
import { compileSelection } from "./select.ts";
import { compileUnpivot } from "./unpivot.ts";
import { compileConditions } from "./where.ts";

/** DuckDB's names ignore case, so the second of `year` and `Year` becomes `Year_2`. */
function renameCaseDuplicates(context: QueryContext, fields: readonly Field[]): Field[] {
  const usedNames = new Set<string>();
  return fields.map((field) => {
    let { name } = field;
    for (let suffix = 2; usedNames.has(name.toLowerCase()); suffix++) name = `${field.name}_${suffix}`;
    usedNames.add(name.toLowerCase());
    if (name !== field.name) {
      const modelText = `Column ${quoteValue(field.name)} is called ${quoteValue(name)}, because another name differs from it only in case.`;
      context.call.note({ code: "COLUMN_RENAMED", severity: "info", modelText });
    }
    return { ...field, name };
  });
}

const toOrderSql = ({ orderTerms }: Scope) => ` ORDER BY ${orderTerms.join(", ")}`;
const toLimitSql = (limit: number | undefined) => (limit === undefined ? "" : ` LIMIT ${limit}`);

/** With `keepsRowIndex`, the scope's only order term is the result's row index. */
async function openScope(
  context: QueryContext,
  scope: Scope,
  keepsRowIndex: boolean,
  limit?: number,
): Promise<Relation> {
  const fields = renameCaseDuplicates(context, scope.fields);
  const selectList = toSelectList(fields);
  const hasRowIndex = keepsRowIndex || fields.length === 0;
  if (hasRowIndex) selectList.push(`${scope.orderTerms.at(-1)} AS ${ROW_INDEX_SQL}`);
  const selectSql = `SELECT ${selectList.join(", ")} FROM ${scope.fromSql}`;
  // A scan keeps the order of its rows, unless a dictionary's subquery makes it a join.
  const isOrdered = keepsRowIndex && !selectSql.includes("dictionary.pair");
  const plan = context.createPlan(
    selectSql + (isOrdered ? "" : toOrderSql(scope)) + toLimitSql(limit),
    hasRowIndex,
  );
  const { relation } = await openRelation(context.call, plan);
  const columns = relation.columns.map((column, index) => ({
    ...column,
    ...(fields[index]?.type === "date" && { type: "date" as const }),
    ...(fields[index]?.isNonAdditive && { isNonAdditive: true }),
  }));
  return new Relation(plan, { columns, rowCount: relation.rowCount, rows: relation.rows });
}

/** Compiles the joins and `where`. */
async function compileRows(
  context: QueryContext,
  source: Relation,
  joined: readonly Relation[],
  query: ParsedQuery,
) {
  const sourceScope = createTableScope(context, source);
  const joinedScopes = joined.map((relation) => createTableScope(context, relation));
  const names = new Set([source, ...joined].flatMap(({ columns }) => columns.map(({ name }) => name)));
  const conditions = parseWhere(query.where, (name) => names.has(name));
  // A join's notes count only the rows that the conditions on the first table keep.
  const sourceConditions = conditions.filter((condition) =>
    getLeafConditions(condition).every(
      (leaf) =>
        leaf.type === "comparison" &&
        (names.has(leaf.column)
          ? source.columns.some(({ name }) => name === leaf.column)
          : findField(sourceScope, leaf.column)),
    ),
  );
  const statistics: Statistic[] = [];
  let scope: Scope = sourceScope;
  for (const [index, join] of query.joins.entries()) {
    const filterSql = await compileConditions(context, sourceScope, sourceConditions);
    const result = await compileJoin(
      context,
      { left: scope, right: joinedScopes[index] as Scope, filterSql },
      join,
    );
    scope = result.scope;
    statistics.push(result.statistic);
  }
  const whereSql = await compileConditions(context, scope, conditions);
  statistics.push(...(await checkNearMisses(context, scope, conditions)));
  return { scope: { ...scope, fromSql: `${scope.fromSql} WHERE ${whereSql}` }, conditions, statistics };
}

/** Whether a row of the result, after `limit`, belongs to the bucket `period`. */
async function hasPeriod(
  context: QueryContext,
  { scope, result, limit }: { scope: Scope; result: Relation; limit: number | undefined },
  { label }: PeriodKey,
  period: string,
): Promise<boolean> {
  const index = scope.fields.findIndex(({ sql }) => sql === label.sql);
  if (result.rows.some((row) => row[index] === period)) return true;
  if (index >= 0 && result.isComplete) return false;
  const labelsSql = `SELECT ${label.sql}::VARCHAR AS label FROM ${scope.fromSql}${toOrderSql(scope)}${toLimitSql(limit)}`;
  return (await context.readRows(`FROM (${labelsSql}) WHERE label = ${context.bindText(period)}`)).length > 0;
}

async function executeQuery(
  context: QueryContext,
  input: Relation,
  joined: readonly Relation[],
  query: ParsedQuery,
) {
  const { unpivot, limit } = query;
  const source = unpivot
    ? await openScope(context, await compileUnpivot(context, createTableScope(context, input), unpivot), true)
    : input;
  const rows = await compileRows(context, source, joined, query);
  const groups = await compileGroups(context, rows.scope, query);
  const scope = await compileSelection(context, groups.scope, query);
  const keysByNote = new Map<Note, PeriodKey>();
  for (const key of groups.periodKeys) {
    const coverage = await createCoverageStatistic(context, rows.scope, rows.conditions, key);
    if (!coverage) continue;
    rows.statistics.push({
      sql: coverage.sql,
      createNotes(value) {
        const notes = coverage.createNotes(value);
        for (const note of notes) keysByNote.set(note, key);
        return notes;
      },
    });
  }

  const hasWindow = query.select.some(({ type }) => type === "share" || type === "runningTotal");
  const keepsRowIndex = groups.scope === rows.scope && scope.orderTerms.length === 1 && !hasWindow;
  const [result, notes] = await Promise.all([
    openScope(context, scope, keepsRowIndex, limit),
    context.readStatistics(rows.statistics),
  ]);
  for (const note of notes) {
    const key = keysByNote.get(note);
    if (!key || (await hasPeriod(context, { scope, result, limit }, key, String(note.period))))
      context.call.note(note);
  }
  return result;
}

export async function runQuery(call: StepCall, args: QueryArgs): Promise<Relation> {
  const query = parseQuery(args);
  const readKey = (name: string) => toRelation(call, call.keys.get(name), name);
  const [input, joined] = await Promise.all([
    readKey(query.from),
    Promise.all(query.joins.map(({ from }) => readKey(from))),
  ]);
  // A condition can be compiled several times, and its note is reported once.
  const reportedTexts = new Set<string>();
  function reportNote(note: Note): void {
    if (!reportedTexts.has(note.modelText)) call.note(note);
    reportedTexts.add(note.modelText);
  }
  try {
    return await executeQuery(createQueryContext({ ...call, note: reportNote }), input, joined, query);
  } catch (error) {
    throw /^(?:Out of Range Error: Overflow|Conversion Error: .*DECIMAL\(38)/.test(getErrorMessage(error))
      ? createOverflowError()
      : error;
  }
}
