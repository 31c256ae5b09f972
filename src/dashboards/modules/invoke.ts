import type { SchemaValidator } from "../../catalog/json-schema.ts";
import { getErrorMessage } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { ExplainedError } from "../../common/notes.ts";

/**
 * Runs a module's code. The message of a thrown error is shown to the reader too, unless it is a system error, whose
 * message names a path or an address.
 */
export async function callModule(run: () => unknown): Promise<unknown> {
  try {
    return await run();
  } catch (error) {
    if (error instanceof Error && "syscall" in error) throw error;
    throw new ExplainedError(getErrorMessage(error), getErrorMessage(error), { cause: error });
  }
}

const validatorCache = new WeakMap<JsonObject, SchemaValidator>();

/** Compiles a module's JSON Schema once. The validator library is imported on first use. */
export async function getSchemaValidator(schema: JsonObject): Promise<SchemaValidator> {
  const validate =
    validatorCache.get(schema) ?? (await import("../../catalog/json-schema.ts")).compileSchema(schema);
  validatorCache.set(schema, validate);
  return validate;
}
