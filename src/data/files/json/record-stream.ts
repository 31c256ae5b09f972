// Reads a large list of records, or JSON Lines, in batches of whole records.
import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { decodeText } from "../../../common/decode-text.ts";
import { canLosePrecision, isRecord, parseJson } from "../../../common/json.ts";
import { formatMegabytes } from "../../../common/text.ts";
import { readRows } from "../../../widgets/rows.ts";
import type { OperationContext } from "../../engine/process/context.ts";
import { ENCODING_ADVICE } from "../utf8-file.ts";
import { MAX_RECORD_BYTES, type RecordSkipper, type RecordSource } from "./load-records.ts";
import {
  assertFileDepth,
  countLineFeeds,
  parseDocument,
  parseLines,
  replaceNonFinite,
} from "./parse-text.ts";

const HEAD_BYTES = 2 ** 20;
const CHUNK_BYTES = 2 ** 17;
const CHUNKS_PER_PROGRESS = 256;
/** V8 refuses much longer patterns. */
const MAX_PATTERN_LENGTH = 100_000;
const [LINE_FEED, QUOTE, COMMA, BACKSLASH] = Buffer.from('\n",\\');
const [OPENING_BRACKET, CLOSING_BRACKET, OPENING_BRACE, CLOSING_BRACE] = Buffer.from("[]{}");

/** The file cannot be read in batches, though it may be valid JSON. */
export class NotRecordsError extends Error {}

/** Creates a function that is given each chunk of a list, and returns the index of its last comma between items, or -1. */
function createItemBoundaryFinder(): (chunk: Buffer) => number {
  const state = { depth: 0, isInString: false, skippedCount: 0 };
  return (chunk) => {
    let { depth, isInString, skippedCount: index } = state;
    let boundary = -1;
    for (; index < chunk.length; index++) {
      const byte = chunk[index];
      if (byte === QUOTE) isInString = !isInString;
      else if (isInString) index += byte === BACKSLASH ? 1 : 0;
      else if (byte === OPENING_BRACE || byte === OPENING_BRACKET) depth++;
      else if (byte === CLOSING_BRACE || byte === CLOSING_BRACKET) depth--;
      else if (byte === COMMA && depth === 1) boundary = index;
    }
    Object.assign(state, { depth, isInString, skippedCount: index - chunk.length });
    return boundary;
  };
}

/** Creates a function that passes a batch to `skipper` if all of its records match, and returns whether they do. */
function createBatchSkipper(skipper: RecordSkipper, isList: boolean): (text: string) => boolean {
  const space = isList ? "[ \\t\\r\\n]*" : " ?";
  const recordEnd = isList ? `${space}(?:,(?!$)|$)` : "\\r?(?:\\n|$)";
  let regExp: RegExp | undefined;
  let [missCount, fieldCount] = [0, 0];
  return (text) => {
    // Compiling a pattern is slow, so the interval between two attempts doubles.
    if (Number.isInteger(Math.log2(missCount))) {
      const members = skipper
        .getValuePatterns()
        .map(([key, value]) => `${space}${RegExp.escape(JSON.stringify(key))}:${space}(?:${value})`);
      const source = `${space}\\{${members.join(",")}${space}\\}${recordEnd}`;
      regExp = source.length <= MAX_PATTERN_LENGTH ? new RegExp(source, "y") : undefined;
      fieldCount = members.length;
    }
    missCount++;
    if (!regExp || fieldCount !== skipper.getFieldCount()) return false;
    regExp.lastIndex = 0;
    for (let recordCount = 1; regExp.test(text); recordCount++) {
      if (regExp.lastIndex < text.length) continue;
      skipper.skipRecords(recordCount);
      missCount = 0;
      return true;
    }
    return false;
  };
}

/** Yields the file in parts, without the byte at each boundary. */
async function* splitFile(path: string, findBoundary: (chunk: Buffer) => number) {
  let pending: Buffer[] = [];
  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
    const boundary = findBoundary(chunk);
    if (boundary !== -1) {
      yield { bytes: Buffer.concat([...pending, chunk.subarray(0, boundary)]), isLast: false };
      pending = [];
    }
    if (pending.push(chunk.subarray(boundary + 1)) * CHUNK_BYTES > MAX_RECORD_BYTES)
      throw new NotRecordsError(`A record exceeds ${formatMegabytes(MAX_RECORD_BYTES)}.`);
  }
  yield { bytes: Buffer.concat(pending), isLast: true };
}

/** Returns `undefined` if the file starts neither as a list of records nor as JSON Lines. `size` is in bytes. */
export async function openRecordStream(
  context: OperationContext,
  path: string,
  size: number,
): Promise<RecordSource | undefined> {
  await using handle = await open(path);
  const head = (await handle.read(Buffer.alloc(HEAD_BYTES))).buffer.toString();
  const isList = /^\s*\[\s*\{/.test(head);
  if (!isList && !/^\s*\{[^\r\n]*\}[ \t\r]*\n\s*\{/.test(head)) return undefined;
  // DuckDB takes no byte order mark, and reads `NaN`, long numbers and lone surrogates in its own way.
  let isNative = !head.startsWith("\ufeff");

  function parseBatch(writtenText: string, line: number, isFirst: boolean, isLast: boolean) {
    const text = replaceNonFinite(writtenText);
    const hasLongNumbers = canLosePrecision(text);
    const parse = hasLongNumbers ? parseJson : JSON.parse;
    isNative &&= text === writtenText && !hasLongNumbers && !/\\ud[89a-f]|\r(?!\n|$)/i.test(text);
    const values = isList
      ? parseDocument(`${isFirst ? "" : "["}${text}${isLast ? "" : "]"}`, line, parse)
      : parseLines(text, line, parse);
    if (!Array.isArray(values) || !values.every(isRecord)) throw new NotRecordsError("An item is no record.");
    assertFileDepth(values);
    return readRows(values);
  }

  async function* readBatches(skipper?: RecordSkipper) {
    const skipBatch = skipper && createBatchSkipper(skipper, isList);
    const findBoundary = isList
      ? createItemBoundaryFinder()
      : (chunk: Buffer) => chunk.lastIndexOf(LINE_FEED ?? 0);
    let [line, byteCount, batchCount] = [1, 0, 0];
    for await (const { bytes, isLast } of splitFile(path, findBoundary)) {
      context.signal.throwIfAborted();
      const text = decodeText(bytes, { advice: ENCODING_ADVICE, firstLine: line });
      if (isLast || !skipBatch?.(text)) yield parseBatch(text, line, batchCount === 0, isLast);
      line += countLineFeeds(text) + (isList ? 0 : 1);
      byteCount += bytes.length;
      if (++batchCount % CHUNKS_PER_PROGRESS === 0)
        context.reportProgress({ fraction: byteCount / size, message: "Reading records" });
    }
  }

  const format = isList ? "array" : "newline_delimited";
  return { readBatches, getNativeFile: () => (isNative ? { path, format } : undefined) };
}
