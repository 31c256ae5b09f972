// The allow-list for a caller's parse tree. A table name that no enclosing CTE defines is a key, and the plan defines
// each such name as a CTE. So no name reaches DuckDB's catalog or its replacement scans.
import { formatSuggestion } from "../../common/suggestions.ts";
import { quoteValue } from "../../common/text.ts";
import { FUNCTION_NAMES, isAllowedFunction, TABLE_FUNCTIONS, VOLATILE_FUNCTIONS } from "./functions.ts";
import { type GetSpan, getFunctionName, type TreeNode } from "./parse-tree.ts";
import { createSqlError, foldIdentifier } from "./sql-text.ts";

const EXPRESSION_CLASSES = new Set(
  `BETWEEN CASE CAST COLLATE COLUMN_REF COMPARISON CONJUNCTION CONSTANT FUNCTION LAMBDA OPERATOR PARAMETER
  POSITIONAL_REFERENCE STAR SUBQUERY TYPE WINDOW`.split(/\s+/),
);
/** The types of queries, table references, modifiers and sort directions. */
const NODE_TYPES = new Set(
  `SELECT_NODE SET_OPERATION_NODE RECURSIVE_CTE_NODE BASE_TABLE EMPTY EXPRESSION_LIST JOIN PIVOT SUBQUERY
  TABLE_FUNCTION DISTINCT_MODIFIER LIMIT_MODIFIER LIMIT_PERCENT_MODIFIER ORDER_MODIFIER ASCENDING DESCENDING
  ORDER_DEFAULT`.split(/\s+/),
);
/** DuckDB parses these as columns, and binds them as functions. */
const CATALOG_KEYWORDS = new Set(["current_catalog", "current_schema"]);
const MAX_TREE_DEPTH = 600;

export const SELECT_ONLY_MESSAGE =
  "sql must be one SELECT. It cannot write, or read settings or the catalog.";
export const PIVOT_MESSAGE =
  "Here PIVOT needs a literal IN list of the values that become columns, as in: PIVOT sales ON year IN (2025, 2026) USING sum(amount) GROUP BY region";

export interface CheckedTree {
  /** The table names that are not CTEs, as written. */
  tableNames: string[];
  /** Each parameter, followed by the nodes that enclose it from the innermost. */
  parameterPaths: TreeNode[][];
  isVolatile: boolean;
}

/** Throws a `Refusal` at the first node of `root` that is not allowed. */
export function checkTree(root: TreeNode, getSpan: GetSpan): CheckedTree {
  const tableNames = new Set<string>();
  const parameterPaths: TreeNode[][] = [];
  const ancestors: TreeNode[] = [];
  let isVolatile = false;

  function refuseNode(node: TreeNode, message: string): never {
    throw createSqlError(message, getSpan(node)?.start);
  }

  function checkTable(node: TreeNode, cteNames: readonly string[]): void {
    const path = node.qualified_name?.path ?? [];
    const [name = ""] = path;
    if (path.length !== 1)
      refuseNode(
        node,
        `The table name ${path.join(".")} is qualified, but a table is the name of a key. Quote a name that contains a dot.`,
      );
    if (!cteNames.includes(foldIdentifier(name))) tableNames.add(name);
  }

  function checkTableFunction(node: TreeNode): void {
    const name = getFunctionName(node.function);
    if (TABLE_FUNCTIONS.includes(name)) return;
    refuseNode(
      node,
      `The table function ${quoteValue(name)} is not available. The table functions are ${TABLE_FUNCTIONS.join(", ")}. Load a file with a file:read step, and use that step's id as the table.`,
    );
  }

  function checkExpression(node: TreeNode): void {
    if (!EXPRESSION_CLASSES.has(node.class ?? "")) refuseNode(node, SELECT_ONLY_MESSAGE);
    if (node.class === "PARAMETER") parameterPaths.push([node, ...ancestors.slice(-3).reverse()]);
    const keyword = node.column_names?.length === 1 ? foldIdentifier(node.column_names.join()) : "";
    if (CATALOG_KEYWORDS.has(keyword)) refuseNode(node, SELECT_ONLY_MESSAGE);
    const name = getFunctionName(node);
    isVolatile ||= VOLATILE_FUNCTIONS.has(name) || /^(current_|local)(date|time|timestamp)$/.test(keyword);
    const isCall = node.class === "FUNCTION" || node.class === "WINDOW";
    if (isCall && !isAllowedFunction(name) && ancestors.at(-1)?.function !== node)
      refuseNode(
        node,
        `The function ${quoteValue(name)} is not available.${formatSuggestion(name, FUNCTION_NAMES)} The dialect is DuckDB's, without its functions for settings, files and the catalog.`,
      );
  }

  function checkNode(node: TreeNode, cteNames: readonly string[]): void {
    if (node.sample) isVolatile = true;
    if (node.pivot_enum) refuseNode(node, PIVOT_MESSAGE);
    if (node.class !== undefined) checkExpression(node);
    else if (node.type === "BASE_TABLE") checkTable(node, cteNames);
    else if (node.type === "TABLE_FUNCTION") checkTableFunction(node);
    // The `type` of a sample's size is an object.
    else if (typeof node.type === "string" && !NODE_TYPES.has(node.type))
      refuseNode(node, SELECT_ONLY_MESSAGE);
  }

  /** Visits every field, so that a clause which this file does not know is checked too. */
  function visitValue(value: unknown, outerCteNames: readonly string[], depth: number): void {
    if (typeof value !== "object" || value === null) return;
    if (depth > MAX_TREE_DEPTH) throw createSqlError("sql is nested too deeply.");
    const node: TreeNode = value;
    checkNode(node, outerCteNames);
    let cteNames = outerCteNames;
    if (node.type) ancestors.push(node);
    // A CTE sees the CTEs before it. It sees itself only in the recursive term.
    for (const { key, value: definition } of node.cte_map?.map ?? []) {
      visitValue(definition, cteNames, depth + 1);
      cteNames = [...cteNames, foldIdentifier(key)];
    }
    for (const [field, child] of Object.entries(node)) {
      if (field === "cte_map") continue;
      const isRecursiveTerm = node.type === "RECURSIVE_CTE_NODE" && field === "right";
      const scope = isRecursiveTerm ? [...cteNames, foldIdentifier(node.cte_name ?? "")] : cteNames;
      visitValue(child, scope, depth + 1);
    }
    if (node.type) ancestors.pop();
  }

  visitValue(root, [], 0);
  return { tableNames: [...tableNames], parameterPaths, isVolatile };
}
