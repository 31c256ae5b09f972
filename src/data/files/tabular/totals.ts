// A row is a total only if its label says so and its numbers are the sums of adjacent rows, within rounding.
import { splitWords } from "../../../common/text.ts";
import type { DecimalMark } from "../../../values/numbers.ts";
import { type ColumnStatistics, parseSignedNumber } from "./column-statistics.ts";
import type { Row } from "./rows.ts";

const LATIN_WORDS =
  "(?:sub|sous)?-? ?tota(?:ls?|le|al|ux)|sum|(?:zwischen|gesamt|end)?summe|(?:ins)?gesamt(?:ergebnis)?|som?ma|suma|razem";
const OTHER_WORDS = "итого|всего|[合小総总][計计]";
const TOTAL_WORD = `(?:${LATIN_WORDS}|${OTHER_WORDS})`;
/** Finds every cell that `findTotalLabel` can accept, in text of any length. */
export const TOTAL_KEYWORD = new RegExp(
  `tota[lau]|summe|gesamt|\\b(?:suma?|som?ma|razem)\\b|${OTHER_WORDS}`,
  "i",
);
const BARE_LABEL = new RegExp(
  `^[*=\\s-]*(?:grand |overall )?${TOTAL_WORD}(?: général| general| geral)?[*=:\\s-]*$`,
  "i",
);
const QUALIFIED_LABEL = new RegExp(`^[*=\\s-]*(?:grand )?${TOTAL_WORD}[ :(]|[ (]${TOTAL_WORD}[*:)]*$`, "i");
/** A total row holds a ratio or a mean in such a column, and not a sum. */
const NON_ADDITIVE_WORD =
  /^(?:price|rate|ratio|avg|average|mean|median|margin|share|percent|pct|per|growth|change|min|max|balance|rank|#|no|nr)$/;
/** How many earlier totals are tried as the start of a total's range. */
const MAX_RANGE_COUNT = 200;

/** The running totals of the data rows before some row. */
export interface RunningTotals {
  rowCount: number;
  /** For each column, under each decimal mark. */
  sums: Record<DecimalMark, number>[];
}

export interface TotalCandidate extends Row {
  label: string;
  before: RunningTotals;
  /** The totals of the rows directly above it that belong to the group that it names. */
  group?: RunningTotals;
}

/** A column of numbers. */
export interface Measure {
  index: number;
  mark: DecimalMark;
  column: ColumnStatistics;
}

/** Returns the cell that labels `row` as a total, if the label is bare or `row` has a number. */
export function findTotalLabel({ cells }: Row): string | undefined {
  // A remark such as "paid in total" beside a full record is no label.
  const isLabel = (cell: string) =>
    TOTAL_KEYWORD.test(cell) &&
    (BARE_LABEL.test(cell) ||
      (QUALIFIED_LABEL.test(cell) && cell === cells.find((other) => /\p{L}/u.test(other))));
  const label = cells.find(isLabel);
  return label !== undefined && (BARE_LABEL.test(label) || cells.some(parseSignedNumber)) ? label : undefined;
}

/** Returns the cells that can name a group, as in `North Total,,30` or `North,Total,,30`. A full row has none. */
function getGroupCells({ cells }: Row): string[] {
  return cells.includes("")
    ? cells.filter((cell) => /\p{L}/u.test(cell) && !BARE_LABEL.test(cell) && !parseSignedNumber(cell))
    : [];
}

/** Sums the last of `previousRows` that belong to the group that `row` names. Not every group has a subtotal. */
export function sumGroup(row: Row, previousRows: readonly string[][]): RunningTotals | undefined {
  const groupCells = getGroupCells(row);
  const lastRow = previousRows.at(-1) ?? [];
  const keyIndex = lastRow.findIndex(
    (key) => /\p{L}/u.test(key) && groupCells.some((cell) => ` ${cell} `.includes(` ${key} `)),
  );
  if (keyIndex === -1) return undefined;
  const members = previousRows.slice(
    previousRows.findLastIndex((cells) => cells[keyIndex] !== lastRow[keyIndex]) + 1,
  );
  const sums = lastRow.map((_, index) => {
    const numbers = members.map((cells) => parseSignedNumber(cells[index] ?? ""));
    const getSum = (mark: DecimalMark) => numbers.reduce((sum, number) => sum + (number?.[mark] || 0), 0);
    return { ".": getSum("."), ",": getSum(",") };
  });
  return { rowCount: members.length, sums };
}

/** Returns the numbers of `row`, one for each measure. A cell without a number is NaN. */
export function parseMeasures({ cells }: Row, measures: readonly Measure[]): number[] {
  return measures.map(({ index, mark }) => parseSignedNumber(cells[index] ?? "")?.[mark] ?? Number.NaN);
}

/** Returns a test of whether `row` totals `rowCount` rows, whose sum in the measure at `position` is `getSum(position)`. */
export function createSumMatcher(row: Row, measures: readonly Measure[]) {
  const values = parseMeasures(row, measures);
  const figures = measures.flatMap(({ index, mark, column }, position) => {
    const value = values[position] ?? Number.NaN;
    if (Number.isNaN(value)) return [];
    const { scale, sum } = column.magnitudes[mark];
    const totalScale = row.cells[index]?.split(mark)[1]?.match(/^\d*/)?.[0].length ?? 0;
    return {
      position,
      value,
      rowUnit: 10 ** -scale,
      totalUnit: 10 ** -totalScale,
      maxRelativeError: scale > 0 ? 0.03 : 0.011,
      floatError: 1e-12 * Math.abs(sum) + 1e-9,
      isAdditive: !(
        column.isCode ||
        column.units.has("%") ||
        column.name.includes("%") ||
        splitWords(column.name).some((word) => NON_ADDITIVE_WORD.test(word))
      ),
    };
  });
  return (rowCount: number, getSum: (position: number) => number): boolean => {
    // Each row is off by at most half of its last digit, and the errors of many rows mostly cancel.
    const unitCount = Math.min(rowCount / 2, 1.5 * Math.sqrt(rowCount));
    let balance = 0;
    for (const { position, value, rowUnit, totalUnit, maxRelativeError, floatError, isAdditive } of figures) {
      const sum = getSum(position);
      const tolerance =
        Math.min(unitCount * rowUnit + totalUnit / 2, Math.abs(sum) * maxRelativeError) + floatError;
      const isMean = Math.abs(value - sum / rowCount) <= Math.min(rowUnit, totalUnit) / 2;
      if (Math.abs(value - sum) > tolerance) balance -= Number(isAdditive && !isMean);
      // Zero is the sum of any column without figures.
      else if (value !== 0 || figures.length === 1) balance++;
    }
    return balance > 0;
  };
}

/**
 * Returns, for each candidate that totals the rows on one side of it, the number of those rows. `candidates` are
 * ordered away from `origin`, which is the start of the table for totals below their rows, and else its end.
 */
function matchRanges(
  candidates: readonly TotalCandidate[],
  origin: RunningTotals,
  measures: readonly Measure[],
) {
  const rowCounts = new Map<TotalCandidate, number>();
  const direction = origin.rowCount === 0 ? 1 : -1;
  /** The candidates that matched nothing. A later total may include them as data. */
  let unmatched = { rowCount: 0, sums: measures.map(() => 0) };
  /** Returns the running totals without and with the unmatched candidates. */
  const createBoundary = ({ rowCount, sums }: RunningTotals) => {
    const data = {
      rowCount: direction * rowCount,
      sums: measures.map(({ index, mark }) => direction * (sums[index]?.[mark] ?? 0)),
    };
    const allSums = data.sums.map((sum, position) => sum + (unmatched.sums[position] ?? 0));
    return { data, all: { rowCount: data.rowCount + unmatched.rowCount, sums: allSums } };
  };
  const starts = [createBoundary(origin)];
  for (const candidate of candidates) {
    const end = createBoundary(candidate.before);
    const matchesSums = createSumMatcher(candidate, measures);
    const matchRange = (from: typeof unmatched, to: typeof unmatched) => {
      const rowCount = to.rowCount - from.rowCount;
      return matchesSums(rowCount, (position) => (to.sums[position] ?? 0) - (from.sums[position] ?? 0))
        ? rowCount
        : 0;
    };
    // The nearest range is a subtotal's, and the first one is the grand total's.
    for (let index = starts.length - 1; index >= 0; index--) {
      if (starts.length - index > MAX_RANGE_COUNT) index = 0;
      const start = starts[index];
      if (!start || start.data.rowCount === end.data.rowCount) continue;
      const rowCount = matchRange(start.data, end.data) || matchRange(start.all, end.all);
      if (rowCount === 0) continue;
      rowCounts.set(candidate, rowCount);
      starts.length = index + 1;
      break;
    }
    const { group } = candidate;
    if (group && direction === 1 && !rowCounts.has(candidate)) {
      const sums = measures.map(({ index, mark }) => group.sums[index]?.[mark] ?? 0);
      if (matchesSums(group.rowCount, (position) => sums[position] ?? 0))
        rowCounts.set(candidate, group.rowCount);
    }
    if (!rowCounts.has(candidate)) {
      const sums = parseMeasures(candidate, measures).map(
        (value, position) => (value || 0) + (unmatched.sums[position] ?? 0),
      );
      unmatched = { rowCount: unmatched.rowCount + 1, sums };
    }
    starts.push(createBoundary(candidate.before));
  }
  return rowCounts;
}

/** Whether `findTotals` can read the `group` of some candidate, which it does only if no range matches. */
export function dependsOnGroups(
  candidates: readonly TotalCandidate[],
  measures: readonly Measure[],
): boolean {
  const hasGroupCells = (candidate: Row) => getGroupCells(candidate).length > 0;
  if (!candidates.some(hasGroupCells)) return false;
  const ungrouped = candidates.map((candidate) => ({ ...candidate, group: undefined }));
  const rowCounts = matchRanges(ungrouped, { rowCount: 0, sums: [] }, measures);
  return ungrouped.some((candidate) => !rowCounts.has(candidate) && hasGroupCells(candidate));
}

/** Returns the candidates that are totals. `end` holds the running totals of all data rows. */
export function findTotals(
  candidates: readonly TotalCandidate[],
  end: RunningTotals,
  measures: readonly Measure[],
): Set<TotalCandidate> {
  const below = matchRanges(candidates, { rowCount: 0, sums: [] }, measures);
  const above =
    below.size < candidates.length
      ? matchRanges(candidates.toReversed(), end, measures)
      : new Map<TotalCandidate, number>();
  // A report puts its subtotals on one side. Its grand total may be on the other.
  const [primary, secondary] = below.size >= above.size ? [below, above] : [above, below];
  const rowCounts = new Map([
    ...secondary.entries().filter(([, rowCount]) => rowCount >= end.rowCount),
    ...primary,
  ]);
  // "Total Wine" can equal the one row before it by chance.
  const hasProvenTotal = rowCounts.values().some((rowCount) => rowCount > 1);
  const isMatch = (candidate: TotalCandidate) =>
    rowCounts.has(candidate) &&
    (hasProvenTotal || BARE_LABEL.test(candidate.label) || candidate.cells.includes(""));
  // A label that mostly fails the arithmetic is a company or a category, also where it agrees by chance.
  const groups = Map.groupBy(
    candidates,
    ({ label, cells }) => `${label.toLowerCase()} ${cells.map((cell) => Number(cell !== "")).join("")}`,
  );
  return new Set(
    groups.values().flatMap((group) => {
      const matches = group.filter(isMatch);
      return matches.length * 2 >= group.length ? matches : [];
    }),
  );
}
