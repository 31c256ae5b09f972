// A use case's input is one Zod schema, which validates the input and yields the JSON Schema of its MCP tool.

import { z } from "zod";
import { Refusal } from "../common/errors.ts";
import { getAtPath, isNestedDeeperThan, type JsonObject, MAX_DEPTH, unwrapJson } from "../common/json.ts";
import { isWithinJsonLength } from "../common/json-length.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { truncateText } from "../common/text.ts";
import { formatIssue, type InputIssue, validateInput } from "../common/validation.ts";

/**
 * A value that the use case validates itself. The JSON Schema still has its usual `types`, because some hosts send an untyped
 * parameter as a string and others refuse a schema with an untyped node.
 */
export function createJsonValueSchema(...types: ("object" | "array" | "string")[]) {
  const schemas = types.map((type) => (type === "array" ? { type, items: { type: "object" } } : { type }));
  return z
    .custom<unknown>((value) => value !== undefined)
    .meta(schemas.length > 1 ? { anyOf: schemas } : { ...schemas[0] });
}

export function toInputJsonSchema(input: z.ZodObject): { type: "object" } & JsonObject {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, {
    io: "input",
    unrepresentable: "any",
    override: ({ jsonSchema }) => {
      // Some hosts refuse an untyped node, and this one only repeats the default.
      if (JSON.stringify(jsonSchema.additionalProperties) === "{}") delete jsonSchema.additionalProperties;
      // Zod emits the bounds of every integer, which only costs the model tokens.
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { ...schema, type: "object" };
}

export function assertMaxDepth(value: unknown, path: string, maxDepth = MAX_DEPTH): void {
  if (!isNestedDeeperThan(value, maxDepth)) return;
  throw new Refusal("TOO_DEEP", {
    path,
    message: `"${path}" nests more than ${maxDepth} levels deep. Flatten it.`,
  });
}

/** The error for a missing or unknown top-level field lists all `names`. */
function createInputError(issue: InputIssue, args: JsonObject, names: string[]): Refusal {
  const code = issue.type === "missing" ? "MISSING_FIELD" : "INVALID_TYPE";
  const path = issue.path.join(".");
  if (issue.type === "invalid" || issue.path.length > 1)
    return new Refusal(code, { path, message: formatIssue(issue) });
  const inputs = `The inputs are: ${names.join(", ") || "none"}.`;
  if (issue.type === "unknown")
    return new Refusal(code, {
      path,
      message: `There is no input "${path}".${formatSuggestion(path, names)} ${inputs}`,
    });
  const unknownNames = Object.keys(args).filter((key) => !names.includes(key));
  const help =
    unknownNames.length > 0 ? ` There is no input "${truncateText(unknownNames.join('", "'), 200)}".` : "";
  return new Refusal(code, { path, message: `${formatIssue(issue)}${help} ${inputs}` });
}

const structuredFieldCache = new WeakMap<z.ZodObject, string[]>();

/** Returns the names of the fields of `schema` that take an object or an array. */
function listStructuredFields(schema: z.ZodObject): string[] {
  const { properties } = toInputJsonSchema(schema);
  return Object.keys(schema.shape).filter((name) => {
    const type = getAtPath(properties, [name, "type"]);
    return type === "object" || type === "array";
  });
}

/** Returns `input` parsed by `schema`, or throws. An object or array that was sent as JSON text is parsed first. */
export function parseInput<Schema extends z.ZodObject>(
  schema: Schema,
  input: object,
  maxDepth?: number,
): z.output<Schema> {
  const fields: JsonObject = { ...input };
  const names = Object.keys(schema.shape);
  for (const name of structuredFieldCache.getOrInsertComputed(schema, listStructuredFields)) {
    if (typeof fields[name] === "string") fields[name] = unwrapJson(fields[name]);
  }
  for (const name of names) assertMaxDepth(fields[name], name, maxDepth);
  const { data, issues } = validateInput(schema, fields);
  if (!issues) return data;
  throw createInputError(issues.find(({ type }) => type === "missing") ?? issues[0], fields, names);
}

export const MAX_REQUEST_BYTES = 4 * 2 ** 20;

export function createTooLargeError(): Refusal {
  const message =
    "The request is over 4 MiB. Send less, or put the data in a file and read it with render-view.";
  return new Refusal("TOO_LARGE", { message });
}

export function assertRequestSize(args: JsonObject, maxDepth?: number): void {
  for (const [name, value] of Object.entries(args)) assertMaxDepth(value, truncateText(name, 80), maxDepth);
  if (!isWithinJsonLength(args, MAX_REQUEST_BYTES)) throw createTooLargeError();
}
