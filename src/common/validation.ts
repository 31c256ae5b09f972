// The one place where Zod's issues become messages.
import { z } from "zod";
import { Refusal } from "./errors.ts";
import { isNestedDeeperThan, isRecord, type JsonObject, MAX_DEPTH } from "./json.ts";
import { formatSuggestion } from "./suggestions.ts";
import { truncateText } from "./text.ts";

export interface InputIssue {
  type: "missing" | "unknown" | "invalid";
  /** For an unknown field, it ends in that field's name. */
  path: string[];
  /** One or more sentences that do not name `path`. */
  reason: string;
}

export type Validation<Output> =
  { data: Output; issues?: undefined } | { data?: undefined; issues: [InputIssue, ...InputIssue[]] };

/** Any JSON object, returned by reference. `z.record` would copy it and lose a key named `__proto__`. */
export const jsonObjectSchema = z.custom<JsonObject>(isRecord, "expected an object").meta({ type: "object" });

const MAX_NAME_LENGTH = 80;
const MAX_REASON_LENGTH = 600;

function describeUnknownField(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "unrecognized_keys" || !(issue.inst instanceof z.ZodObject)) return undefined;
  const knownNames = Object.keys(issue.inst.shape);
  const name = truncateText(issue.keys[0] ?? "", MAX_NAME_LENGTH);
  return `"${name}" is not a field here. The fields are ${knownNames.join(", ") || "none"}.${formatSuggestion(name, knownNames)}`;
}

function toInputIssue(issue: z.core.$ZodIssue): InputIssue {
  const path = issue.path.map(String);
  if (issue.code === "unrecognized_keys") {
    return {
      type: "unknown",
      path: [...path, truncateText(issue.keys[0] ?? "", MAX_NAME_LENGTH)],
      reason: issue.message,
    };
  }
  const isMissing = issue.input === undefined && issue.code !== "invalid_union";
  const hasOwnMessage = !/^Invalid (input|option)\b/.test(issue.message);
  const reason = truncateText(issue.message, MAX_REASON_LENGTH)
    .replace(/^Invalid (\w+:|discriminator value\.) /, "")
    .replace(/^\p{Ll}/u, (letter) => letter.toUpperCase())
    .replace(/(?<![.?…])$/, ".");
  if (!isMissing) return { type: "invalid", path, reason };
  return { type: "missing", path, reason: hasOwnMessage ? reason : "This field is required." };
}

/** Returns the parsed `value`, or every way in which it breaks `schema`. */
export function validateInput<Schema extends z.core.$ZodType>(
  schema: Schema,
  value: unknown,
): Validation<z.output<Schema>> {
  const result = z.safeParse(schema, value);
  if (result.success) return { data: result.data };
  // Parsed again, because these options slow down a parse that succeeds.
  const { error = result.error } = z.safeParse(schema, value, {
    error: describeUnknownField,
    reportInput: true,
  });
  return { issues: error.issues.map(toInputIssue) as [InputIssue, ...InputIssue[]] };
}

/** Returns `issue` as a message that names its path. `subject` names the whole input. */
export function formatIssue({ type, path, reason }: InputIssue, subject = "The input"): string {
  const name = path.length > 0 ? `"${truncateText(path.join("."), 200)}"` : subject;
  if (type === "missing") return `${name} is required.`;
  return type === "unknown" && path.length === 1 ? reason : `${name}: ${reason}`;
}

/** Returns the parsed `request`, or throws a `VALIDATION_ERROR` that names its first wrong field. */
export function parseRequest<Schema extends z.ZodType>(schema: Schema, request: unknown): z.output<Schema> {
  if (isNestedDeeperThan(request)) {
    throw new Refusal("VALIDATION_ERROR", {
      message: `The request nests more than ${MAX_DEPTH} levels deep.`,
    });
  }
  const { data, issues } = validateInput(schema, request);
  if (!issues) return data;
  const [issue] = issues;
  throw new Refusal("VALIDATION_ERROR", {
    path: truncateText(issue.path.join("."), 200),
    message: formatIssue(issue, "The request"),
  });
}
