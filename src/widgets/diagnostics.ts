// The diagnostics that the hints of several kinds have in common.
import { isRecord, type JsonObject } from "../common/json.ts";
import { findClosestMatch } from "../common/suggestions.ts";
import { parseFormat } from "../values/format.ts";
import type { Diagnostic } from "./kind.ts";

const MAX_LISTED_FIELDS = 12;
const MAX_LIST_LENGTH = 300;
/** Each diagnostic lists the valid names, so their count must not grow with the input. */
export const MAX_DIAGNOSTICS = 20;
/** Suggesting compares a name with every field, so it stops where that would take long. */
const MAX_COMPARED_FIELDS = 200;

export function createInvalidValueDiagnostic(hint: string, expected: string): Diagnostic {
  return { hint, code: "INVALID_VALUE", message: `Expected ${expected}.` };
}

/** A note that a hint names a field which the data lacks. */
export function createNoMatchDiagnostic(hint: string, name: string, fields: readonly string[]): Diagnostic {
  const suggestion = findClosestMatch(name, fields.slice(0, MAX_COMPARED_FIELDS));
  const list = fields.slice(0, MAX_LISTED_FIELDS).join(", ");
  const isTruncated = fields.length > MAX_LISTED_FIELDS || list.length > MAX_LIST_LENGTH;
  const listed = list.slice(0, MAX_LIST_LENGTH) + (isTruncated ? ", …" : "");
  const advice = suggestion ? `Did you mean "${suggestion}"?` : `It has: ${listed || "none"}.`;
  const message = `The data has no field "${name}". ${advice}`;
  return { hint, code: "NO_MATCH", message, ...(suggestion && { suggestion }) };
}

/** Reports the `names` that are not in `fields`. */
export function diagnoseNames(hint: string, names: string[], fields: readonly string[]): Diagnostic[] {
  const known = new Set(fields);
  const missCount = names.filter((name) => !known.has(name)).slice(0, MAX_DIAGNOSTICS);
  return missCount.map((name) => createNoMatchDiagnostic(hint, name, fields));
}

/** Diagnoses a hint that maps field names to settings. `check` validates the setting of an existing field. */
export function diagnoseByField(
  hints: JsonObject | undefined,
  name: string,
  fields: readonly string[],
  check: (setting: unknown, hint: string, field: string) => Diagnostic | undefined,
): Diagnostic[] {
  const settings = hints?.[name];
  if (settings === undefined) return [];
  if (!isRecord(settings))
    return [createInvalidValueDiagnostic(name, "an object with field names as its keys")];
  const known = new Set(fields);
  let missCount = 0;
  return Object.entries(settings).flatMap(([field, setting]) => {
    const hint = `${name}.${field}`;
    if (known.has(field)) return check(setting, hint, field) ?? [];
    return ++missCount > MAX_DIAGNOSTICS ? [] : createNoMatchDiagnostic(hint, field, fields);
  });
}

export function diagnoseFormats(hints: JsonObject | undefined, fields: readonly string[]): Diagnostic[] {
  return diagnoseByField(hints, "formats", fields, (setting, hint) => {
    const format = parseFormat(setting);
    return typeof format === "string" ? { hint, code: "INVALID_VALUE", message: format } : undefined;
  });
}

/** A note when a hint is set to none of its choices. */
export function diagnoseChoice(
  hints: JsonObject | undefined,
  hint: string,
  choices: readonly string[],
): Diagnostic[] {
  const value = hints?.[hint];
  if (value === undefined || choices.some((choice) => choice === value)) return [];
  const suggestion = typeof value === "string" ? findClosestMatch(value, choices) : undefined;
  return [
    {
      ...createInvalidValueDiagnostic(hint, `one of ${choices.join(", ")}`),
      ...(suggestion && { suggestion }),
    },
  ];
}
