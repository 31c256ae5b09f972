// JSON whose long number literals stay numbers with every digit. `JSON.stringify` writes them back unchanged.
import { canLosePrecision, exceedsDoublePrecision, isRecord } from "./json.ts";

/** `JSON.parse`, except that a number literal which a double would alter becomes a `JSON.rawJSON` value. */
export function parseLosslessJson(text: string): unknown {
  if (!canLosePrecision(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, { source = "" }: { source?: string } = {}) =>
    typeof value === "number" && String(value) !== source && exceedsDoublePrecision(source)
      ? JSON.rawJSON(source)
      : value,
  );
}

/** Whether `value` is a number from `parseLosslessJson`. Parsed JSON has no other object without a prototype. */
export function isRawNumber(value: unknown): value is { rawJSON: string } {
  return isRecord(value) && typeof value.rawJSON === "string" && Object.getPrototypeOf(value) === null;
}

/** Whether `value` is the string that `parseJson` returns for a long number literal. */
export function isLongNumber(value: unknown): value is string {
  return typeof value === "string" && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value) && exceedsDoublePrecision(value);
}

/**
 * Applies `convert` to each primitive and raw number in `value`. `path` is valid only during the call.
 * An object or array in which nothing changed is not copied.
 */
export function mapJsonLeaves(
  value: unknown,
  convert: (leaf: unknown, path: readonly string[]) => unknown,
  path: string[] = [],
): unknown {
  if (typeof value !== "object" || value === null || isRawNumber(value)) return convert(value, path);
  let hasChanged = false;
  const entries = Object.entries(value).map(([key, child]) => {
    path.push(key);
    const converted = mapJsonLeaves(child, convert, path);
    path.pop();
    hasChanged ||= converted !== child;
    return [key, converted] as const;
  });
  if (!hasChanged) return value;
  return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}
