/** The first `length` code units, or one fewer where that would cut a character in half. */
export function sliceWellFormed(text: string, length: number): string {
  const splitsPair = (text.codePointAt(length - 1) ?? 0) > 0xffff;
  return text.slice(0, splitsPair ? length - 1 : length);
}

/** At most `length` code units, ending in an ellipsis if any were left out. */
export function truncateText(text: string, length: number): string {
  return text.length <= length ? text : `${sliceWellFormed(text, length - 1)}…`;
}

/** Splits `text` into one or more chunks of at most `length` code units, never inside a surrogate pair. */
export function splitIntoChunks(text: string, length: number): string[] {
  const chunks: string[] = [];
  let start = 0;
  do {
    const chunk = sliceWellFormed(text.slice(start), length);
    chunks.push(chunk);
    start += chunk.length;
  } while (start < text.length);
  return chunks;
}

/** Such as `0.5 MB` or `256 MB`. */
export function formatMegabytes(bytes: number): string {
  return `${Number((bytes / 2 ** 20).toFixed(1))} MB`;
}

/** Converts `value` to a string: `""` for `undefined`, and compact JSON for `null`, objects and arrays. */
export function toText(value: unknown): string {
  if (typeof value === "string") return value;
  if (value === undefined) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** A count with its noun, as in `1,200 rows`. */
export function pluralizeCount(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The lower-case words of a name in any common style: `zipCode`, `zip_code` or `ZIP code`. */
export function splitWords(name: string): string[] {
  return name
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}#]+/u)
    .filter(Boolean);
}

/** Converts `name` to sentence case: `unit_price` and `unitPrice` become `Unit price`, and `pH` is unchanged. */
export function formatFieldName(name: string): string {
  return name
    .replace(/_+/g, " ")
    .replace(/^(\p{Ll}{2,})(\p{Lu}\p{Ll})/u, (_, word, next) => `${word} ${next.toLowerCase()}`)
    .replace(/^[a-z](?![A-Z])/, (first) => first.toUpperCase());
}

const MAX_LISTED_NAMES = 5;

/** Quotes the first few of `names`, and counts the rest. */
export function listNames(names: readonly string[]): string {
  const quoted = names.slice(0, MAX_LISTED_NAMES).map((name) => JSON.stringify(name.slice(0, 60)));
  const restCount = names.length - quoted.length;
  return quoted.join(", ") + (restCount > 0 ? ` and ${pluralizeCount(restCount, "other")}` : "");
}

const MAX_QUOTED_LENGTH = 60;
const MAX_QUOTED_ITEMS = 40;

/** Returns `value` as truncated JSON, for an error message. */
export function quoteValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(truncateText(value, MAX_QUOTED_LENGTH));
  return truncateText(JSON.stringify(value) ?? "nothing", MAX_QUOTED_LENGTH);
}

export function quoteValues(values: readonly unknown[]): string {
  const more = values.length > MAX_QUOTED_ITEMS ? ` and ${values.length - MAX_QUOTED_ITEMS} more` : "";
  return values.slice(0, MAX_QUOTED_ITEMS).map(quoteValue).join(", ") + more;
}
