/** The characters that `JSON.stringify` may escape. */
const ESCAPED_CHARACTER = /[^ !#-[\]-\ud7ff\ue000-\uffff]/;

function measurePrimitive(value: unknown, maxLength: number): number {
  if (typeof value === "number" && Number.isFinite(value)) return String(value).length;
  if (typeof value === "string" && (value.length > maxLength || !ESCAPED_CHARACTER.test(value)))
    return value.length + 2;
  return (JSON.stringify(value) ?? "null").length;
}

/**
 * Returns the JSON length of `value`. It stops once that exceeds `maxLength`, which bounds the time that it takes.
 * @param listKeys May cache `Object.keys`, whose time grows with an object's size whatever `maxLength` is.
 */
export function measureJsonLength(
  value: unknown,
  maxLength: number,
  listKeys: (object: object) => string[] = Object.keys,
): number {
  if (typeof value !== "object" || value === null) return measurePrimitive(value, maxLength);
  let length = 1;
  if (Array.isArray(value)) {
    // Each item takes at least one character and a comma.
    if (2 * value.length > maxLength) return Math.max(2, 2 * value.length + 1);
    for (const item of value) {
      length += measureJsonLength(item, maxLength - length, listKeys) + 1;
      if (length > maxLength) break;
    }
  } else {
    for (const key of listKeys(value)) {
      const member: unknown = Reflect.get(value, key);
      if (member !== undefined)
        length +=
          measurePrimitive(key, maxLength) + measureJsonLength(member, maxLength - length, listKeys) + 2;
      if (length > maxLength) break;
    }
  }
  return Math.max(length, 2);
}

/** The longest escape of a character, and the longest number. */
const MAX_CHARACTER_LENGTH = 6;
const MAX_SCALAR_LENGTH = 25;

/** Returns `budget` less an upper bound of the JSON length of `value`. It stops once that is negative. */
function subtractUpperBound(value: unknown, budget: number): number {
  if (typeof value === "string") return budget - MAX_CHARACTER_LENGTH * value.length - 2;
  if (typeof value !== "object" || value === null) return budget - MAX_SCALAR_LENGTH;
  let remaining = budget - 2;
  if (Array.isArray(value)) {
    for (const item of value) {
      if (remaining < 0) break;
      remaining = subtractUpperBound(item, remaining - 1);
    }
    return remaining;
  }
  for (const key in value) {
    if (remaining < 0) break;
    remaining = subtractUpperBound(Reflect.get(value, key), subtractUpperBound(key, remaining - 2));
  }
  return remaining;
}

/** The upper bound allocates nothing. Trying it first saves about a tenth of a card's render (bench/serve.bench.ts). */
export function isWithinJsonLength(value: unknown, maxLength: number): boolean {
  return subtractUpperBound(value, maxLength) >= 0 || measureJsonLength(value, maxLength) <= maxLength;
}
