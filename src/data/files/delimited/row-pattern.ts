// The regular expression of the rows that would change no statistic of a scan, so that the scan can skip them. Each
// cell that it matches is a known value, or has the shape of one and is valid in the same notation.
import { type DateOrder, toIsoDate } from "../../../values/dates.ts";
import { DOTTED_PAIR } from "../tabular/code-values.ts";
import {
  BOOLEAN,
  type ColumnStatistics,
  MAX_DISTINCT_COUNT,
  MAX_DOUBLE_DIGITS,
  parseSignedNumber,
} from "../tabular/column-statistics.ts";
import type { TableScan } from "../tabular/table-scan.ts";

/** V8 refuses much longer patterns. */
const MAX_PATTERN_LENGTH = 100_000;
const TIME_SHAPE =
  "(?:(?<timeSeparator>[T ])(?<hour>99?):99(?<second>:99(?<fraction>\\.9+)?)?(?<zone>Z|[-+]99(?::99)?| [AP]M)?)?";
const DATE_SHAPE = new RegExp(
  `^(?<first>9999|99?)(?<separator>[-/.])(?<middle>99?)\\k<separator>(?<last>9999|99?)${TIME_SHAPE}$`,
);
const MONTH_NAME = "\\p{L}{3,10}";
const NAMED_DATE_SHAPE = new RegExp(
  `^(?:(?<first>99?)(?<separator>[-/ ]|\\. )(?<middle>${MONTH_NAME})|(?<first>${MONTH_NAME})(?<separator>[-/ ]|\\. )(?<middle>99?))(?<lastSeparator>[-/ ]|[.,] )(?<last>9999|99)${TIME_SHAPE}$`,
  "u",
);
/** By the number of digits: months and the days that all of them have. 29 February is left to the scan. */
const MONTHS_AND_DAYS: Record<number, string>[][] = [
  [
    { 1: "[1-9]", 2: "0[1-9]|1[0-2]" },
    { 1: "[1-9]", 2: "0[1-9]|1\\d|2[0-8]" },
  ],
  [{ 1: "[13-9]", 2: "0[13-9]|1[0-2]" }, { 2: "29|30" }],
  [{ 1: "[13578]", 2: "0[13578]|1[02]" }, { 2: "31" }],
];
const AMBIGUOUS_MONTHS_AND_DAYS = [new Array(2).fill(MONTHS_AND_DAYS[0]?.[0])];

export interface PlainDialect {
  delimiter: string;
  lineEnd: string;
  hasQuotes: boolean;
  /** Both LF and CRLF occur. */
  hasMixedLineEnds: boolean;
  /** The indexes of the columns with a cell such as `="0012"` or `'-3`. */
  guardedColumns: Set<number>;
  /** The indexes of the columns in which a cell starts or ends with a space. */
  paddedColumns: Set<number>;
  dateOrder?: DateOrder;
}

/** The cells of a column that a pattern can match without listing them. */
export type CellKind = "words" | "numbers" | "dates";

/** Returns the fields of a date's shape, such as `99/99/9999 9:99 PM` or `Jan 9, 9999`. */
export function parseDateShape(shape: string) {
  const fields = (DATE_SHAPE.exec(shape) ?? NAMED_DATE_SHAPE.exec(shape))?.groups;
  if (!fields) return undefined;
  const {
    first = "",
    separator = "",
    middle = "",
    lastSeparator = separator,
    last = "",
    timeSeparator,
    hour,
    second,
    fraction = "",
    zone = "",
  } = fields;
  const monthName = [first, middle].find((field) => !field.startsWith("9"));
  return {
    monthName,
    /** The two digits of the month that `monthName` names. */
    monthNumber: monthName && toIsoDate(`1 ${monthName} 2000`)?.slice(5, 7),
    lastSeparator,
    first,
    separator,
    middle,
    last,
    timeSeparator,
    hour,
    second,
    fraction,
    zone,
    isYearFirst: first === "9999",
  };
}

/** Returns an alternation of token sequences in which no prefix is matched twice. */
function createTriePattern(sequences: readonly (readonly string[])[], depth = 0): string {
  const branches = [...Map.groupBy(sequences, (tokens) => tokens[depth] ?? "")].map(([token, group]) => {
    if (group.length === 1) return group[0]?.slice(depth).join("");
    return token && token + createTriePattern(group, depth + 1);
  });
  if (branches.length === 0) return "(?!)";
  return branches.length === 1 ? (branches[0] ?? "") : `(?:${branches.sort().reverse().join("|")})`;
}

const tokenizeLiteral = (text: string) => text.split("").map(RegExp.escape);

/** Whether a new value such as `1.10` can still change the column's type. */
const tracksDottedPairs = ({ dottedPairs }: ColumnStatistics) => dottedPairs.size < MAX_DISTINCT_COUNT;

function tokenizeNumberShape(shape: string, column: ColumnStatistics): string[] | undefined {
  // The digits, and not the shape, decide whether these are an IP address, an overflow, a long decimal, a version or an id.
  const dependsOnDigits =
    /^\d+(?:\.\d+){3}$|e[-+]?\d{3}/i.test(shape) ||
    (!column.hasLongDecimal && shape.replace(/[^9]/g, "").length > MAX_DOUBLE_DIGITS) ||
    (tracksDottedPairs(column) && DOTTED_PAIR.test(shape)) ||
    (column.isCode && shape.includes("."));
  if (dependsOnDigits || !parseSignedNumber(shape)) return undefined;
  const firstDigit = column.canBeSerialDates ? "[2-5]" : "[1-9]";
  return tokenizeLiteral(shape).map((token, index) =>
    shape[index] !== "9" ? token : index === shape.indexOf("9") ? firstDigit : "\\d",
  );
}

function tokenizeDateShape(
  shape: string,
  column: ColumnStatistics,
  givenOrder?: DateOrder,
): string[] | undefined {
  if (shape === "9999-99") return ["[12]\\d{3}-(?:0[1-9]|1[0-2])"];
  const fields = parseDateShape(shape);
  if (!fields) return undefined;
  const { first, middle, last, isYearFirst, timeSeparator, hour, second, fraction, zone } = fields;
  const { monthName, monthNumber = "" } = fields;
  const [order = givenOrder] = monthName ? [monthName === first ? "mdy" : "dmy"] : column.dates.proofs.keys();
  if (!isYearFirst && (order === "ymd" || !(order || column.dates.ambiguous))) return undefined;
  const separator = RegExp.escape(fields.separator);
  const isDayFirst = !isYearFirst && order === "dmy";
  const [month, day] = isYearFirst ? [middle, last] : isDayFirst ? [middle, first] : [first, middle];
  const pairs = (isYearFirst || order ? MONTHS_AND_DAYS : AMBIGUOUS_MONTHS_AND_DAYS).flatMap(
    ([months, days]) => {
      if (monthName && !new RegExp(`^(?:${months?.[2]})$`).test(monthNumber)) return [];
      const parts = [monthName ?? months?.[month.length], days?.[day.length]];
      return parts[1]
        ? (isDayFirst ? parts.reverse() : parts).map((part) => `(?:${part})`).join(separator)
        : [];
    },
  );
  const pastYears = Array.from({ length: 100 }, (_, year) => year)
    .filter((year) => column.futureDate || year > 68 || year <= new Date().getUTCFullYear() % 100)
    .map((year) => [...String(year).padStart(2, "0")]);
  const year = isYearFirst || last.length === 4 ? "[12]\\d{3}" : createTriePattern(pastYears);
  const parts = [year, RegExp.escape(fields.lastSeparator), `(?:${pairs.join("|")})`];
  const date = (isYearFirst ? parts : parts.reverse()).join("");
  if (!timeSeparator) return [date];
  const lastDigit = column.hasUnprintableTime ? "\\d" : "[1-9]";
  const [oneDigitHour, twoDigitHour] = zone.endsWith("M")
    ? ["[1-9]", "(?:0[1-9]|1[0-2])"]
    : ["\\d", "(?:[01]\\d|2[0-3])"];
  return [
    date,
    timeSeparator,
    `${hour === "9" ? oneDigitHour : twoDigitHour}:[0-5]\\d`,
    second ? ":[0-5]\\d" : "",
    fraction && `\\.\\d{${fraction.length - 2}}${lastDigit}`,
    zone.replace(":99", ":[0-5]\\d").replace(/([-+])99/, "[$1](?:0\\d|1[0-4])"),
  ].filter(Boolean);
}

/** Returns the kind of cell that `column` holds, if it holds only one. */
function getOnlyKind(column: ColumnStatistics): CellKind | undefined {
  const kinds = (["words", "numbers", "dates"] as const).filter((kind) => column[kind].first);
  const isBoolean = kinds[0] === "words" && column.words.values.values().every((word) => BOOLEAN.test(word));
  return kinds.length === 1 && !isBoolean ? kinds[0] : undefined;
}

function createCellPattern(
  column: ColumnStatistics,
  kind: CellKind | undefined,
  dialect: PlainDialect,
  index: number,
): string {
  const createPattern = (delimiter: string) => {
    const excluded = `"\\r\\n\\0${RegExp.escape(delimiter)}${column.isText ? "" : "\\d０-９"}`;
    const inner = delimiter ? `[^${excluded}]*` : `[^${excluded}]*(?:""[^${excluded}]*)*`;
    const text = `[^\\s'=${excluded}]${inner}(?<!\\s)`;
    if (column.isText) return column.hasEmptyCell ? `(?:${text}|)` : text;
    const isPlain = (cell: string) => !/^['=]|["\n]/.test(cell) && !(delimiter && cell.includes(delimiter));
    const { words, numbers, dates, placeholders } = column;
    const literals =
      kind === "words"
        ? [...words.values].filter((word) => /[\d０-９]/.test(word))
        : [...placeholders, ...(kind ? [] : [...words.values, ...numbers.values, ...dates.values])];
    if (kind === "numbers" && tracksDottedPairs(column)) literals.push(...column.dottedPairs);
    const shapes = kind ? [...column[kind].shapes].filter(isPlain) : [];
    const sequences = [
      ...shapes.map((shape) =>
        kind === "numbers"
          ? tokenizeNumberShape(shape, column)
          : tokenizeDateShape(shape, column, dialect.dateOrder),
      ),
      ...literals.filter(isPlain).map(tokenizeLiteral),
      kind === "words" ? [text] : undefined,
      column.hasEmptyCell ? [] : undefined,
    ];
    return createTriePattern(sequences.filter((tokens) => tokens !== undefined));
  };
  // Text must match in only one way, or a failing batch of lines backtracks exponentially.
  const addPadding = (pattern: string) =>
    dialect.paddedColumns.has(index) ? ` *(?! )${pattern} *` : pattern;
  const bare = createPattern(dialect.delimiter);
  const addGuards = (pattern: string, quote: string, cellEnd: string) =>
    dialect.guardedColumns.has(index)
      ? `(?:=${quote}${bare}${quote}|'(?=[-+]|\\d{1,15}(?:\\.\\d{1,9})?${cellEnd})${pattern}(?<!')|${pattern})`
      : pattern;
  const unquoted = addPadding(addGuards(bare, '"', `[${RegExp.escape(dialect.delimiter)}\\r\\n]`));
  return dialect.hasQuotes
    ? `(?:"${addPadding(addGuards(createPattern(""), '""', '"(?!")'))}"|${unquoted})`
    : unquoted;
}

/**
 * Returns the source of a pattern for one line, and for each column the kind of cell whose distinct values go uncounted
 * when a line is skipped. The pattern does not exclude the labels of totals.
 */
export function createRowPattern(scan: TableScan, dialect: PlainDialect) {
  const delimiter = RegExp.escape(dialect.delimiter);
  const lineEnd = dialect.hasMixedLineEnds ? "\\r?\\n" : RegExp.escape(dialect.lineEnd);
  const empty = `[" =']*(?![" ='])`;
  const kinds = scan.columns.map(getOnlyKind);
  const cells = scan.columns.map((column, index) => createCellPattern(column, kinds[index], dialect, index));
  // A lookahead costs a third of the scan, so there is one only for a row that the cells' patterns can match.
  const canMatch = (row: string[]) =>
    cells.every((cell, index) => {
      const regExp = new RegExp(`^${cell}$`, "i");
      return regExp.test(row[index] ?? "") || regExp.test(`"${row[index]?.replaceAll('"', '""') ?? ""}"`);
    });
  const repeatedRows = scan.repeatableRows.filter(canMatch).map((row) => {
    const index = row.findIndex(Boolean);
    return `(?:${empty}${delimiter}){${index}}${empty}(?i:${RegExp.escape(row[index]?.split('"')[0] ?? "")})(?!\\w)`;
  });
  // A row with at most one cell is blank, or may be a footer.
  const anyCell = `(?:${dialect.hasQuotes ? ' *=?(?:"[^"]*")+ *|' : ""}[^"${delimiter}\\r\\n]*)`;
  const sparseRow = cells.length > 1 ? `(?:${empty}${delimiter})*${anyCell}(?:${delimiter}${empty})*` : empty;
  const canBeSparse = scan.columns.filter(({ hasEmptyCell }) => !hasEmptyCell).length < 2;
  const exclusions = [...repeatedRows, ...(canBeSparse ? [sparseRow + lineEnd] : [])];
  const source = `${exclusions.map((pattern) => `(?!${pattern})`).join("")}${cells.join(delimiter)}${lineEnd}`;
  return source.length <= MAX_PATTERN_LENGTH ? { source, kinds } : undefined;
}
