// Extracts the data of an MCP tool result, and reports the text blocks that are not a part of it.
import { isDeepStrictEqual } from "node:util";
import type { CallToolResult } from "@modelcontextprotocol/client";
import { createPartialResponseNote, detectPartialResponse } from "../../actions/partial-response.ts";
import { canLosePrecision, isRecord, type JsonObject, parseJson } from "../../common/json.ts";
import type { Note } from "../../common/notes.ts";
import { truncateText } from "../../common/text.ts";

const MAX_QUOTED_LENGTH = 300;
const MAX_QUOTED_BLOCKS = 5;
const NEGATED_TRUNCATION =
  /\b(?:not|no|nothing)(?: \w+){0,2} (?:truncated|omitted|more|further|additional)\b|\btruncated\W+(?:false|no)\b/gi;
const TRUNCATION = new RegExp(
  [
    "truncated|truncation|cut off|omitted|not shown|next page|has_?more\\W+true",
    "(?:partial|incomplete) (?:results?|data|list|response)|(?:is|are|be) (?:partial|incomplete)",
    "(?:more|further|additional) (?:results?|rows?|records?|items?|pages?|data|available|exist)|\\d+ more",
    "(?:only|showing|returned|returning) (?:the )?(?:first|top|last|latest) \\d+|(?:limited to|capped at) \\d+",
    "limit (?:of [\\d,]+ )?(?:\\w+ )?(?:reached|exceeded)|(?:reached|exceeded|hit) (?:\\w+ ){0,3}limit",
  ]
    .map((pattern) => `\\b(?:${pattern})\\b`)
    .join("|"),
  "i",
);
const COUNT_OF_TOTAL = /(?<![\d.,$€£])(\d[\d,]*) (?:[a-z]+ )?(?:out )?of (\d[\d,]*)/i;
const EXTENT_WORD = /\b(?:show\w*|return\w*|display\w*|first|only|page|results|rows|records|items)\b/i;

export interface ToolData {
  value: unknown;
  /** The objects beside `value` that may hold its pagination fields. */
  metadata: JsonObject[];
  notes: Note[];
}

interface TextBlock {
  text: string;
  /** `undefined` if `text` is not JSON. */
  json: unknown;
}

function parseBlock(text: string): TextBlock {
  try {
    return { text, json: parseJson(text) };
  } catch {
    return { text, json: undefined };
  }
}

/** Deep equality in which a digit string from `parseJson` equals the double that it rounds to. */
function equalsWhenRounded(left: unknown, right: unknown): boolean {
  const roundNumbers = (value: unknown) =>
    JSON.parse(
      JSON.stringify(value).replace(/"(-?\d[\d.]{15,})"(?!:)/g, (quoted, digits) =>
        String(Number(digits) || quoted),
      ),
    );
  return isDeepStrictEqual(roundNumbers(left), roundNumbers(right));
}

function reportsTruncation(text: string): boolean {
  // In a long block, such as a Markdown table, the same words may be data.
  const lines = text.trim().split("\n");
  const remark = (lines.length > 3 ? [lines[0], lines.at(-1)] : lines)
    .map((line = "") => (line.length > 1_000 ? `${line.slice(0, 500)} ${line.slice(-500)}` : line))
    .join(" ");
  const [, count, total] = (COUNT_OF_TOTAL.exec(remark) ?? []).map((digits) =>
    Number(digits.replaceAll(",", "")),
  );
  if (count !== undefined && total !== undefined && count < total && EXTENT_WORD.test(remark)) return true;
  return TRUNCATION.test(remark.replace(NEGATED_TRUNCATION, ""));
}

/** A block that reports truncation is a warning. The reader also sees a one-line remark that follows a JSON block. */
function createBlockNotes(unusedBlocks: readonly TextBlock[], blocks: readonly TextBlock[]): Note[] {
  const quoteBlock = ({ text }: TextBlock) => JSON.stringify(truncateText(text.trim(), MAX_QUOTED_LENGTH));
  const warning = unusedBlocks.find(({ text }) => reportsTruncation(text));
  const remarks = unusedBlocks.filter((block) => block !== warning);
  const firstJsonIndex = blocks.findIndex(({ json }) => json !== undefined);
  const notes = remarks.slice(0, MAX_QUOTED_BLOCKS).map((block): Note => {
    const followsJson = firstJsonIndex !== -1 && blocks.indexOf(block) > firstJsonIndex;
    const isForReader = followsJson && block.json === undefined && !block.text.trim().includes("\n");
    return {
      code: "TOOL_TEXT_UNUSED",
      severity: "info",
      modelText: `The tool also sent ${quoteBlock(block)}.`,
      ...(isForReader && { readerText: `The source adds: ${quoteBlock(block)}` }),
    };
  });
  if (remarks.length > MAX_QUOTED_BLOCKS) {
    const modelText = `The tool sent ${remarks.length} such text blocks in all.`;
    notes.push({ code: "TOOL_TEXT_UNUSED", severity: "info", modelText });
  }
  return warning
    ? [createPartialResponseNote({ description: `the tool says ${quoteBlock(warning)}` }), ...notes]
    : notes;
}

function readStructuredContent(structuredContent: unknown, blocks: readonly TextBlock[]) {
  // A server may have rounded its structured content, while its text holds the upstream's own JSON.
  const exactCopy = blocks.find(
    ({ text, json }) =>
      json !== undefined && canLosePrecision(text) && equalsWhenRounded(json, structuredContent),
  );
  const value = exactCopy ? exactCopy.json : structuredContent;
  // Python servers wrap a value as `{result}`, and send a list as one block for each item.
  const parts = [value, ...(isRecord(value) ? Object.values(value) : [])];
  const isCopy = ({ text, json }: TextBlock, index: number) =>
    parts
      .flatMap((part) => (Array.isArray(part) ? [part, part[index]] : [part]))
      .some((part) => part === text || (json !== undefined && isDeepStrictEqual(part, json)));
  return { value, unusedBlocks: blocks.filter((block, index) => !isCopy(block, index)) };
}

function readTextBlocks(blocks: readonly TextBlock[]) {
  const values = blocks.flatMap(({ json }) => (json === undefined ? [] : [json]));
  if (values.length > 0) {
    // Some servers send a list as one block for each item, and some put a sentence before their JSON.
    const unusedBlocks = blocks.filter(({ json }) => json === undefined);
    return { value: values.length === 1 ? values[0] : values, unusedBlocks };
  }
  // A warning that was joined to CSV would become a row of it.
  const isWarning = ({ text }: TextBlock) => !text.trim().includes("\n") && reportsTruncation(text);
  const unusedBlocks = blocks.every(isWarning) ? [] : blocks.filter(isWarning);
  const texts = blocks
    .filter((block) => unusedBlocks.length === 0 || !isWarning(block))
    .map(({ text }) => text);
  return { value: texts.length > 0 ? texts.join("\n") : null, unusedBlocks };
}

export function listTexts({ content = [] }: CallToolResult): string[] {
  return content.flatMap((block) => (block.type === "text" ? [block.text] : []));
}

/** The data is the result's structured content, or else its JSON blocks, or else its text. */
export function readToolData(result: CallToolResult): ToolData {
  const blocks = listTexts(result).map(parseBlock);
  const { structuredContent, _meta } = result;
  const { value, unusedBlocks } =
    structuredContent === undefined
      ? readTextBlocks(blocks)
      : readStructuredContent(structuredContent, blocks);
  const metadata = [_meta, ...unusedBlocks.slice(0, MAX_QUOTED_BLOCKS).map(({ json }) => json)].filter(
    isRecord,
  );
  const notes = createBlockNotes(
    unusedBlocks.filter(({ text }) => text.trim() !== ""),
    blocks,
  );
  // An object in a block of its own, after a block with the whole list, describes that list. Two items have the same fields.
  const [first, second, third] = blocks.flatMap(({ json }) => (json === undefined ? [] : [json]));
  const hasTrailer =
    structuredContent === undefined &&
    isRecord(second) &&
    third === undefined &&
    !(isRecord(first) && isDeepStrictEqual(Object.keys(first), Object.keys(second)));
  const partial = hasTrailer && detectPartialResponse(first, "", { metadata: [second] });
  return { value, metadata, notes: partial ? [partial, ...notes] : notes };
}
