// `1.234` and `01/02/2024` each have two meanings. The other values of the column decide which one applies.
import { type DateOrder, needsDateOrder, toIsoDate } from "./dates.ts";
import { type DecimalMark, parseAmount, parseNumber } from "./numbers.ts";

export interface NotationEvidence<Notation> {
  /** Each notation that some value requires, with the index of the first such value. */
  proofs: Map<Notation, number>;
  /** The index of the first value that is valid under both notations, with different results. */
  ambiguousIndex?: number;
}

/** Compares the results of parsing a column under each of two `notations`. An invalid value is `undefined`. */
function collectEvidence<Notation>(
  notations: readonly [Notation, Notation],
  [firstResults, secondResults]: readonly (readonly unknown[])[],
): NotationEvidence<Notation> {
  const evidence: NotationEvidence<Notation> = { proofs: new Map() };
  firstResults?.forEach((first, index) => {
    const second = secondResults?.[index];
    if (first === second) return;
    const notation = notations[second === undefined ? 0 : 1];
    if (first !== undefined && second !== undefined) evidence.ambiguousIndex ??= index;
    else if (!evidence.proofs.has(notation)) evidence.proofs.set(notation, index);
  });
  return evidence;
}

export interface Inference<Notation> {
  /** The notation that the values prove. Absent if they prove none, or both. */
  notation?: Notation;
  /** Present if the missing `notation` matters: a value that is ambiguous, or that contradicts another. */
  undecidedValue?: string;
}

function inferNotation<Notation>(
  texts: readonly string[],
  notations: readonly [Notation, Notation],
  parse: (text: string, notation: Notation) => unknown,
): Inference<Notation> {
  const results = notations.map((notation) => texts.map((text) => parse(text, notation)));
  const { proofs, ambiguousIndex } = collectEvidence(notations, results);
  if (proofs.size === 1) return { notation: [...proofs.keys()][0] };
  return { undecidedValue: texts[ambiguousIndex ?? proofs.get(notations[1]) ?? -1] };
}

function selectDistinctTexts(values: readonly unknown[], predicate: (text: string) => boolean): string[] {
  return [
    ...new Set(values.filter((value): value is string => typeof value === "string" && predicate(value))),
  ];
}

/** Infers the decimal mark of a column. One that has only numbers and decimal literals uses the point. */
export function inferDecimalMark(values: readonly unknown[]): Inference<DecimalMark> {
  const hasSeparator = (text: string) => /\d[.,]|[.,]\d/.test(text);
  const isFormatted = (value: unknown) =>
    typeof value === "string" && hasSeparator(value) && parseNumber(value) === undefined;
  if (!values.some(isFormatted)) return {};
  return inferNotation<DecimalMark>(selectDistinctTexts(values, hasSeparator), [".", ","], parseAmount);
}

/** Parses a column of numbers and formatted numbers under its decimal mark, which defaults to the point. */
export function createAmountParser(values: readonly unknown[]): (value: unknown) => number | undefined {
  const { notation = "." } = inferDecimalMark(values);
  return (value) => parseAmount(value, notation);
}

/** Returns the order that `text` has by convention: a date with dots, such as 01.02.2024, is day first. */
export function getConventionalDateOrder(text: string): DateOrder | undefined {
  return /^\d+\./.test(text) ? "dmy" : undefined;
}

/** Infers the order of day and month in a column. */
export function inferDateOrder(values: readonly unknown[]): Inference<DateOrder> {
  const texts = selectDistinctTexts(values, needsDateOrder);
  const inference = inferNotation<DateOrder>(texts, ["dmy", "mdy"], toIsoDate);
  const convention = getConventionalDateOrder(inference.undecidedValue ?? "");
  const contradicts = (text: string) => !toIsoDate(text, convention) && toIsoDate(text);
  return convention && !texts.some(contradicts) ? { notation: convention } : inference;
}
