// The SQL counterparts of `values/compare.ts` and `values/search.ts`, so that the engine and the frame agree.
import { parseSearch } from "../values/search.ts";
import type { ParameterValue } from "./plan.ts";

/** The zero of the Arabic, Persian, Devanagari, Bengali, Thai and full-width digits. */
const OTHER_ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];
const OTHER_DIGITS = OTHER_ZEROS.flatMap((zero) =>
  Array.from({ length: 10 }, (_, digit) => String.fromCodePoint(zero + digit)),
).join("");

/** Returns a key that sorts the VARCHAR `textSql` as `compareText` does: `item 2` precedes `Item 10`. */
export function toNaturalSortKeySql(textSql: string): string {
  // DuckDB's ICU has no numeric collation, so each run of digits gets its length as a prefix.
  const prefixedSql = `CASE
    WHEN strlen(${textSql}) = length(${textSql}) AND NOT regexp_matches(${textSql}, '[0-9]') THEN ${textSql}
    ELSE array_to_string(list_transform(
      regexp_extract_all(
        CASE WHEN strlen(${textSql}) = length(${textSql}) THEN ${textSql}
        ELSE translate(${textSql}, '${OTHER_DIGITS}', '${"0123456789".repeat(OTHER_ZEROS.length)}') END,
        '[0-9]+|[^0-9]+'),
      lambda part: CASE WHEN ascii(part) BETWEEN 48 AND 57
        THEN (100 + strlen(ltrim(part, '0')))::VARCHAR || ltrim(part, '0') ELSE part END), '')
    END`;
  return `icu_sort_key(${prefixedSql}, 'en')`;
}

/** Folds the VARCHAR `textSql` as `toSearchText` does, except for width variants. NULL becomes empty text. */
export function toSearchTextSql(textSql: string): string {
  return `coalesce(lower(strip_accents(${textSql})), '')`;
}

/** Returns a predicate that holds if every word of `search` occurs in one of the VARCHAR `textSqls`. */
export function createSearchSql(
  textSqls: readonly string[],
  search: string,
  bind: (value: ParameterValue) => string,
): string {
  const textSql = toSearchTextSql(`concat_ws(chr(10), ${textSqls.join(", ") || "''"})`);
  const predicates = parseSearch(search).map(({ word, digits }) =>
    (digits ? [word, digits] : [word])
      .map((spelling) => `contains(${textSql}, strip_accents(${bind(spelling)}::VARCHAR))`)
      .join(" OR "),
  );
  return `((${predicates.join(") AND (") || "true"}))`;
}
