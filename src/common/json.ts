export type JsonObject = Record<string, unknown>;

export function isRecord(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Returns the own property `key`, so that `constructor` and `__proto__` are ordinary names. */
export function getOwn<Value>(fields: Readonly<Record<string, Value>>, key: string): Value | undefined {
  return Object.hasOwn(fields, key) ? fields[key] : undefined;
}

/** Returns the value at `path`, or `undefined` if there is none. */
export function getAtPath(value: unknown, path: readonly (string | number)[]): unknown {
  let current = value;
  for (const step of path) {
    if (typeof current !== "object" || current === null) return undefined;
    current = getOwn(current as JsonObject, String(step));
  }
  return current;
}

export const MAX_DEPTH = 64;

/** Returns an array's items or an object's values. `Object.values` is several times slower for a large object. */
export function listMembers(value: object): unknown[] {
  return Array.isArray(value) ? value : Object.keys(value).map((key) => (value as JsonObject)[key]);
}

/** Whether objects and arrays nest more than `levels` deep. It never descends further than that. */
export function isNestedDeeperThan(value: unknown, levels = MAX_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (levels === 0) return true;
  for (const child of listMembers(value)) {
    if (typeof child === "object" && isNestedDeeperThan(child, levels - 1)) return true;
  }
  return false;
}

/** A number literal of at least 16 digits. A double holds every shorter one. It may also match inside a string. */
const LONG_NUMBER_LITERAL = /(?:^|[:,[\s])-?(\d[\d.]{15,})/g;
const MAX_PRECISION = 100;

function getSignificantDigits(literal: string): string {
  const digits = literal.replace(/e.*|\D/gi, "");
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return digits.slice(0, end).replace(/^0+/, "");
}

/** Whether a decimal `literal` is an unsafe integer, or has digits that the nearest double does not reproduce. */
export function exceedsDoublePrecision(literal: string): boolean {
  if (literal.length < 16) return false;
  const value = Number(literal);
  if (!/[.e]/i.test(literal)) return !Number.isSafeInteger(value);
  if (String(value) === literal) return false;
  const digits = getSignificantDigits(literal);
  if (digits.length < 16) return false;
  return digits.length > MAX_PRECISION || getSignificantDigits(value.toPrecision(digits.length)) !== digits;
}

/** Whether `JSON.parse(text)` may round a number. A number inside a string can give a false positive. */
export function canLosePrecision(text: string): boolean {
  if (!/\d[\d.]{15}/.test(text)) return false;
  for (const [, literal = ""] of text.matchAll(LONG_NUMBER_LITERAL)) {
    if (exceedsDoublePrecision(literal)) return true;
  }
  return false;
}

/**
 * `JSON.parse`, except that a number which exceeds a double's precision, such as the id 1234567890123456789, becomes
 * its source text. A browser without source text access passes no `context`, and rounds it.
 */
export function parseJson(text: string): unknown {
  if (!canLosePrecision(text)) return JSON.parse(text);
  return JSON.parse(text, function (this: JsonObject, key, value: unknown, context?: { source?: string }) {
    if (typeof value !== "number" || !context?.source || !exceedsDoublePrecision(context.source))
      return value;
    // A JSON Schema is invalid unless its bounds are numbers, and those of an int64 are this long.
    const isSchemaBound =
      /^(?:m|exclusiveM)(?:in|ax)imum$/.test(key) && /integer|number/.test(String(JSON.stringify(this.type)));
    return isSchemaBound ? value : context.source;
  });
}

/** Some hosts send an object as JSON text, at times encoded more than once. Any other value is left alone. */
export function unwrapJson(value: unknown): unknown {
  let current = value;
  for (let round = 0; round < 3 && typeof current === "string" && /^\s*["[{]/.test(current); round++) {
    try {
      current = parseJson(current);
    } catch {
      return value;
    }
  }
  return typeof current === "object" ? current : value;
}
