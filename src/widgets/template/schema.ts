// Checks of JSON that people and models write, with messages that say what would be right.

import { z } from "zod";
import type { ErrorCode } from "../../common/error-codes.ts";
import type { Problem } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import { truncateText } from "../../common/text.ts";
import { validateInput } from "../../common/validation.ts";
import { compilePath, joinPath } from "./path.ts";

function collectIssues(schema: z.ZodType, value: unknown): { path: string[]; message: string }[] {
  return validateInput(schema, value).issues?.map(({ path, reason }) => ({ path, message: reason })) ?? [];
}

/** Whether the value, which lies at `path`, has the shape. If not, it adds the reasons to `problems`. */
export function validateSchema<Shape extends z.ZodType>(
  schema: Shape,
  value: unknown,
  { code, path, problems }: { code: ErrorCode; path: string; problems: Problem[] },
): value is z.output<Shape> {
  const issues = collectIssues(schema, value);
  for (const issue of issues)
    problems.push({ code, path: joinPath(path, ...issue.path), message: issue.message });
  return issues.length === 0;
}

/** A shape that depends on the value. Its messages are those of the one meant, where a union's would be vague. */
export function createDynamicSchema<Shape extends z.ZodType>(selectSchema: (value: unknown) => Shape) {
  return z.custom<z.output<Shape>>().superRefine((value, context) => {
    for (const issue of collectIssues(selectSchema(value), value))
      context.addIssue({ code: "custom", ...issue });
  });
}

export const jsonObjectSchema = z.custom<Record<string, unknown>>(isRecord, "Expected an object.");

/** Zod's own record passes over a key named `__proto__` without checking its value. */
export function createRecordSchema<Value extends z.ZodType>(values: Value, keys: z.ZodType = z.string()) {
  return z
    .custom<Record<string, z.output<Value>>>(isRecord, "Expected an object.")
    .superRefine((record, context) => {
      for (const [key, value] of Object.entries(record)) {
        for (const { path, message } of [...collectIssues(keys, key), ...collectIssues(values, value)]) {
          context.addIssue({ code: "custom", path: [key, ...path], message });
        }
      }
    });
}

export function describeInvalidPath(path: string, reason: string): string {
  return `"${truncateText(path, 60)}" is not a path: ${reason}.`;
}

export const dataPathSchema = z.string().superRefine((path, context) => {
  const reader = compilePath(path);
  if (typeof reader === "string")
    context.addIssue({ code: "custom", message: describeInvalidPath(path, reader) });
});
