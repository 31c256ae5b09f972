import { parseWrittenNumber } from "../../../values/numbers.ts";
import { findMode, type Row, takeSample } from "../tabular/rows.ts";
import { NO_SEPARATOR, parseRows } from "./records.ts";

/** In order of preference: a comma is the likeliest to be part of the text. */
const SEPARATORS = ["\t", ";", "|", ","];

/** Returns how evenly `separator` splits the first rows of `text`, from 0 to 1. */
function scoreSeparator(text: string, separator: string): number {
  const sample = takeSample(parseRows(text, separator));
  const splitRows = sample.filter((row) => row.cells.length > 1 && !row.isMisquoted);
  const { value: width, frequency } = findMode(splitRows.map((row) => row.cells.length));
  const [first, second] = sample;
  if (first && first !== splitRows[0]) {
    // A short table may have more lines of titles and notes than rows. Only commas line up so by chance.
    const isTable = splitRows[0]?.isAfterBlank || (separator !== "," && width > 2 && frequency > 2);
    if (splitRows.length * 2 < sample.length && !isTable) return 0;
    // One label, then rows such as 1,5: a single column with decimal commas.
    const isOneNumber = (row: Row) => parseWrittenNumber(row.cells.join(",")) !== undefined;
    if (separator === "," && !second?.isAfterBlank && splitRows.every(isOneNumber)) return 0;
  }
  return (frequency + splitRows.length) / (2 * sample.length);
}

/** Returns the separator of a file that starts with `text`. */
export function findSeparator(text: string): string {
  let [best, bestScore] = [NO_SEPARATOR, 0];
  for (const separator of SEPARATORS) {
    const score = text.includes(separator) ? scoreSeparator(text, separator) : 0;
    if (score > bestScore) [best, bestScore] = [separator, score];
  }
  return best;
}
