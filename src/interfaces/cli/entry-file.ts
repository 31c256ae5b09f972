import markdown from "markdown-it";
import { getErrorMessage, Refusal } from "../../common/errors.ts";
import { parseLosslessJson } from "../../common/lossless-json.ts";
import { readText } from "./io.ts";

/** Four times the size of a full account, to allow for indentation. */
const MAX_FILE_LENGTH = 64 * 2 ** 20;
const JSON_START_PATTERN = /^\s*[[{]/;

function createUnreadableError(file: string, reason: string, cause?: unknown): Refusal {
  return new Refusal("UNREADABLE_FILE", { message: `${file} ${reason}`, cause });
}

function parseEntryJson(file: string, text: string, lineOffset = 0): unknown {
  if (text.trim() === "") throw createUnreadableError(file, "is empty.");
  try {
    return parseLosslessJson(text);
  } catch (error) {
    const reason = getErrorMessage(error).replace(/ (?:in JSON )?at position (\d+).*/, (_, position) => {
      return ` on line ${lineOffset + text.slice(0, Number(position)).split(/\r\n?|\n/).length}`;
    });
    throw createUnreadableError(
      file,
      `is not valid JSON: ${reason.replace(/\s+/g, " ").replace(/ is not valid JSON$/, "")}.`,
      error,
    );
  }
}

/** Returns the fenced JSON blocks of Markdown `text`, such as an agent's chat message. */
function findJsonBlocks(text: string) {
  if (JSON_START_PATTERN.test(text)) return [];
  return markdown()
    .parse(text, {})
    .filter(
      ({ type, info, content }) =>
        type === "fence" && (/^json/i.test(info) || (!info && JSON_START_PATTERN.test(content))),
    );
}

/** Reads one entry or an array, as JSON or from the code blocks of Markdown. `-` is standard input. */
export async function readEntries(file: string): Promise<unknown[]> {
  const text = await readText(file);
  if (text.length > MAX_FILE_LENGTH)
    throw createUnreadableError(file, "is larger than all that an account may hold.");
  const blocks = findJsonBlocks(text);
  if (blocks.length === 0) return [parseEntryJson(file, text)].flat();
  return blocks.flatMap(({ content, map }) => parseEntryJson(file, content, (map?.[0] ?? 0) + 1));
}
