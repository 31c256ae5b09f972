// Validation against users' JSON Schemas. Ajv is slow to load, so import this module dynamically.

import { type Ajv, type ErrorObject, MissingRefError, type ValidateFunction } from "ajv";
import type { Ajv2020 } from "ajv/dist/2020.js";
import type { ErrorCode } from "../common/error-codes.ts";
import { getErrorMessage, type Problem, Refusal } from "../common/errors.ts";
import { isNestedDeeperThan, type JsonObject } from "../common/json.ts";
import { isLongNumber, isRawNumber, mapJsonLeaves } from "../common/lossless-json.ts";
import { truncateText } from "../common/text.ts";
import { joinPath } from "../widgets/template/path.ts";
import {
  createBoundedAjv,
  getSchemaDialect,
  InvalidPatternError,
  runWithLimits,
  ValidationLimitError,
} from "./bounded-ajv.ts";

const MAX_VIOLATIONS = 20;

/** Returns an error if the value at `path` is invalid. `code` replaces `MISSING_FIELD` and `INVALID_TYPE`. */
export type SchemaValidator = (value: unknown, path: string, code?: ErrorCode) => Refusal | undefined;

function getJsonType(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/** States the expected value. It never quotes the actual value, which may come from an API response. */
function describeViolation({ keyword, params, message, data }: ErrorObject): string {
  switch (keyword) {
    case "required":
      return "is required";
    case "additionalProperties":
    case "unevaluatedProperties":
      return "is not a field that the schema allows";
    case "type":
      return `must be ${[params.type].flat().join(" or ")}${data === undefined ? "" : `, not ${getJsonType(data)}`}`;
    case "enum":
      return `must be one of ${truncateText(JSON.stringify(params.allowedValues), 200)}`;
    case "const":
      return `must be ${truncateText(JSON.stringify(params.allowedValue), 200)}`;
    default:
      return truncateText(message ?? "does not fit the schema", 200);
  }
}

function toProblem(error: ErrorObject, rootPath: string, code?: ErrorCode): Problem {
  const { missingProperty, additionalProperty, unevaluatedProperty } = error.params;
  const segments = error.instancePath.split("/").slice(1);
  const keys = segments.map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
  const field: string | undefined = missingProperty ?? additionalProperty ?? unevaluatedProperty;
  const path = truncateText(joinPath(rootPath, ...keys, ...(field === undefined ? [] : [field])), 300);
  return {
    code: code ?? (error.keyword === "required" ? "MISSING_FIELD" : "INVALID_TYPE"),
    path,
    message: `${path || "The value"} ${describeViolation(error)}.`,
  };
}

function compileValidator(schema: JsonObject, allErrors: boolean, validateFormats = false): ValidateFunction {
  // An asynchronous validator would return a promise, which is truthy.
  return runWithLimits(() =>
    createBoundedAjv(schema, { allErrors, validateFormats }).compile({ ...schema, $async: false }),
  );
}

function runValidator(validate: ValidateFunction, value: unknown): ErrorObject[] {
  if (runWithLimits(() => validate(value))) return [];
  const errors = validate.errors ?? [];
  // The errors reference `value`, which a cached validator must not retain.
  validate.errors = null;
  return errors;
}

const toJsonPointer = (path: readonly string[]) =>
  path.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

/**
 * A long number is a digit string or a raw number, so Ajv reports its type. Returns `value` with the nearest double in
 * place of each one that is raw or that `errors` expected to be a number.
 */
function roundLongNumbers(value: unknown, errors: ErrorObject[]): unknown {
  const numberPointers = new Set(
    errors
      .filter(({ keyword, params }) => keyword === "type" && /number|integer/.test(String(params.type)))
      .map(({ instancePath }) => instancePath),
  );
  if (errors.length === 0) return value;
  return mapJsonLeaves(value, (leaf, path) => {
    if (isRawNumber(leaf)) return Number(leaf.rawJSON);
    return isLongNumber(leaf) && numberPointers.has(toJsonPointer(path)) ? Number(leaf) : leaf;
  });
}

/**
 * Compiles `schema` on first use. The returned error is the first violation, and its `violations` lists up to 20.
 * As in the standard, `format` is only an annotation, unless `checksFormats` is set.
 */
export function compileSchema(schema: JsonObject, { checksFormats = false } = {}): SchemaValidator {
  let allErrorsValidator: ValidateFunction | undefined;
  let firstErrorValidator: ValidateFunction | undefined;

  function findErrors(value: unknown): ErrorObject[] {
    allErrorsValidator ??= compileValidator(schema, true, checksFormats);
    try {
      return runValidator(allErrorsValidator, value);
    } catch (error) {
      if (!(error instanceof ValidationLimitError)) throw error;
      // Collecting a violation for each of many rows may have caused the timeout.
      firstErrorValidator ??= compileValidator(schema, false, checksFormats);
      return runValidator(firstErrorValidator, value);
    }
  }

  return (value, path, code) => {
    let errors: ErrorObject[];
    try {
      errors = findErrors(value);
      const rounded = roundLongNumbers(value, errors);
      if (rounded !== value) errors = findErrors(rounded);
    } catch (error) {
      const message = `${path || "The value"} could not be checked against its schema. ${describeSchemaError(error)}`;
      return new Refusal(code ?? "INVALID_TYPE", { path, message, cause: error });
    }
    const violations = errors.slice(0, MAX_VIOLATIONS).map((error) => toProblem(error, path, code));
    const [first] = violations;
    if (!first) return undefined;
    const details = errors.length > 1 ? { violations, violationCount: errors.length } : {};
    return new Refusal(first.code, { path: first.path, message: first.message, details });
  };
}

function describeSchemaError(error: unknown): string {
  if (error instanceof ValidationLimitError)
    return "The schema takes too long to apply, or refers to itself without end.";
  if (error instanceof MissingRefError) {
    return `"${truncateText(error.missingRef, 100)}" is not in this schema. A $ref points within it, as in "#/$defs/item".`;
  }
  return truncateText(getErrorMessage(error), 400);
}

/** Returns the path of the first key or value in `value` that equals `text`. */
function findTextPath(text: string, value: unknown): string[] | undefined {
  if (value === text) return [];
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, child] of Object.entries(value)) {
    const rest = key === text ? [] : findTextPath(text, child);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

const metaValidators = new Map<unknown, Ajv | Ajv2020>();

function findMetaSchemaErrors(schema: JsonObject): ErrorObject[] {
  const Dialect = getSchemaDialect(schema);
  const ajv = metaValidators.getOrInsertComputed(
    Dialect,
    () => new Dialect({ allErrors: true, validateFormats: false }),
  );
  ajv.validateSchema({ ...schema, $schema: undefined });
  // A keyword with several valid forms yields one error for each. Keep only the first.
  const errors = (ajv.errors ?? []).slice(0, MAX_VIOLATIONS * 5);
  return errors.filter((error, index) => errors[index - 1]?.instancePath !== error.instancePath);
}

/** Returns the problems that make `schema`, located at `path`, unusable. */
export function findSchemaProblems(
  schema: JsonObject,
  path: string,
  code: ErrorCode = "INVALID_SHAPE",
): Problem[] {
  if (isNestedDeeperThan(schema)) return [{ code, path, message: "The schema nests too deeply." }];
  const errors = findMetaSchemaErrors(schema);
  if (errors.length > 0) return errors.map((error) => toProblem(error, path, code));
  try {
    const validate = compileValidator(schema, true);
    // A `$ref` cycle that consumes no data overflows the stack on any value of the matching type.
    for (const probe of [null, {}, [], "", 0]) runValidator(validate, probe);
    return [];
  } catch (error) {
    const missingRef = error instanceof MissingRefError ? error.missingRef : undefined;
    const invalidText = error instanceof InvalidPatternError ? error.pattern : missingRef;
    const segments = invalidText === undefined ? [] : (findTextPath(invalidText, schema) ?? []);
    return [{ code, path: joinPath(path, ...segments), message: describeSchemaError(error) }];
  }
}
