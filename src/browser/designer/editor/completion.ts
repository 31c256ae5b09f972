// Completions at the cursor: property names of the enclosing object, or values of the current property.
import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { findNodeAtLocation, getLocation, getNodeValue, parseTree } from "jsonc-parser";
import { getOwn, isRecord } from "../../../common/json.ts";
import { getAllowedAttributes, TAGS } from "../../../widgets/template/allowlist.ts";
import { TOKENS } from "../../../widgets/theme/tokens.ts";
import type { JsonPath } from "../json-text.ts";

/** Completion data provided by the server. */
export interface Vocabulary {
  /** The top-level property names of this entry type. */
  entry: string[];
  /** The property names of each template node type. */
  nodes: string[][];
  /** The property names of other objects, by the object's key in its parent. */
  fields: Record<string, string[]>;
  /** Suggested values, by property name. */
  values: Record<string, string[]>;
}

const NODE_FIELDS = ["template", "else", "empty", "children"];
const PATH_FIELDS = ["bind", "each", "when", "key", "data"];

/** Lists the paths in `data`, relative to its root and to the items of each array. */
function listDataPaths(data: unknown, prefix = ""): string[] {
  if (Array.isArray(data)) return listDataPaths(data[0]);
  if (!isRecord(data)) return [];
  return Object.entries(data).flatMap(([key, value]) => [
    prefix + key,
    ...listDataPaths(value, `${prefix}${key}.`),
  ]);
}

function suggestFieldNames(
  path: JsonPath,
  readValue: (path: JsonPath) => unknown,
  { entry, nodes, fields }: Vocabulary,
): string[] {
  const parentKey = path.findLast((segment) => typeof segment === "string");
  if (parentKey === undefined) return entry;
  if (parentKey === "attrs") return getAllowedAttributes(String(readValue([...path.slice(0, -1), "tag"])));
  if (parentKey === "tokens") return TOKENS.map(({ name }) => name);
  if (!NODE_FIELDS.includes(parentKey)) return getOwn(fields, parentKey) ?? [];
  const nodeFields = nodes.find(([name = ""]) => readValue([...path, name]) !== undefined);
  return nodeFields ?? nodes.flatMap((names) => names.slice(0, 1));
}

function suggestFieldValues(
  path: JsonPath,
  readValue: (path: JsonPath) => unknown,
  { values }: Vocabulary,
): string[] {
  const field = String(path.at(-1));
  if (field === "tag") return [...TAGS];
  if (!PATH_FIELDS.includes(field)) return getOwn(values, field) ?? [];
  const entryPath = typeof path[0] === "number" ? [path[0]] : [];
  return listDataPaths(readValue([...entryPath, "descriptor", "dataExample"]));
}

export function getCompletions(context: CompletionContext, vocabulary?: Vocabulary): CompletionResult | null {
  const word = context.matchBefore(/"?[\w.$-]*/);
  if (!vocabulary || !word || (word.text === "" && !context.explicit)) return null;
  const text = context.state.doc.toString();
  const { path, isAtPropertyKey, previousNode } = getLocation(text, context.pos);
  const isQuoted =
    previousNode !== undefined && previousNode.offset === word.from && word.text.startsWith('"');
  if (!isQuoted && (previousNode || word.text.startsWith('"'))) return null;

  const root = parseTree(text);
  function readValue(valuePath: JsonPath): unknown {
    const node = root && findNodeAtLocation(root, valuePath);
    return node && getNodeValue(node);
  }
  const parentPath = path.slice(0, -1);
  const labels = isAtPropertyKey
    ? suggestFieldNames(parentPath, readValue, vocabulary).filter(
        (name) => readValue([...parentPath, name]) === undefined,
      )
    : suggestFieldValues(path, readValue, vocabulary);
  const quoteLabel = (label: string) => (isAtPropertyKey ? `"${label}": ` : `"${label}"`);
  return {
    from: word.from + Number(isQuoted),
    options: [...new Set(labels)].map((label) => ({ label, apply: isQuoted ? label : quoteLabel(label) })),
  };
}
