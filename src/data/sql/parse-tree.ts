// The parts of the output of DuckDB's `json_serialize_sql` that are read. Empty and default fields are absent.
import type { Span } from "./sql-text.ts";

/** A query, a table reference, an expression or a clause. Only an expression has a `class`. */
export interface TreeNode {
  type?: string;
  class?: string;
  alias?: string;
  /** In bytes of UTF-8. */
  query_location?: number;
  query_location_length?: number;
  cte_map?: { map?: { key: string; value: { query_node?: TreeNode; aliases?: string[] } }[] };
  cte_name?: string;
  select_list?: TreeNode[];
  from_table?: TreeNode;
  qualified_name?: { path?: string[] };
  function_name?: string;
  function?: TreeNode;
  arguments?: { expression: TreeNode }[];
  distinct?: boolean;
  column_names?: string[];
  identifier?: string;
  literal?: { kind: string; text: string };
  subquery?: { node: TreeNode };
  child?: TreeNode;
  children?: TreeNode[];
  left?: TreeNode;
  right?: TreeNode;
  start?: string;
  order_bys?: unknown;
  orders?: unknown[];
  case_checks?: { then_expr: TreeNode }[];
  else_expr?: TreeNode;
  aggregates?: TreeNode[];
  sample?: unknown;
  pivot_enum?: string;
}

export type ParseResult =
  | { error: false; statements?: { node: TreeNode }[] }
  | { error: true; error_type: string; error_message: string; position?: string };

export const getArguments = (node: TreeNode) => (node.arguments ?? []).map(({ expression }) => expression);

export const getFunctionName = (node: TreeNode | undefined) => node?.function_name?.toLowerCase() ?? "";

/** Returns a function from a byte offset in the UTF-8 of `sql` to an index in `sql`. */
export function createOffsetConverter(sql: string): (byteOffset: number) => number {
  const indexes: number[] = [];
  let index = 0;
  for (const character of sql) {
    for (let count = Buffer.byteLength(character); count > 0; count--) indexes.push(index);
    index += character.length;
  }
  return (byteOffset) => indexes[byteOffset] ?? sql.length;
}

export type GetSpan = (node: TreeNode) => Span | undefined;

export function createSpanGetter(sql: string): GetSpan {
  const toIndex = createOffsetConverter(sql);
  return ({ query_location: offset, query_location_length: length = 0 }) =>
    offset === undefined ? undefined : { start: toIndex(offset), end: toIndex(offset + length) };
}
