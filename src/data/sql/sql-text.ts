// Lexical helpers for a caller's SQL. They decide nothing about access: the parse tree does.
import { hasErrorCode, Refusal } from "../../common/errors.ts";

/** A half-open range of UTF-16 indexes. */
export interface Span {
  start: number;
  end: number;
}

export interface Token extends Span {
  text: string;
}

export interface Edit extends Span {
  text: string;
}

/** An unterminated string extends to the end of the text, so that no character is scanned twice. */
const TOKEN_PATTERN =
  /[ \t-\r]+|--[^\n\r]*|\/\*|[eE]'(?:[^'\\]|\\.|'')*'?|(?:'[^']*'?)+|(?:"[^"]*"?)+|(\$(?:[\p{L}_][\p{L}\d_]*)?\$).*?(?:\1|$)|[\p{L}\d_][\p{L}\d_$]*|[=!<>]=|<>|./suy;
/** DuckDB replaces these with one byte before parsing, which would shift the locations in the parse tree. */
const UNICODE_SPACE = /^[\u00a0\u2000-\u200f\u202f\u205f\u2060\u3000\ufeff]$/;
const EXCERPT_RADIUS = 60;

/** Block comments nest. */
function findCommentEnd(sql: string, start: number): number {
  const delimiter = /\/\*|\*\//g;
  delimiter.lastIndex = start;
  let depth = 0;
  for (let match = delimiter.exec(sql); match; match = delimiter.exec(sql)) {
    depth += match[0] === "/*" ? 1 : -1;
    if (depth === 0) return delimiter.lastIndex;
  }
  return sql.length;
}

/** Returns the tokens of `sql`, without comments and ASCII whitespace. */
export function tokenizeSql(sql: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0, end = 0; start < sql.length; start = end) {
    TOKEN_PATTERN.lastIndex = start;
    const [text = ""] = TOKEN_PATTERN.exec(sql) ?? [];
    end = text === "/*" ? findCommentEnd(sql, start) : start + text.length;
    if (!/^([ \t-\r]|--|\/\*)/.test(text)) tokens.push({ text, start, end });
  }
  return tokens;
}

/** Replaces leading and trailing semicolons, and Unicode spaces between tokens, with spaces. No index changes. */
export function normalizeSql(sql: string): string {
  const tokens = tokenizeSql(sql);
  const isContent = ({ text }: Token) => text !== ";" && !UNICODE_SPACE.test(text);
  const [firstIndex, lastIndex] = [tokens.findIndex(isContent), tokens.findLastIndex(isContent)];
  const characters = sql.toWellFormed().split("");
  for (const [index, { text, start }] of tokens.entries()) {
    if (index < firstIndex || index > lastIndex || UNICODE_SPACE.test(text)) characters[start] = " ";
  }
  return characters.join("");
}

/** DuckDB compares identifiers without regard to the case of ASCII letters only. */
export const foldIdentifier = (name: string) => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** Returns `name` as it is written in SQL, with quotes only if it needs them. */
export const formatIdentifier = (name: string) =>
  /^[a-z_]\w*$/i.test(name) ? name : `"${name.replaceAll('"', '""')}"`;

/** Returns the line and column of `index` in `sql`, and that line with a caret under the column. */
function formatPosition(sql: string, index: number): string {
  const lines = sql.slice(0, index).split("\n");
  const before = lines.at(-1) ?? "";
  const [after = ""] = sql.slice(index, index + EXCERPT_RADIUS).split(/\r?\n/);
  const prefix = before.slice(-EXCERPT_RADIUS).replaceAll("\t", " ");
  return `At line ${lines.length}, column ${before.length + 1}:\n${prefix}${after}\n${" ".repeat(prefix.length)}^`.toWellFormed();
}

/** `sqlIndex` is the position of the error. `appendix` is printed after that position. */
export function createSqlError(message: string, sqlIndex?: number, appendix?: string): Refusal {
  return new Refusal("INVALID_QUERY", { path: "sql", message, details: { sqlIndex, appendix } });
}

/** Returns the arguments of `createSqlError`. Throws `error` itself if it is of another kind. */
export function unpackSqlError(error: unknown): { message: string; sqlIndex?: number; appendix?: string } {
  if (!hasErrorCode(error, "INVALID_QUERY")) throw error;
  return { message: error.message, ...error.details };
}

/** Throws `error` with its position in `sql`, the caller's own text, as part of its message. */
export function throwWithPosition(error: unknown, sql: string): never {
  const { message, sqlIndex, appendix } = unpackSqlError(error);
  const position = sqlIndex === undefined ? undefined : formatPosition(sql, sqlIndex);
  throw createSqlError([message, position, appendix].filter(Boolean).join("\n"));
}

/** Calls `processSql` with `edits`, which do not overlap, applied. The position of its error is converted to one in `sql`. */
export async function withEdits<Result>(
  sql: string,
  edits: readonly Edit[],
  processSql: (editedSql: string) => Promise<Result>,
): Promise<Result> {
  const sorted = edits.toSorted((a, b) => a.start - b.start);
  function toSourceIndex(index: number): number {
    let shift = 0;
    for (const { start, end, text } of sorted) {
      if (index < start + shift) break;
      if (index < start + shift + text.length) return start;
      shift += text.length - (end - start);
    }
    return index - shift;
  }
  const pieces = sorted.map(({ start, text }, index) => sql.slice(sorted[index - 1]?.end ?? 0, start) + text);
  try {
    return await processSql(pieces.join("") + sql.slice(sorted.at(-1)?.end ?? 0));
  } catch (error) {
    const { message, sqlIndex, appendix } = unpackSqlError(error);
    throw createSqlError(message, sqlIndex === undefined ? undefined : toSourceIndex(sqlIndex), appendix);
  }
}
