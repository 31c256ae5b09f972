// Validates a module definition. An invalid one stops start-up, with a message for its author.

import { z } from "zod";
import { Refusal } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import { formatIssue, validateInput } from "../../common/validation.ts";
import type { ModuleDefinition } from "./define.ts";

/** The prefixes of the built-in steps, and the manifest's `app` name for catalog kinds. */
const RESERVED_NAMES = ["mcp", "action", "file", "data", "catalog"];

const namesSchema = z.array(z.string());
const functionSchema = z.custom((value) => typeof value === "function", "expected a function");
const jsonSchemaSchema = z.custom(isRecord, "expected a JSON Schema").optional();

const moduleSchema = z.looseObject({
  name: z
    .string()
    .regex(/^[a-z][a-z0-9-]*$/, "expected lower-case letters, digits and hyphens")
    .refine((name) => !RESERVED_NAMES.includes(name), `these names are taken: ${RESERVED_NAMES.join(", ")}`),
  public: z.boolean().optional(),
  steps: z
    .array(
      z.looseObject({
        id: z.string(),
        dataType: z.string(),
        requires: namesSchema,
        produces: namesSchema,
        optionalKeys: z.array(z.looseObject({ key: z.string() })).optional(),
        argsSchema: jsonSchemaSchema,
        timeoutMs: z.int32().positive().optional(),
        execute: functionSchema,
      }),
    )
    .optional(),
  widgets: z
    .array(
      z.looseObject({
        id: z.string(),
        requires: namesSchema,
        consumes: namesSchema.optional(),
        size: z.enum(["quarter", "third", "half", "full", "header"]),
        propsSchema: jsonSchemaSchema,
        render: functionSchema,
      }),
    )
    .optional(),
});

const createModuleError = (message: string) => new Refusal("INVALID_MODULE", { path: "module", message });

/** `source` identifies the definition in error messages, such as by its file path. */
export function assertModule(value: unknown, source: string): asserts value is ModuleDefinition {
  const { data: module, issues } = validateInput(moduleSchema, value);
  if (issues) {
    const messages = issues.map((issue) => formatIssue(issue, "The module"));
    throw createModuleError(`${source} is not a module as defineModule describes one. ${messages.join(" ")}`);
  }
  for (const definitions of [module.steps ?? [], module.widgets ?? []]) {
    const ids = definitions.map(({ id }) => id);
    const unprefixedId = ids.find((id) => !id.startsWith(`${module.name}:`));
    if (unprefixedId !== undefined)
      throw createModuleError(`${source}: the id "${unprefixedId}" must start with "${module.name}:".`);
    assertUniqueNames(ids, `${source}: the id`);
  }
}

export function assertUniqueNames(names: string[], subject: string): void {
  const duplicate = names.find((name, index) => names.indexOf(name) !== index);
  if (duplicate !== undefined) throw createModuleError(`${subject} "${duplicate}" is defined twice.`);
}
