// The entries that an account stores, and their limits.

import { z } from "zod";
import type { ErrorCode } from "../common/error-codes.ts";
import type { Problem } from "../common/errors.ts";
import type { JsonObject } from "../common/json.ts";
import type { Note } from "../common/notes.ts";
import type { EntryName, EntryType } from "../store/entries.ts";
import type { Styles } from "../widgets/kind.ts";
import { type ActionDefinition, slugSchema } from "../widgets/template/action-schema.ts";
import { createRecordSchema, jsonObjectSchema } from "../widgets/template/schema.ts";
import type { Template } from "../widgets/template/template.ts";
import type { Tokens } from "../widgets/theme/theme.ts";

export const MAX_ENTRY_BYTES = 65_536;
export const MAX_ENTRIES: Record<EntryType, number> = {
  widget: 100,
  theme: 50,
  schema: 50,
  action: 50,
  secret: 50,
};

export const IDENTIFIER = /^[a-zA-Z0-9._-]+$/;

const identifierSchema = z
  .string()
  .max(128)
  .regex(IDENTIFIER, "A name here is made of letters, digits, dots, hyphens and underscores.");

const labelFields = { label: z.string().optional(), description: z.string().optional() };

/** Accepts any value. For a field that is validated separately, with its own error code. */
const createUncheckedSchema = <Value>() => z.custom<Value>();

export const descriptorSchema = z.object({
  description: z.string(),
  dataShape: z.string().optional(),
  dataExample: z.unknown().optional(),
  hints: createRecordSchema(z.string()).optional(),
  styles: createUncheckedSchema<Styles>().optional(),
  dataSchema: jsonObjectSchema.optional(),
  dataSchemaRef: identifierSchema.optional(),
});

export const ENTRY_SCHEMAS = {
  widget: z.object({
    kind: z.string(),
    template: createUncheckedSchema<unknown>().optional(),
    load: createUncheckedSchema<unknown>().optional(),
    descriptor: descriptorSchema,
  }),
  theme: z.object({
    name: z.string(),
    ...labelFields,
    extends: identifierSchema.optional(),
    tokens: createUncheckedSchema<Tokens>(),
  }),
  schema: z.object({ name: z.string(), ...labelFields, schema: jsonObjectSchema }),
  action: z.object({
    name: z.string(),
    ...labelFields,
    definition: createUncheckedSchema<ActionDefinition>(),
  }),
};

export const NAME_SCHEMAS = {
  widget: identifierSchema,
  theme: identifierSchema,
  schema: identifierSchema,
  action: slugSchema,
};

/** The types that are imported and exported as JSON, which is all but secrets. */
export type JsonEntryType = keyof typeof ENTRY_SCHEMAS;
export type Entry<Type extends JsonEntryType> = z.output<(typeof ENTRY_SCHEMAS)[Type]>;

export interface EntryProblem extends Problem {
  /** A more specific code, such as `FORBIDDEN_TAG` under `INVALID_TEMPLATE`. */
  reason?: string;
}

/** A reference to another entry, at `path` in the referring entry. */
export interface EntryReference extends EntryName {
  path: string;
}

export function formatEntryLabel({ type, name }: { type: string; name: string }): string {
  return `${type} "${name}"`;
}

export const createNameMatcher = (expected: Partial<EntryName>) => (other: Partial<EntryName>) =>
  other.type === expected.type && other.name === expected.name;

/** Returns a problem if `entry` is new and exceeds its type's count limit. `after` ends with the new rows. */
export function findLimitProblem(
  entry: EntryName,
  before: EntryName[],
  after: EntryName[],
): EntryProblem | undefined {
  const limit = MAX_ENTRIES[entry.type];
  const index = after.filter(({ type }) => type === entry.type).findIndex(createNameMatcher(entry));
  if (index < limit || before.some(createNameMatcher(entry))) return undefined;
  const message = `An account may have ${limit} ${entry.type}s. Remove one first.`;
  return { code: "LIMIT_EXCEEDED", path: "", message };
}

/** The result of an entry's static analysis. */
export interface Inspection {
  /** Absent if the input is not an entry of a supported type. */
  type?: JsonEntryType;
  name: string;
  /** As it would be stored: without the fields that are ignored, and with every digit of its numbers. */
  source: JsonObject;
  /** `source` after `convertEntryNumbers`. */
  entry: JsonObject;
  problems: EntryProblem[];
  /** Warnings about constructs that are valid but probably unintended. */
  notes: Note[];
  references: EntryReference[];
  /** Its JSON Schemas, which are slow to check and so are checked on write only. */
  schemas: { schema: JsonObject; path: string; code: ErrorCode }[];
  template?: Template;
}
