import type { Tool } from "@modelcontextprotocol/client";
import { getOwn, isRecord, type JsonObject, MAX_DEPTH } from "../../common/json.ts";
import { truncateText } from "../../common/text.ts";
import { createFinding, type Finding } from "../findings.ts";

/** Serializes `value` for a message, truncated to 120 characters. */
export function quoteValue(value: unknown): string {
  return value === undefined ? "missing" : truncateText(JSON.stringify(value), 120);
}

const COMBINATORS = ["oneOf", "anyOf", "allOf"];
const TYPE_KEYWORDS = ["type", "$ref", "enum", "const", ...COMBINATORS];
const MAX_LISTED_PATHS = 3;
const JSON_TYPE_COUNT = 7;

interface PortabilityRule {
  matches(schema: JsonObject): boolean;
  problem: string;
  fix: string;
}

const isUnion = (schema: unknown) =>
  isRecord(schema) && (Array.isArray(schema.type) || "anyOf" in schema || "oneOf" in schema);

const PORTABILITY_RULES: PortabilityRule[] = [
  {
    matches: (schema) => !TYPE_KEYWORDS.some((key) => key in schema),
    problem: "has no type, so Claude may send an object as a string and Gemini may refuse the tool",
    fix: "Give every parameter one type.",
  },
  {
    matches: ({ type, items }) =>
      type === "array" && (items === undefined || Array.isArray(items) || isUnion(items)),
    problem: "is an array without one type of item, which Gemini refuses",
    fix: 'Give each array an "items" schema of a single type.',
  },
];

/** Yields the path and schema of each nested property and item. The schema `true` is treated as `{}`. */
function* walkParameters(schema: JsonObject, path: string, depth = 0): Generator<[string, JsonObject]> {
  if (depth > MAX_DEPTH) return;
  const properties = isRecord(schema.properties) ? Object.entries(schema.properties) : [];
  const children = properties.map(([key, child]): [string, unknown] => [
    path ? `${path}.${key}` : key,
    child,
  ]);
  for (const [childPath, child] of [...children, [`${path}[]`, schema.items] as const]) {
    const fields = child === true ? {} : child;
    if (!isRecord(fields)) continue;
    yield [childPath, fields];
    yield* walkParameters(fields, childPath, depth + 1);
  }
}

export function* checkPortability({ name, inputSchema, outputSchema }: Tool): Generator<Finding> {
  const code = "schema-not-portable";
  if (outputSchema !== undefined && !(isRecord(outputSchema) && outputSchema.type === "object")) {
    const message = `The outputSchema of ${quoteValue(name)} is not an object schema, and some hosts then drop the tools.`;
    yield createFinding(code, message, 'Give it "type": "object" at its root.');
  }
  if (!isRecord(inputSchema)) return;
  const combinator = COMBINATORS.find((key) => key in inputSchema);
  if (combinator) {
    const message = `The inputSchema of ${quoteValue(name)} has ${combinator} at its root, and some hosts then drop the tools.`;
    yield createFinding(
      code,
      message,
      "Use one plain object with optional properties, and check the rest in the handler.",
    );
  }
  const parameters = [...walkParameters(inputSchema, "")];
  for (const { matches, problem, fix } of PORTABILITY_RULES) {
    const paths = parameters
      .filter(([, schema]) => matches(schema))
      .map(([childPath]) => truncateText(childPath, 80));
    const [first, ...others] = paths.slice(0, MAX_LISTED_PATHS);
    if (first === undefined) continue;
    const remainder = paths.length > MAX_LISTED_PATHS ? ` and ${paths.length - MAX_LISTED_PATHS} more` : "";
    const otherPathsHint = others.length > 0 ? ` The same goes for ${others.join(", ")}${remainder}.` : "";
    yield createFinding(
      code,
      `The parameter ${first} of ${quoteValue(name)} ${problem}.${otherPathsHint}`,
      fix,
    );
  }
}

const filterStrings = (list: unknown[]) => list.filter((name) => typeof name === "string");

function hasType(value: unknown, type: unknown): boolean {
  if (type === "integer") return Number.isInteger(value);
  if (value === null) return type === "null";
  return type === (Array.isArray(value) ? "array" : typeof value);
}

/**
 * Describes the first violation of `type`, `required`, `properties` or `items` in `value`. This takes one pass
 * over `value`, whereas a full validator would evaluate untrusted patterns and references.
 */
export function findSchemaMismatch(
  value: unknown,
  schema: unknown,
  path: string,
  depth = 0,
): string | undefined {
  if (!isRecord(schema) || depth > MAX_DEPTH || (value === null && schema.nullable)) return undefined;
  const types = filterStrings(
    Array.isArray(schema.type) ? schema.type.slice(0, JSON_TYPE_COUNT) : [schema.type],
  );
  if (types.length > 0 && !types.some((type) => hasType(value, type))) {
    return `${path} is ${quoteValue(value)} and should be of type ${truncateText(types.join(" or "), 60)}`;
  }
  if (Array.isArray(value) && !("prefixItems" in schema)) {
    for (const [index, item] of value.entries()) {
      const mismatch = findSchemaMismatch(item, schema.items, `${path}.${index}`, depth + 1);
      if (mismatch) return mismatch;
    }
  }
  if (!isRecord(value)) return undefined;
  // If `required` has more distinct names than `value` has keys, one of those is already missing.
  const required = Array.isArray(schema.required)
    ? schema.required.slice(0, Object.keys(value).length + 1)
    : [];
  const missing = filterStrings(required).find((key) => !Object.hasOwn(value, key));
  if (missing !== undefined) return `${path} lacks ${quoteValue(missing)}`;
  if (!isRecord(schema.properties)) return undefined;
  for (const [key, field] of Object.entries(value)) {
    const mismatch = findSchemaMismatch(
      field,
      getOwn(schema.properties, key),
      `${path}.${truncateText(key, 40)}`,
      depth + 1,
    );
    if (mismatch) return mismatch;
  }
  return undefined;
}
