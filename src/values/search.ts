import { toText } from "../common/text.ts";

const MAX_TERMS = 16;
const NON_ASCII = /[^ -~]/;
const LATIN_ACCENTS = /[\u0300-\u036f]/g;
const GROUPED_NUMBER = /^-?\p{Sc}?\d{1,3}(?:,\d{1,3})+(?:\.\d*)?$/u;

/** Folds case, Latin accents and width variants. `null` becomes `""`. */
export function toSearchText(value: unknown): string {
  const text = toText(value ?? undefined);
  if (!NON_ASCII.test(text)) return text.toLowerCase();
  return text.normalize("NFKD").replace(LATIN_ACCENTS, "").normalize("NFC").toLowerCase();
}

export interface SearchTerm {
  word: string;
  /** The ungrouped spelling of a `word` such as `1,200`. */
  digits?: string;
  /** Tests the result of `toSearchText`. */
  matches(text: string): boolean;
}

/** Splits `search` into its words. If `isCommaGrouping`, the word `1,200` also matches `1200`. */
export function parseSearch(search: string, isCommaGrouping = true): SearchTerm[] {
  const words = new Set(toSearchText(search).split(/\s+/).filter(Boolean));
  return [...words].slice(0, MAX_TERMS).map((word) => {
    const digits = isCommaGrouping && GROUPED_NUMBER.test(word) ? word.replace(/[,\p{Sc}]/gu, "") : undefined;
    return { word, digits, matches: (text) => text.includes(word) || (!!digits && text.includes(digits)) };
  });
}
