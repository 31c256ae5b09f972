// Chooses the loader of a source, and checks that its files are allowed and still have their versions.
import { randomUUID } from "node:crypto";
import { copyFile } from "node:fs/promises";
import { basename, join, sep } from "node:path";
import { Refusal } from "../../../common/errors.ts";
import { readRows } from "../../../widgets/rows.ts";
import { loadDelimited } from "../../files/delimited/load-delimited.ts";
import { assertFilesUnchanged, isLoadableSnapshot } from "../../files/file-version.ts";
import { getFileFormat } from "../../files/formats.ts";
import { loadJson } from "../../files/json/load-json.ts";
import { loadRecords } from "../../files/json/load-records.ts";
import type { ReadOptions } from "../../files/options.ts";
import { openParquet } from "../../files/parquet.ts";
import {
  createTemporaryFile,
  LOAD_MESSAGE,
  LOAD_TIMEOUT_MS,
  type LoadedTable,
} from "../../files/tabular/load-rows.ts";
import { type FileTable, uniteTables } from "../../files/unite-tables.ts";
import type { FileSource, FileVersion, TextSource } from "../../plan.ts";
import type { OperationContext } from "./context.ts";
import { type CachedTable, TABLE_SCHEMA } from "./table-cache.ts";

async function loadFile(
  context: OperationContext,
  file: FileVersion,
  options: ReadOptions,
  tableName: string,
): Promise<LoadedTable> {
  const format = getFileFormat(file.path);
  async function loadPath(path: string): Promise<LoadedTable> {
    if (format === "delimited") return loadDelimited(context, { path, options }, tableName);
    if (format === "parquet") return openParquet(context, path);
    if (format === "workbook")
      return (await import("../../files/workbook/load-workbook.ts")).loadWorkbook(
        context,
        { path, options },
        tableName,
      );
    return loadJson(context, { path, options, isJsonLines: format === "jsonl" }, tableName);
  }

  if (isLoadableSnapshot(file)) {
    await using snapshot = createTemporaryFile(context);
    await copyFile(file.path, snapshot.path);
    return await loadPath(snapshot.path);
  }
  await assertFilesUnchanged([file]);
  // A change during the load also explains any error of it.
  return loadPath(file.path).finally(() => assertFilesUnchanged([file]));
}

const isParquet = ({ path }: FileVersion) => getFileFormat(path) === "parquet";

/** Loads each file as if it were read alone, and unites the results. */
async function loadMatches(
  context: OperationContext,
  { files, options }: FileSource,
  tableName: string,
): Promise<LoadedTable> {
  await using resources = new AsyncDisposableStack();
  const tables: FileTable[] = [];
  for (const [index, file] of files.entries()) {
    const fileName = basename(file.path);
    const fileTableName = `${TABLE_SCHEMA}."${randomUUID()}"`;
    // `runSql` refuses to run once the request is cancelled.
    resources.defer(async () => void (await context.connection.run(`DROP TABLE IF EXISTS ${fileTableName}`)));
    const reportProgress = () =>
      context.reportProgress({
        fraction: index / files.length,
        message: `Loading file ${index + 1} of ${files.length}`,
      });
    reportProgress();
    try {
      const table = await loadFile({ ...context, reportProgress }, file, options, fileTableName);
      if (table.jsonText === undefined) tables.push({ ...table, fileName });
      else if (table.jsonText !== "[]")
        throw new Refusal("UNREADABLE_FILE", {
          path: "at",
          message: 'The file is no list of records. Set "at" to the list in it.',
        });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { code, path, details, message } = error;
      throw new Refusal(code, { path, details, message: `In "${fileName}": ${message}`, cause: error });
    }
  }
  if (tables.length === 0) return loadRecords(context, { readBatches: () => [] }, options, tableName);
  const union = await uniteTables(context, tables);
  if (files.every(isParquet)) return union;
  await context.runSql(`CREATE TABLE ${tableName} AS ${union.sql}`, {
    timeoutMs: LOAD_TIMEOUT_MS,
    progressMessage: LOAD_MESSAGE,
  });
  return { ...union, sql: `FROM ${tableName}` };
}

/** Makes `source` queryable, as the table `tableName` if it must be copied. */
export async function loadSource(
  context: OperationContext,
  source: FileSource | TextSource,
  tableName: string,
): Promise<CachedTable> {
  const { options } = source;
  if (source.type === "text") {
    if (source.format === "csv") return loadDelimited(context, source, tableName);
    const rows = readRows(JSON.parse(source.text));
    return loadRecords(context, { readBatches: () => [rows] }, options, tableName);
  }
  const { files } = source;
  // A stored plan outlives the grant of its directory.
  if (
    !files.every(({ path }) => context.directories.some((directory) => path.startsWith(join(directory, sep))))
  )
    throw new Refusal("FILE_NOT_ALLOWED", { message: "This account may no longer read the data file." });
  const [file] = files;
  const table = await (file && files.length === 1
    ? loadFile(context, file, options, tableName)
    : loadMatches(context, source, tableName));
  return files.every(isParquet) ? { ...table, assertCurrent: () => assertFilesUnchanged(files) } : table;
}
