// Rows such as "All regions" or "Average" are common categories, so they count as summaries only at a table's edges.
import { parseSignedNumber } from "./column-statistics.ts";
import type { Row } from "./rows.ts";
import { createSumMatcher, type Measure, parseMeasures } from "./totals.ts";

const SUM_LABEL = /^(?:all|alle|tous|toutes|todos|todas|overall|combined)\b/i;
const MEAN_LABEL = /^(?:average|avg\.?|mean|durchschnitt|mittelwert|moyenne|promedio):?$/i;
const GROUP_NOUNS =
  "items|products|categories|regions|countries|departments|groups|accounts|customers|stores|types|ages|years";
/** The labels that get a note wherever their row is kept. "All Saints" is none of them. */
const NOTED_WORDS = `all(?: (?:${GROUP_NOUNS}))?|overall|average|avg|mean|durchschnitt|mittelwert|moyenne|promedio`;
const NOTED_LABEL = new RegExp(`^(?:${NOTED_WORDS})[.:]?$`, "i");
/** Finds every such label in text of any length. */
export const SUMMARY_KEYWORD = new RegExp(`\\b(?:${NOTED_WORDS})\\b(?! \\w)`, "i");
const STATISTIC_LABEL = /^(?:min(?:imum)?|max(?:imum)?|median|count|std\.? ?dev\.?):?$/i;
const SUMMARY_LABEL = new RegExp(`${SUM_LABEL.source}|${MEAN_LABEL.source}|${STATISTIC_LABEL.source}`, "i");
/** A longer run of labelled rows is a category. */
const MAX_RUN_LENGTH = 8;

const getLabel = ({ cells }: Row) => cells[0] || cells[1] || "";
const hasNotedLabel = (row: Row) => NOTED_LABEL.test(getLabel(row)) && row.cells.some(parseSignedNumber);

/** Tracks the labelled rows among the first and the last data rows of a table. */
export class SummaryRows {
  #firstRow: Row | undefined;
  #lastRows: Row[] = [];
  #runLength = 0;
  /** The first rows with a noted label: one more than can be omitted. */
  readonly #notedRows: Row[] = [];
  #notedCount = 0;

  /** `rowIndex` is the number of data rows before `row`. */
  addRow(row: Row, rowIndex: number): void {
    if (hasNotedLabel(row) && ++this.#notedCount <= MAX_RUN_LENGTH + 2) this.#notedRows.push(row);
    if (!SUMMARY_LABEL.test(getLabel(row))) this.endRun();
    else if (rowIndex === 0) this.#firstRow = row;
    else if (++this.#runLength <= MAX_RUN_LENGTH) this.#lastRows.push(row);
    else this.#lastRows = [];
  }

  /** Returns the first row with a noted label that is not among `omittedRows`, and the number of such rows. */
  getKeptRows(omittedRows: readonly Row[]): { row: Row; count: number } | undefined {
    const row = this.#notedRows.find((noted) => !omittedRows.includes(noted));
    const omittedCount = omittedRows.filter(hasNotedLabel).length;
    return row && { row, count: this.#notedCount - omittedCount };
  }

  endRun(): void {
    if (this.#runLength > 0) [this.#lastRows, this.#runLength] = [[], 0];
  }

  get isEmpty(): boolean {
    return !this.#firstRow && this.#lastRows.length === 0;
  }

  /** Returns the rows that summarise the others. The sums of `measures` cover all `rowCount` data rows. */
  findSummaries(measures: readonly Measure[], rowCount: number): Row[] {
    const firstRows = this.#firstRow ? [this.#firstRow] : [];
    const isProven = (row: Row, excludedRows: Row[]) => {
      const otherCount = rowCount - excludedRows.length;
      const excludedValues = excludedRows.map((excluded) => parseMeasures(excluded, measures));
      const sums = measures.map(({ column, mark }, position) =>
        excludedValues.reduce((sum, values) => sum - (values[position] || 0), column.magnitudes[mark].sum),
      );
      const label = getLabel(row);
      if (otherCount < 2 || STATISTIC_LABEL.test(label)) return false;
      const divisor = MEAN_LABEL.test(label) ? otherCount : 1;
      const matchesSums = createSumMatcher(row, measures);
      return matchesSums(otherCount / divisor, (position) => (sums[position] ?? 0) / divisor);
    };
    // The run may start with data, such as "All Saints", and the first row may be data too.
    for (const leadingRows of [firstRows, []])
      for (let index = 0; index <= this.#lastRows.length; index++) {
        const lastRows = this.#lastRows.slice(index);
        const rows = [...leadingRows, ...lastRows];
        const isSummary = (row: Row) => STATISTIC_LABEL.test(getLabel(row)) || isProven(row, rows);
        if (rows.every(isSummary) && rows.some((row) => isProven(row, rows))) return rows;
      }
    return [];
  }
}
