// What the cells of one column show about its type. It takes bounded memory, and the order of the cells has no effect.
import { splitWords } from "../../../common/text.ts";
import { type DateOrder, needsDateOrder, toIsoDate } from "../../../values/dates.ts";
import { isMissing } from "../../../values/missing.ts";
import {
  type DecimalMark,
  isIdentifier,
  parseWrittenNumber,
  toDecimalLiteral,
  type WrittenNumber,
} from "../../../values/numbers.ts";
import type { ReadOptions } from "../options.ts";
import { DOTTED_PAIR } from "./code-values.ts";
import { type Citation, copyText } from "./rows.ts";

/** Distinct values are counted up to here. A column that reaches it with words is text, whatever else it holds. */
export const MAX_DISTINCT_COUNT = 100;
/** A double keeps this many significant digits of its own decimal form. */
export const MAX_DOUBLE_DIGITS = 17;
export const MAX_SHAPE_COUNT = 400;
/** An hour 24, a leap second, or an offset that no zone has. DuckDB does not cast all of them. */
export const OVERFLOWING_TIME = /T24|:[6-9]\d|:\d\d(?:\.\d+)?[-+](?:1[6-9]|[2-9])/;
/** A number whose sign, length and position of the point determine its notation. */
const PLAIN_NUMBER = /^-?[1-9]\d{0,8}(?:\.\d{1,6})?$/;
const MAX_KNOWN_DATE_COUNT = 2000;
const DECIMAL_MARKS = [".", ","] as const;
export const BOOLEAN = /^(?:true|false)$/i;
const LEDGER_SUFFIX = /(?<=[\d)]|\p{Sc}) ?(CR|DR)\.?$/iu;
/** The last word of a column in which `1.10` differs from `1.1`. */
const OUTLINE_NAME = /^(?:version|ver|release|build|revision|firmware|section|chapter|clause|paragraph|wbs)$/;
/** The last word of a column in which `12E3` and `(212)` are no numbers. */
const CODE_NAME =
  /(?:^| )(?:u?id|code|sku|zip|zipcode|postcode|plz|fips|ean|upc|isbn|phone|tel|fax|ref|serial|part|icd)$|\w (?:no|nr|number|#)$/;
/** The ISO 8601 text that DuckDB prints for a `TIMESTAMP` or `TIMESTAMPTZ`. */
export const PRINTED_TIME = /T(?!24)\d\d:\d\d:[0-5]\d(?:\.\d{0,5}[1-9])?Z?$/;

/** Returns `cell` with each digit replaced by 9. Cells of one shape share their notation. */
const getShape = (cell: string) => cell.replace(/\d/g, "9");

/** The same, but leading zeros stay: `0.123` proves the decimal mark, and `1.234` does not. */
function getNumberShape(cell: string): string {
  const index = cell.search(/[1-9]/);
  return index === -1 ? cell : cell.slice(0, index) + getShape(cell.slice(index));
}

/** Returns whichever of the two citations is earlier in the file. */
const getEarlier = (known: Citation | undefined, text: string, line: number) =>
  known && known.line <= line ? known : { text, line };

/** Splits `120.50 DR` into the amount and its side of the ledger. */
export function splitLedgerSuffix(cell: string): { amount: string; side?: string } {
  const match = /r\.?$/i.test(cell) ? LEDGER_SUFFIX.exec(cell) : null;
  return match ? { amount: cell.slice(0, match.index), side: match[1]?.toUpperCase() } : { amount: cell };
}

/** Parses a number under both decimal marks. A debit is negative. */
export function parseSignedNumber(cell: string): WrittenNumber | undefined {
  const { amount, side } = splitLedgerSuffix(cell);
  const number = parseWrittenNumber(amount);
  return number && side === "DR" ? { ...number, ".": -number["."], ",": -number[","] } : number;
}

/** The cells of one kind: numbers, dates or words. */
class CellGroup<Notation = never> {
  readonly values = new Set<string>();
  readonly shapes = new Set<string>();
  first?: Citation;
  /** For each notation, the first cell that is valid only in it. */
  readonly proofs = new Map<Notation, Citation>();
  /** The first cell that is valid in both notations, with different results. */
  ambiguous?: Citation;

  add(cell: string, line: number): void {
    if (this.values.size < MAX_DISTINCT_COUNT && !this.values.has(cell)) this.values.add(copyText(cell));
    this.first = getEarlier(this.first, cell, line);
  }

  addShape(shape: string): void {
    if (this.shapes.size < MAX_SHAPE_COUNT) this.shapes.add(shape);
  }

  /** `proven` is the only notation in which `cell` is valid, if it is valid in only one. */
  addEvidence(cell: string, line: number, proven: Notation | undefined): void {
    if (proven === undefined) this.ambiguous = getEarlier(this.ambiguous, cell, line);
    else this.proofs.set(proven, getEarlier(this.proofs.get(proven), cell, line));
  }
}

/** The numbers of a column, read with one decimal mark. */
const createMagnitudes = () => ({ sum: 0, scale: 0, integerDigits: 1, shapes: new Set<string>() });

export class ColumnStatistics {
  readonly name: string;
  /** The column is listed in the option `text`. */
  readonly isVerbatim: boolean;
  readonly isCode: boolean;
  readonly isOutline: boolean;
  /** No further cell can make it anything but text. */
  isText: boolean;
  hasEmptyCell = false;
  /** The cells such as `n/a`. */
  readonly placeholders = new Set<string>();
  readonly words = new CellGroup();
  readonly numbers = new CellGroup<DecimalMark>();
  readonly dates = new CellGroup<DateOrder>();
  readonly magnitudes = { ".": createMagnitudes(), ",": createMagnitudes() };
  /** The numbers that match `DOTTED_PAIR`. A column with `MAX_DISTINCT_COUNT` of them holds no versions. */
  readonly dottedPairs = new Set<string>();
  /** Of the numbers other than zero. */
  readonly units = new Set<string>();
  /** `CR`, `DR`, or `undefined` for an amount with neither. */
  readonly ledgerSides = new Set<string | undefined>();
  /** Some number has no decimal mark or group separator. */
  hasWholeNumber = false;
  hasExponent = false;
  /** Some number resembles a code, such as `12E3`. Programs write an exponent with a sign or a lower-case e. */
  hasBareExponent = false;
  /** Some number has more significant digits than a double holds. */
  hasLongDecimal = false;
  /** Each number is a spreadsheet's day from 1954 to 2064, and the name says that it is a date. */
  canBeSerialDates: boolean;
  readonly dateForms = new Set<"month" | "day" | "local" | "zoned">();
  /** Some time has an offset, no seconds, or the like, which its typed value does not print. */
  hasUnprintableTime = false;
  hasOverflowingTime = false;
  /** The first date whose two-digit year is after the current one. */
  futureDate?: Citation;
  /** The notations of the plain numbers so far, and the first dates. Another such cell changes only the sums. */
  readonly #knownCells = new Set<number | string>();
  #lastLine = 0;
  readonly #dateOrder: DateOrder | undefined;
  readonly #currentYear = String(new Date().getUTCFullYear());

  constructor(name: string, options: ReadOptions) {
    const words = splitWords(name);
    const lastWord = words.at(-1) ?? "";
    this.name = name;
    this.isVerbatim = this.isText = options.text?.includes(name) ?? false;
    this.isCode = CODE_NAME.test(words.join(" ")) && !words.includes("per");
    this.isOutline = OUTLINE_NAME.test(lastWord) && !words.includes("per");
    this.canBeSerialDates = ["date", "datum", "fecha"].includes(lastWord) && !words.includes("to");
    this.#dateOrder = options.dateOrder;
  }

  add(cell: string, line: number): void {
    this.hasEmptyCell ||= cell === "";
    if (cell === "" || this.isVerbatim) return;
    // A row that is added late can hold the first cell of its kind.
    if (line < this.#lastLine) this.#knownCells.clear();
    this.#lastLine = line;
    if (!this.isText && this.#addKnownCell(cell)) return;
    if (isMissing(cell)) {
      if (this.placeholders.size < MAX_SHAPE_COUNT || /\p{L}/u.test(cell)) this.placeholders.add(cell);
    } else if (!this.isText && !this.#addValue(cell, line)) {
      this.words.add(cell, line);
      this.isText = this.words.values.size === MAX_DISTINCT_COUNT;
    }
  }

  /** Returns whether `cell` needs no further analysis. */
  #addKnownCell(cell: string): boolean {
    if (!PLAIN_NUMBER.test(cell)) return this.#knownCells.has(cell);
    const notation = cell.length * 100 + cell.indexOf(".") * 2 + Number(cell[0] === "-");
    const { numbers, dottedPairs, magnitudes } = this;
    const dependsOnDigits =
      this.canBeSerialDates ||
      (this.isCode && cell.includes(".")) ||
      (numbers.values.size < MAX_DISTINCT_COUNT && !numbers.values.has(cell)) ||
      (dottedPairs.size < MAX_DISTINCT_COUNT && DOTTED_PAIR.test(cell));
    if (dependsOnDigits || !this.#knownCells.has(notation)) {
      this.#knownCells.add(notation);
      return false;
    }
    const number = parseWrittenNumber(cell);
    magnitudes["."].sum += number?.["."] || 0;
    magnitudes[","].sum += number?.[","] || 0;
    return true;
  }

  #addValue(cell: string, line: number): boolean {
    if (!/[\d０-９]/.test(cell)) return false;
    const number = parseSignedNumber(cell);
    if (isIdentifier(cell) || (number && this.#isCodeNotation(cell))) this.isText = true;
    else if (number) this.#addNumber(cell, line, number);
    else return this.#addDate(cell, line);
    return true;
  }

  #isCodeNotation(cell: string): boolean {
    if (this.isOutline) return !/^\d+$/.test(cell);
    // Data frames write the id 7 as 7.0.
    return this.isCode && !/^-?\d+(?:\.0)?$/.test(cell);
  }

  #addNumber(cell: string, line: number, number: WrittenNumber): void {
    const { numbers } = this;
    const { amount, side } = splitLedgerSuffix(cell);
    const shape = getNumberShape(cell);
    numbers.add(cell, line);
    numbers.addShape(shape);
    if (this.dottedPairs.size < MAX_DISTINCT_COUNT && DOTTED_PAIR.test(cell)) this.dottedPairs.add(cell);
    this.canBeSerialDates &&= /^[2-5]\d{4}$/.test(cell);
    if (number["."] === number[","]) this.hasWholeNumber = true;
    else if (!Number.isFinite(number[","])) numbers.addEvidence(cell, line, ".");
    else numbers.addEvidence(cell, line, Number.isFinite(number["."]) ? undefined : ",");
    if ((number["."] || number[","] || 0) !== 0) {
      this.units.add(number.unit);
      this.ledgerSides.add(side);
    }
    if (cell.length > MAX_DOUBLE_DIGITS)
      this.hasLongDecimal ||= cell.replace(/\D/g, "").replace(/^0+|0+$/g, "").length > MAX_DOUBLE_DIGITS;
    for (const mark of DECIMAL_MARKS) {
      if (!Number.isFinite(number[mark])) continue;
      const magnitudes = this.magnitudes[mark];
      magnitudes.sum += number[mark];
      if (magnitudes.shapes.has(shape)) continue;
      if (magnitudes.shapes.size < MAX_SHAPE_COUNT) magnitudes.shapes.add(shape);
      const [, integer = "", fraction = "", exponent] =
        /(\d*)(?:\.(\d*))?(e.*)?$/i.exec(toDecimalLiteral(amount, mark) ?? "") ?? [];
      magnitudes.integerDigits = Math.max(magnitudes.integerDigits, integer.length);
      magnitudes.scale = Math.max(magnitudes.scale, fraction.length);
      this.hasExponent ||= exponent !== undefined;
      this.hasBareExponent ||= /^\d+E\d+$/.test(cell);
    }
  }

  #addDate(cell: string, line: number): boolean {
    const { dates } = this;
    const dayFirst = toIsoDate(cell, this.#dateOrder ?? "dmy");
    const monthFirst = !this.#dateOrder && needsDateOrder(cell) ? toIsoDate(cell, "mdy") : dayFirst;
    const iso = dayFirst ?? monthFirst;
    // SQL has no year 0.
    if (!iso || iso.startsWith("0000")) return false;
    if (this.#knownCells.size < MAX_KNOWN_DATE_COUNT) this.#knownCells.add(copyText(cell));
    dates.add(cell, line);
    dates.addShape(getShape(cell));
    if (dayFirst !== monthFirst)
      dates.addEvidence(cell, line, !monthFirst ? "dmy" : !dayFirst ? "mdy" : undefined);
    if (iso.length <= 10) this.dateForms.add(iso.length === 10 ? "day" : "month");
    else {
      this.dateForms.add(/(?:Z|[-+]\d\d:\d\d)$/.test(iso) ? "zoned" : "local");
      this.hasUnprintableTime ||= !PRINTED_TIME.test(iso);
      this.hasOverflowingTime ||= OVERFLOWING_TIME.test(iso);
    }
    const year = iso.slice(0, 4);
    if (year > this.#currentYear && !cell.normalize("NFKC").includes(year))
      this.futureDate = getEarlier(this.futureDate, cell, line);
    return true;
  }
}
