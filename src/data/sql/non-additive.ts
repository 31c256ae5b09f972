// Finds the output columns of a query whose sum means nothing: means, extremes, ratios, ranks and running totals.
import { NON_ADDITIVE_FUNCTIONS } from "./functions.ts";
import { getArguments, getFunctionName, type TreeNode } from "./parse-tree.ts";
import { foldIdentifier } from "./sql-text.ts";

export interface OutputTraits {
  /** In lower case. Absent for an expression without an alias. */
  name?: string;
  /** Absent after a `*`, whose width is unknown. */
  index?: number;
  /** `true` if the expression is non-additive, or else the input columns whose additivity it inherits. */
  source: true | string[];
}

type Scope = ReadonlyMap<string, OutputTraits[]>;

/** Their result has the additivity of their arguments. */
const TRANSPARENT_FUNCTION =
  /^([-+*/]|abs|ceil|ceiling|floor|greatest|least|nullif|round|round_even|trunc|lag|lead|first|last|any_value)$/;

function mergeSources(sources: OutputTraits["source"][]): OutputTraits["source"] {
  return sources.includes(true) || [...new Set(sources.filter((source) => source !== true).flat())];
}

const isConstant = (node: TreeNode | undefined): boolean =>
  node?.class === "CONSTANT" ||
  node?.class === "PARAMETER" ||
  (node?.class === "CAST" && isConstant(node.child));

function getSource(node: TreeNode | undefined, inputs: readonly OutputTraits[]): OutputTraits["source"] {
  if (!node) return [];
  if (node.column_names) {
    const name = foldIdentifier(node.column_names.at(-1) ?? "");
    return inputs.find((input) => input.name === name)?.source ?? [name];
  }
  const name = getFunctionName(node);
  const operands = getArguments(node);
  if (NON_ADDITIVE_FUNCTIONS.has(name) || (name === "count" && node.distinct)) return true;
  if (node.type === "WINDOW_AGGREGATE" && !TRANSPARENT_FUNCTION.test(name)) return true;
  if ((name === "/" || name === "//") && !isConstant(operands[1])) return true;
  if (name !== "" && !TRANSPARENT_FUNCTION.test(name)) return [];
  if (node.class === "SUBQUERY") return getOutputTraits(node.subquery?.node)[0]?.source === true || [];
  const branches = [...(node.case_checks ?? []).map((check) => check.then_expr), node.else_expr];
  const children = [...operands, ...branches, node.child, ...(node.children ?? [])];
  return mergeSources(children.map((child) => getSource(child, inputs)));
}

function getTableTraits(table: TreeNode | undefined, scope: Scope): OutputTraits[] {
  if (table?.type === "JOIN") return [table.left, table.right].flatMap((side) => getTableTraits(side, scope));
  if (table?.type === "SUBQUERY") return getOutputTraits(table.subquery?.node, scope);
  return scope.get(foldIdentifier(table?.qualified_name?.path?.[0] ?? "")) ?? [];
}

export function getOutputTraits(query: TreeNode | undefined, outerScope: Scope = new Map()): OutputTraits[] {
  if (!query) return [];
  const scope = new Map(outerScope);
  for (const { key, value } of query.cte_map?.map ?? [])
    scope.set(foldIdentifier(key), getOutputTraits(value.query_node, scope));
  if (query.type === "SET_OPERATION_NODE") return getOutputTraits(query.children?.[0], scope);
  const inputs = getTableTraits(query.from_table, scope);
  const outputs: OutputTraits[] = [];
  let hasStar = false;
  for (const [index, item] of (query.select_list ?? []).entries()) {
    if (item.class === "STAR") {
      if (!hasStar) outputs.push(...inputs.map(({ name, source }) => ({ name, source })));
      hasStar = true;
      continue;
    }
    const name = item.alias ?? item.column_names?.at(-1);
    const source = getSource(item, [...inputs, ...outputs]);
    outputs.push({ name: name && foldIdentifier(name), index: hasStar ? undefined : index, source });
  }
  return [...new Map(outputs.map((output) => [output.index ?? output.name, output])).values()];
}
