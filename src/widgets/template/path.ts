import { getAtPath, type JsonObject, MAX_DEPTH } from "../../common/json.ts";

/** The data context of a node: the payload's data, or one item of an `each`. */
export interface Scope {
  value: unknown;
  index?: number;
  parent?: Scope;
  root: unknown;
  meta?: JsonObject;
}

export type PathReader = (scope: Scope) => unknown;

export const PATH_FORMS = {
  "a.0.b": "keys and indexes, from the current item (outside an each, from the data)",
  ".": "the current item itself",
  $index: "the current item's position, from 0",
  "$root.a": "from the widget's data, at any depth",
  "$meta.a": "from the payload's meta",
  "$parent.a": "from the item of the enclosing each; repeatable, and may end in $index",
};

const TOKENS = new Set(["$index", "$root", "$meta", "$parent"]);

/** Appends `steps` to the dotted `path`. The root is `""`. */
export function joinPath(path: string, ...steps: (string | number)[]): string {
  return (path === "" ? steps : [path, ...steps]).join(".");
}

function createKeyReader(keys: string[]): PathReader {
  return (scope) => getAtPath(scope.value, keys);
}

function compileSteps(steps: string[], isFirst: boolean): PathReader | string {
  const [head, ...rest] = steps;
  if (head === "$parent") {
    const read = compileSteps(rest, false);
    return typeof read === "string" ? read : (scope) => scope.parent && read(scope.parent);
  }
  if (head === "$index" && rest.length === 0) return (scope) => scope.index;
  const isAnchored = isFirst && (head === "$root" || head === "$meta");
  const misplaced = (isAnchored ? rest : steps).find((step) => TOKENS.has(step));
  if (misplaced) return `${misplaced} cannot stand there`;
  if (!isAnchored) return createKeyReader(steps);
  if (head === "$root") return (scope) => getAtPath(scope.root, rest);
  return rest.length === 0 ? "$meta needs a key after it" : (scope) => getAtPath(scope.meta, rest);
}

/** Returns the reader of `path`, or an error message if it is invalid. */
export function compilePath(path: string): PathReader | string {
  if (path === ".") return createKeyReader([]);
  const steps = path.split(".");
  if (steps.includes("")) return "it has an empty part";
  if (steps.length > MAX_DEPTH) return `it has more than ${MAX_DEPTH} parts`;
  if (steps.some((step) => /\[\d+\]$/.test(step))) return "an index is written as a part, as in items.0";
  return compileSteps(steps, true);
}
