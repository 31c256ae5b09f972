import { getErrorMessage, Refusal } from "../../common/errors.ts";
import type { Note } from "../../common/notes.ts";
import type { OperationContext } from "../engine/process/context.ts";
import { quoteIdentifier, ROW_INDEX_COLUMN } from "../plan.ts";
import { makeNamesDistinct } from "./tabular/header.ts";
import { type LoadedTable, quoteFilePath } from "./tabular/load-rows.ts";

/** Returns a SELECT that reads the Parquet file at `path` in place. Only its metadata is read now. */
export async function openParquet(context: OperationContext, path: string): Promise<LoadedTable> {
  const source = `read_parquet(${quoteFilePath(path)}, hive_partitioning = false)`;
  using header = await context.runSql(`FROM ${source} LIMIT 0`).catch((error) => {
    if (!(error instanceof Refusal && error.code === "INVALID_QUERY")) throw error;
    const [reason] = getErrorMessage(error).split("\n");
    throw new Refusal("UNREADABLE_FILE", {
      message: `The file is not valid Parquet. ${reason}`,
      cause: error,
    });
  });
  using count = await context.runSql(
    `SELECT sum(num_rows) FROM parquet_file_metadata(${quoteFilePath(path)})`,
  );
  const notes: Note[] = [];
  const labels = header.columnNames();
  const names = makeNamesDistinct(labels, notes);
  const selection = labels.map(
    (label, index) => `${quoteIdentifier(label)} AS ${quoteIdentifier(names[index] ?? label)}`,
  );
  // A column of the file that is called `file_row_number` hides DuckDB's.
  const rowIndex = labels.some((label) => label.toLowerCase() === "file_row_number")
    ? "row_number() OVER () - 1"
    : "file_row_number";
  return {
    sql: `SELECT ${selection.join(", ")}, ${rowIndex} AS ${quoteIdentifier(ROW_INDEX_COLUMN)} FROM ${source}`,
    columnNames: [...names, ROW_INDEX_COLUMN],
    emptyColumnNames: [],
    rowCount: Number((await count.getRows())[0]?.[0]),
    sizeBytes: 0,
    notes,
  };
}
