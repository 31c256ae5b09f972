// From a plan to one statement: each node is a common table expression.
import {
  getRootNode,
  isHiddenColumn,
  type ParameterValue,
  type Plan,
  type PlanNode,
  type Query,
  type QueryInput,
  quoteIdentifier,
  quoteLiteral,
  ROW_INDEX_COLUMN,
} from "../../plan.ts";
import type { OperationContext } from "./context.ts";
import { loadSource } from "./load-source.ts";
import type { CachedTable } from "./table-cache.ts";

export interface CompiledPlan {
  /** A SELECT of the result, with the hidden columns that its node gives. */
  sql: string;
  parameters: Record<string, ParameterValue>;
  /** Set if the result is a loaded source or a cached result. */
  table?: CachedTable;
}

const getNodeName = (nodeId: string) => quoteIdentifier(`vitrine:${nodeId}`);

/** Calls `assertCurrent` now and after each further statement of `context`, so that no result of a changed file is used. */
async function checkAroundStatements(
  context: OperationContext,
  assertCurrent: () => Promise<void>,
): Promise<void> {
  await assertCurrent();
  const { runSql } = context;
  // A change during the statement also explains any error of it.
  context.runSql = (sql, options) => runSql(sql, options).finally(assertCurrent);
}

/** Loads the sources of `plan` that are not cached, and keeps them for the request. */
export async function compilePlan(context: OperationContext, plan: Plan): Promise<CompiledPlan> {
  const { tables, resources } = context;
  const nodesById = new Map(plan.map((node) => [node.id, node]));
  const definitions = new Map<string, string>();
  const tablesById = new Map<string, CachedTable>();
  const parameters: CompiledPlan["parameters"] = {};

  function selectInput({ nodeId, withHiddenColumns }: QueryInput): string {
    const node = nodesById.get(nodeId);
    const name = getNodeName(nodeId);
    const hasRowIndex = node?.type !== "query" || node.hasRowIndex;
    if (withHiddenColumns)
      return hasRowIndex
        ? `FROM ${name}`
        : `SELECT *, row_number() OVER () AS ${quoteIdentifier(ROW_INDEX_COLUMN)} FROM ${name}`;
    const visibleNames = tablesById.get(nodeId)?.columnNames.filter((column) => !isHiddenColumn(column));
    const columns =
      visibleNames?.map(quoteIdentifier).join(", ") ||
      "COLUMNS(lambda name: NOT starts_with(name, 'vitrine:'))";
    return `SELECT ${columns} FROM ${name}`;
  }

  async function compileQuery(query: Query): Promise<string> {
    const inputs = Object.entries(query.inputs);
    for (const [, { nodeId }] of inputs) await defineNode(nodesById.get(nodeId));
    Object.assign(parameters, query.parameters);
    const aliases = inputs.map(
      ([alias, input]) => `${quoteIdentifier(alias)} AS NOT MATERIALIZED (${selectInput(input)})`,
    );
    // The line breaks end a trailing comment, and keep the generated text out of the line that an error quotes.
    return `${aliases.length > 0 ? `WITH ${aliases.join(", ")} ` : ""}FROM (\n${query.sql}\n)`;
  }

  async function defineNode(node: PlanNode | undefined): Promise<void> {
    if (!node) throw new Error("The plan lacks a node that one of its queries reads.");
    if (definitions.has(node.id)) return;
    const table =
      node.type === "query"
        ? tables.find(node.id, resources)
        : await tables.getOrLoad(node.id, resources, (tableName) => loadSource(context, node, tableName));
    if (table?.assertCurrent) await checkAroundStatements(context, table.assertCurrent);
    if (table) tablesById.set(node.id, table);
    definitions.set(node.id, table?.sql ?? (await compileQuery(node as Query)));
  }

  const root = getRootNode(plan);
  await defineNode(root);
  const timeZone = plan.findLast((node) => node.type === "query")?.timeZone;
  if (timeZone && timeZone !== context.timeZone) {
    await context.runSql(`SET TimeZone = ${quoteLiteral(timeZone)}`);
    context.timeZone = timeZone;
  }
  const expressions = [...definitions].map(
    ([nodeId, sql]) => `${getNodeName(nodeId)} AS NOT MATERIALIZED (${sql})`,
  );
  return {
    sql: `WITH ${expressions.join(",\n")}\nFROM ${getNodeName(root.id)}`,
    parameters,
    table: tablesById.get(root.id),
  };
}
