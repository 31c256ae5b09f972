// Loads a JSON or JSON Lines file. Records and `{columns, rows}` become a table, and any other value stays JSON.
import { readFile, stat } from "node:fs/promises";
import { decodeText } from "../../../common/decode-text.ts";
import { Refusal } from "../../../common/errors.ts";
import { getAtPath, isRecord } from "../../../common/json.ts";
import { formatMegabytes, quoteValue, quoteValues } from "../../../common/text.ts";
import { isGrid, readRows } from "../../../widgets/rows.ts";
import type { OperationContext } from "../../engine/process/context.ts";
import { quoteIdentifier, ROW_INDEX_COLUMN } from "../../plan.ts";
import type { ReadOptions } from "../options.ts";
import type { LoadedTable } from "../tabular/load-rows.ts";
import { ENCODING_ADVICE, toUtf8File } from "../utf8-file.ts";
import { isTooWide, loadRecords } from "./load-records.ts";
import { assertFileDepth, parseFileText } from "./parse-text.ts";
import { NotRecordsError, openRecordStream } from "./record-stream.ts";

const MIN_STREAMED_BYTES = 2 ** 21;
/** JSON other than a stream of records is parsed whole. */
const MAX_DOCUMENT_BYTES = 100 * 2 ** 20;
/** JSON that is no table is parsed again on the server's main thread, which this size blocks for under 200 ms. */
const MAX_VALUE_BYTES = 4 * 2 ** 20;

/** A table keeps only a grid's names and cells, so a grid with more stays JSON if it fits `MAX_VALUE_BYTES`. */
function isTabular(value: unknown): boolean {
  if (!isGrid(value)) return Array.isArray(value) && value.every(isRecord);
  const isBare = Object.keys(value).length === 2 && value.columns.every((name) => typeof name === "string");
  return isBare || Buffer.byteLength(JSON.stringify(value)) > MAX_VALUE_BYTES;
}

function createValueSizeError(value: unknown, at: string | undefined): Refusal {
  const paths = isRecord(value) ? Object.keys(value).map((key) => (at ? `${at}.${key}` : key)) : [];
  const choices = paths.length > 0 ? ` The fields are ${quoteValues(paths)}.` : "";
  return new Refusal("TOO_LARGE", {
    path: "at",
    message: `JSON that is no table of records or {columns, rows} may have at most ${formatMegabytes(MAX_VALUE_BYTES)}. Set "at" to a list of records in the file, or to a smaller part.${choices}`,
  });
}

function selectPart(document: unknown, at: string): unknown {
  const part = getAtPath(document, at.split("."));
  if (part !== undefined) return part;
  const fields = isRecord(document) ? ` Its fields are ${quoteValues(Object.keys(document))}.` : "";
  throw new Refusal("UNREADABLE_FILE", {
    path: "at",
    message: `The file has nothing at ${quoteValue(at)}.${fields}`,
  });
}

export async function loadJson(
  context: OperationContext,
  source: { path: string; options: ReadOptions; isJsonLines: boolean },
  tableName: string,
): Promise<LoadedTable> {
  const { options } = source;
  await using resources = new AsyncDisposableStack();
  const path = await toUtf8File(context, source.path, options.encoding, resources);
  const { size } = await stat(path);
  const stream = size >= MIN_STREAMED_BYTES && !options.at && (await openRecordStream(context, path, size));
  let problem = "";
  try {
    if (stream) return await loadRecords(context, stream, options, tableName);
  } catch (error) {
    if (!(error instanceof NotRecordsError)) throw error;
    problem = ` ${error.message}`;
  }
  if (size > MAX_DOCUMENT_BYTES) {
    throw new Refusal("TOO_LARGE", {
      message: `A JSON file of over ${formatMegabytes(MAX_DOCUMENT_BYTES)} must be a list of records or JSON Lines, and takes no "at".${problem}`,
    });
  }
  const text = decodeText(await readFile(path), { advice: ENCODING_ADVICE });
  if (/^[^\r\n]*\0/.test(text))
    throw new Refusal("UNREADABLE_FILE", { message: 'The file is not text. Set "encoding" if it is.' });
  const document = parseFileText(text, source.isJsonLines);
  const value = options.at ? selectPart(document, options.at) : document;
  assertFileDepth(value);
  const rows = isTabular(value) ? readRows(value) : undefined;
  if (rows && rows.columns.length > 0 && !isTooWide(rows))
    return loadRecords(context, { readBatches: () => [rows] }, options, tableName);
  const jsonText = JSON.stringify(value);
  if (Buffer.byteLength(jsonText) > MAX_VALUE_BYTES) throw createValueSizeError(value, options.at);
  return {
    sql: `SELECT 0 AS ${quoteIdentifier(ROW_INDEX_COLUMN)} WHERE false`,
    columnNames: [ROW_INDEX_COLUMN],
    emptyColumnNames: [],
    rowCount: 0,
    sizeBytes: jsonText.length,
    notes: [],
    jsonText,
  };
}
