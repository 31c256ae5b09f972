// Queries the tables of a stored view whose rows stay in the engine.
import { isAbsolute, relative, sep } from "node:path";
import { hasErrorCode, Refusal } from "../common/errors.ts";
import type { JsonObject } from "../common/json.ts";
import { type CellPayload, getCellPayload, type PagedTable } from "../dashboards/document.ts";
import type { EngineCall } from "../data/open-relation.ts";
import { formatCsvHeader, formatCsvNotes } from "../widgets/kinds/table/csv.ts";
import { parseRowQuery, type TableSlice } from "../widgets/kinds/table/select.ts";
import type { ViewDocument } from "./repository.ts";

/** Returns the payload of `cell` if it is a paged table. */
export function findPagedTable(document: ViewDocument, cell: string | undefined): CellPayload | undefined {
  const payload =
    cell !== undefined && "dashboard" in document ? getCellPayload(document.dashboard, cell) : undefined;
  return payload?.plan && payload;
}

function isInDirectory(directory: string, path: string): boolean {
  const relativePath = relative(directory, path);
  return !isAbsolute(relativePath) && relativePath.split(sep)[0] !== "..";
}

/** Throws if the caller's account may no longer read one of the table's files. */
function getTableInput({ engine }: EngineCall, { plan = [], data, hints = {} }: CellPayload) {
  const files = plan.flatMap((node) => (node.type === "file" ? node.files : []));
  if (
    !files.every(({ path }) => engine.tenant.directories.some((directory) => isInDirectory(directory, path)))
  )
    throw new Refusal("FILE_NOT_ALLOWED", { message: "Access to the data file is no longer allowed." });
  return { plan, schema: (data as PagedTable).schema, hints };
}

/** The engine's messages name files and quote SQL, which a reader must not see. */
function throwReaderError(error: unknown): never {
  if (hasErrorCode(error, "SOURCE_CHANGED") || hasErrorCode(error, "FILE_NOT_FOUND"))
    throw new Refusal("SOURCE_CHANGED", {
      message: "The data has changed since this view was made.",
      cause: error,
    });
  if (!(error instanceof Refusal) || error.code === "TOO_LARGE") throw error;
  const message =
    error.code === "TIMEOUT" ? "The rows took too long to load." : "The rows could not be loaded.";
  throw new Refusal(error.code, { message, cause: error });
}

export async function selectPagedSlice(
  call: EngineCall,
  table: CellPayload,
  query: JsonObject,
): Promise<TableSlice> {
  const input = { ...getTableInput(call, table), query };
  const slice = await call.engine.run("selectTableSlice", input, call).catch(throwReaderError);
  return { ...slice, omitted: (table.data as PagedTable).firstSlice.omitted };
}

/** Yields the text that `toCsv` gives for all rows that match `query`. The first part follows the first query. */
export async function* streamPagedCsv(
  call: EngineCall,
  table: CellPayload,
  query: JsonObject,
  notes: readonly string[],
): AsyncGenerator<string> {
  const input = { ...getTableInput(call, table), query };
  for (let offset: number | undefined = 0; offset !== undefined;) {
    const batch: { text: string; nextOffset?: number } = await call.engine
      .run("readCsvBatch", { ...input, offset }, call)
      .catch(throwReaderError);
    yield offset === 0 ? formatCsvHeader(input.schema.fields, input.hints) + batch.text : batch.text;
    offset = batch.nextOffset;
  }
  yield formatCsvNotes(notes, (table.data as PagedTable).firstSlice.omitted, parseRowQuery(query).locale);
}

/** Whether a cell of one of the view's paged tables is exactly `text`. */
export async function hasPagedCell(call: EngineCall, document: ViewDocument, text: string): Promise<boolean> {
  for (const cell of Object.keys("dashboard" in document ? document.dashboard.payloads : {})) {
    const table = findPagedTable(document, cell);
    if (
      table &&
      (await call.engine
        .run("hasTableCell", { ...getTableInput(call, table), text }, call)
        .catch(throwReaderError))
    )
      return true;
  }
  return false;
}
