// Parses the text of a JSON or JSON Lines file, and cites the line of an error.
import { getErrorMessage, Refusal } from "../../../common/errors.ts";
import { isNestedDeeperThan, MAX_DEPTH, parseJson } from "../../../common/json.ts";

const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|-?Infinity/g;
/** Text that is copied out of a chat keeps its code fence. */
const FENCED = /^```\w*(\r?\n[\s\S]*)```\s*$/;

/** Python writes `NaN` for a missing number, and `Infinity`. Neither is JSON. */
export function replaceNonFinite(text: string): string {
  if (!/NaN|Infinity/.test(text)) return text;
  return text.replace(STRING_OR_NON_FINITE, (token) => {
    if (token.startsWith('"')) return token;
    return token === "NaN" ? "null" : `"${token}"`;
  });
}

export function countLineFeeds(text: string): number {
  let count = 0;
  for (let index = text.indexOf("\n"); index !== -1; index = text.indexOf("\n", index + 1)) count++;
  return count;
}

function createSyntaxError(line: number | undefined, error: unknown): Refusal {
  const subject = line === undefined ? "The file" : `Line ${line}`;
  const cause = getErrorMessage(error)
    .replace(/\s+/g, " ")
    .replace(/ is not valid JSON| at position \d+.*/, "");
  const message = `${subject} is not valid JSON: ${cause}. JSON has no comments, single quotes or trailing commas.`;
  return new Refusal("UNREADABLE_FILE", { message, cause: error });
}

/** `firstLine` is the line of the file on which `text` starts. */
export function parseLines(text: string, firstLine = 1, parse = parseJson): unknown[] {
  const values: unknown[] = [];
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    try {
      if (line.trim() !== "") values.push(parse(line));
    } catch (error) {
      throw createSyntaxError(firstLine + countLineFeeds(text.slice(0, index)), error);
    }
  }
  return values;
}

export function parseDocument(text: string, firstLine = 1, parse = parseJson): unknown {
  try {
    return parse(text);
  } catch (error) {
    const position = /at position (\d+)/.exec(getErrorMessage(error))?.[1];
    const line = position ? firstLine + countLineFeeds(text.slice(0, Number(position))) : undefined;
    throw createSyntaxError(line, error);
  }
}

/** Both layouts occur under both extensions, so the other one is tried before the first one's error is thrown. */
export function parseFileText(fileText: string, isJsonLines: boolean): unknown {
  const text = replaceNonFinite(fileText.replace(FENCED, "$1"));
  if (text.trim() === "") throw new Refusal("UNREADABLE_FILE", { message: "The file is empty." });
  // A whole list on one line would pass for one row of JSON Lines.
  const [parse, parseOther] =
    isJsonLines && !/^\s*\[\s*\{/.test(text) ? [parseLines, parseDocument] : [parseDocument, parseLines];
  try {
    return parse(text);
  } catch (error) {
    try {
      return parseOther(text);
    } catch {
      throw error;
    }
  }
}

export function assertFileDepth(value: unknown): void {
  if (isNestedDeeperThan(value))
    throw new Refusal("TOO_LARGE", { message: `The file nests more than ${MAX_DEPTH} levels deep.` });
}
