import { isRecord, MAX_DEPTH } from "./json.ts";

/**
 * Converts a value from user code to JSON, so that a widget renders a database driver's date identically before and
 * after the view is stored. A value that is already JSON is not copied.
 */
export function toJsonValue(value: unknown, remainingDepth = MAX_DEPTH): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  if (typeof value === "function" || typeof value === "symbol") return null;
  if (typeof value !== "object" || value === null) return value;
  if (remainingDepth === 0)
    throw new Error(`The data refers to itself or nests more than ${MAX_DEPTH} levels deep.`);
  if ("toJSON" in value && typeof value.toJSON === "function")
    return toJsonValue(value.toJSON(), remainingDepth - 1);
  if (value instanceof Map) return toJsonValue(Object.fromEntries(value), remainingDepth - 1);
  if (value instanceof Set) return toJsonValue([...value], remainingDepth - 1);
  return mapChildren(value, (child) => toJsonValue(child, remainingDepth - 1));
}

/** Maps the items of an array or the fields of an object. Returns `value` itself if no child changed. */
export function mapChildren(value: unknown, transform: (child: unknown) => unknown): unknown {
  const children = Array.isArray(value) ? value : isRecord(value) ? Object.values(value) : [];
  const transformed = children.map((child) => transform(child));
  if (transformed.every((child, index) => child === children[index])) return value;
  if (!isRecord(value)) return transformed;
  return Object.fromEntries(Object.keys(value).map((name, index) => [name, transformed[index]]));
}
