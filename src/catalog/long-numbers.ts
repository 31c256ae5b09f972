// An entry is stored with every digit of its number literals. This converts them for the code that runs the entry.
import { getAtPath, type JsonObject } from "../common/json.ts";
import { isLongNumber, isRawNumber, mapJsonLeaves } from "../common/lossless-json.ts";

const NUMERIC_KEYWORD = /^(minimum|maximum|exclusiveMinimum|exclusiveMaximum|multipleOf)$/;

function isInSchema(entry: JsonObject, path: readonly string[]): boolean {
  if (path[0] === "descriptor") return path[1] === "dataSchema";
  const isActionSchema = (key: string, index: number) =>
    (key === "input" || key === "output") && getAtPath(entry, [...path.slice(0, index), "kind"]) === "http";
  return path[0] === "schema" || path.some(isActionSchema);
}

function isInBindingConstant(path: readonly string[]): boolean {
  return (
    path[0] !== "descriptor" && path.some((key, index) => key === "const" && path[index - 2] === "input")
  );
}

/**
 * A long number stays raw in a binding's constant, so the request carries it as a number. In a JSON Schema it becomes
 * the nearest double, which the validator requires. Elsewhere it becomes a digit string, as it does in data.
 */
export function convertEntryNumbers(entry: JsonObject): JsonObject {
  return mapJsonLeaves(entry, (leaf, path) => {
    if (isRawNumber(leaf)) {
      if (isInSchema(entry, path)) return Number(leaf.rawJSON);
      return isInBindingConstant(path) ? leaf : leaf.rawJSON;
    }
    // A draft that arrives in a tool call has been through `parseJson`.
    const isBound = isLongNumber(leaf) && NUMERIC_KEYWORD.test(path.at(-1) ?? "");
    return isBound && isInSchema(entry, path) ? Number(leaf) : leaf;
  }) as JsonObject;
}
