// A delimited file in UTF-8: its dialect, its header, and its rows as a stream.
import { isUtf8 } from "node:buffer";
import { open } from "node:fs/promises";
import { decodeText } from "../../../common/decode-text.ts";
import { Refusal } from "../../../common/errors.ts";
import { formatMegabytes } from "../../../common/text.ts";
import type { OperationContext } from "../../engine/process/context.ts";
import type { ReadOptions } from "../options.ts";
import { findHeader, type Header } from "../tabular/header.ts";
import { createLineError, type Row } from "../tabular/rows.ts";
import { ENCODING_ADVICE } from "../utf8-file.ts";
import { parseRows, RecordParser } from "./records.ts";
import { findSeparator } from "./separator.ts";

const HEAD_BYTES = 2 ** 20;
/** Small enough that the text of a chunk is collected with V8's young generation. */
const CHUNK_BYTES = 2 ** 16;
/** The last chunk is at least this long, so that it holds a whole footer. */
const TAIL_BYTES = 2 ** 13;
const READ_BYTES = 2 ** 20;
const MAX_ROW_BYTES = 2 ** 24;
const PROGRESS_INTERVAL_MS = 500;
export const SCAN_MESSAGE = "Checking rows";
const [LINE_FEED, CARRIAGE_RETURN] = [10, 13];
const QUOTE_ADVICE = 'A quote inside quotes is written twice, as in "5"" disk".';
const SEPARATOR_LINE = /^"?sep=([^"\r\n])"?[^\w\r\n]*(?=[\r\n]|$)/i;
/** Text that is copied out of a chat keeps its code fence. */
const OPENING_FENCE = /^```\w*(?=[\r\n])/;

export interface DelimitedFile {
  path: string;
  size: number;
  separator: string;
  /** That of the first line. */
  lineEnd: string;
  header: Header;
  /** Removes what precedes and follows the table, and keeps the line ends. */
  trimStart(text: string): string;
  trimEnd(text: string): string;
}

export async function openDelimitedFile(path: string, options: ReadOptions): Promise<DelimitedFile> {
  await using handle = await open(path);
  const { size } = await handle.stat();
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(Math.min(size, HEAD_BYTES)));
  const isWhole = bytesRead === size;
  const bytes = buffer.subarray(0, isWhole ? bytesRead : findLastLineEnd(buffer) || bytesRead);
  if (/^[^\r\n]*\0/.test(bytes.toString("latin1"))) {
    const message = 'The file is not text. Save a spreadsheet as CSV first, or set "encoding" if it is text.';
    throw new Refusal("UNREADABLE_FILE", { message });
  }
  const head = decodeText(bytes, { advice: ENCODING_ADVICE });
  const isFenced = OPENING_FENCE.test(head);
  const trimStart = (text: string) =>
    text
      .replace(/^\ufeff/, "")
      .replace(OPENING_FENCE, "")
      .replace(SEPARATOR_LINE, "");
  const trimEnd = (text: string) => {
    // DOS programs end a file with Ctrl-Z.
    const ending = [...(isFenced ? ["```"] : []), "\x1a"].find((suffix) => text.trimEnd().endsWith(suffix));
    return ending ? text.trimEnd().slice(0, -ending.length) : text;
  };
  const text = trimStart(isWhole ? trimEnd(head) : head);
  const separator = options.separator ?? SEPARATOR_LINE.exec(head)?.[1] ?? findSeparator(text);
  const header = findHeader(parseRows(text, separator), options);
  return { path, size, separator, lineEnd: /\r\n?|\n/.exec(head)?.[0] ?? "\n", header, trimStart, trimEnd };
}

/** Returns the offset after the last line end of `bytes`, or 0. A final CR may be half of a CRLF. */
function findLastLineEnd(bytes: Buffer): number {
  return bytes.lastIndexOf(LINE_FEED) + 1 || bytes.subarray(0, -1).lastIndexOf(CARRIAGE_RETURN) + 1;
}

/** Yields one parser again and again, each time with the next lines. A row that is left unread is offered again. */
export async function* readChunks(context: OperationContext, file: DelimitedFile, progressMessage: string) {
  await using handle = await open(file.path);
  const parser = new RecordParser(file.separator);
  let pending = Buffer.alloc(0);
  let readByteCount = 0;
  let reportedAt = performance.now();
  for (let isAtEnd = false; !isAtEnd;) {
    context.signal.throwIfAborted();
    const buffer = Buffer.allocUnsafe(pending.length + Math.min(READ_BYTES, file.size - readByteCount));
    const { bytesRead } = await handle.read(buffer, pending.copy(buffer));
    readByteCount += bytesRead;
    isAtEnd = bytesRead === 0 || readByteCount === file.size;
    pending = buffer.subarray(0, pending.length + bytesRead);
    for (let chunkBytes = CHUNK_BYTES; pending.length > 0;) {
      if (!isAtEnd && pending.length < chunkBytes + TAIL_BYTES) break;
      const isLast =
        pending.length <= 2 * TAIL_BYTES ||
        (chunkBytes > CHUNK_BYTES && pending.length < chunkBytes + TAIL_BYTES);
      const maxBytes = Math.min(chunkBytes, pending.length - TAIL_BYTES);
      const bytes = isLast ? pending : pending.subarray(0, findLastLineEnd(pending.subarray(0, maxBytes)));
      const text = isUtf8(bytes)
        ? bytes.toString()
        : decodeText(bytes, { advice: ENCODING_ADVICE, firstLine: parser.line });
      const started = parser.line === 1 ? file.trimStart(text) : text;
      Object.assign(parser, { text: isLast ? file.trimEnd(started) : started, offset: 0, isFinal: isLast });
      yield parser;
      if (isLast) return;
      // Other tenants' requests share this event loop.
      await new Promise(setImmediate);
      const hasAdvanced = parser.offset > 0;
      if (hasAdvanced)
        pending = pending.subarray(bytes.length - Buffer.byteLength(parser.text.slice(parser.offset)));
      chunkBytes = hasAdvanced ? CHUNK_BYTES : chunkBytes * 2;
      if (chunkBytes > MAX_ROW_BYTES) {
        const problem = `starts a row of over ${formatMegabytes(MAX_ROW_BYTES)}, or has a quoted cell that is not closed.`;
        throw createLineError(parser.line, `${problem} ${QUOTE_ADVICE}`);
      }
    }
    if (performance.now() - reportedAt > PROGRESS_INTERVAL_MS) {
      reportedAt = performance.now();
      context.reportProgress({ fraction: readByteCount / file.size, message: progressMessage });
    }
  }
}

/** Returns the next row of `parser`. Throws if its quotes are unbalanced. */
export function readRow(parser: RecordParser): Row | undefined {
  const row = parser.parseRow();
  if (row?.isMisquoted)
    throw createLineError(row.line, `has a quoted cell that is not closed properly. ${QUOTE_ADVICE}`);
  return row;
}

export async function* readRowBatches(
  context: OperationContext,
  file: DelimitedFile,
  progressMessage: string,
) {
  for await (const parser of readChunks(context, file, progressMessage)) {
    const rows: Row[] = [];
    for (let row = readRow(parser); row; row = readRow(parser)) rows.push(row);
    yield rows;
  }
}
