// Represents field text that starts as JSON and does not parse. A draft stores it as the field's value, so it
// persists after the field unmounts, and `callOperation` rejects it.

import { type Problem, Refusal } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import { parseJsonText } from "./json-text.ts";

export interface InvalidJson {
  $invalidJson: string;
}

export function isInvalidJson(value: unknown): value is InvalidJson {
  return isRecord(value) && typeof value.$invalidJson === "string";
}

export function describeInvalidJson({ $invalidJson: text }: InvalidJson): string {
  return `Not JSON yet. ${parseJsonText(text).syntaxError?.message} To enter it as text, put it in double quotes.`;
}

/** Returns a problem for each `InvalidJson` in `value`. */
export function findInvalidJson(value: unknown, path: string[] = []): Problem[] {
  if (isInvalidJson(value))
    return [{ code: "INVALID_JSON", path: path.join("."), message: describeInvalidJson(value) }];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => findInvalidJson(child, [...path, key]));
}

/** Throws an `INVALID_JSON` refusal for the first `InvalidJson` in `value`. */
export function assertValidJson(value: unknown): void {
  const [problem] = findInvalidJson(value);
  if (problem)
    throw new Refusal(problem.code, { path: problem.path, message: `${problem.path}: ${problem.message}` });
}

/** Expands the collapsed sections around the first field that holds invalid JSON, and focuses it. */
export function focusInvalidJsonField(): void {
  const field = document.querySelector<HTMLElement>("[data-invalid-json]");
  for (let parent = field?.parentElement; parent; parent = parent.parentElement) {
    if (parent instanceof HTMLDetailsElement) parent.open = true;
  }
  field?.focus();
}
