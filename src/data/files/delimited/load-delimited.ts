// Loads CSV, TSV and similar text into a table.
import { writeFile } from "node:fs/promises";
import type { OperationContext } from "../../engine/process/context.ts";
import type { ReadOptions } from "../options.ts";
import { createTemporaryFile, describeTable, insertRows, type LoadedTable } from "../tabular/load-rows.ts";
import { type TableLayout, TableScan } from "../tabular/table-scan.ts";
import { toUtf8File } from "../utf8-file.ts";
import { openDelimitedFile, readRowBatches, SCAN_MESSAGE } from "./delimited-file.ts";
import { FastLoad, supportsFastPath } from "./fast-path.ts";

/** A smaller file is converted faster than its row pattern is compiled. */
const MIN_FAST_PATH_BYTES = 2 ** 16;

/** A file, which may be gzipped or in another encoding, or text such as a tool's answer. */
export type DelimitedSource = ({ path: string } | { text: string }) & { options: ReadOptions };

/** Creates the table `tableName` from `source`. */
export async function loadDelimited(
  context: OperationContext,
  source: DelimitedSource,
  tableName: string,
  minFastPathBytes = MIN_FAST_PATH_BYTES,
): Promise<LoadedTable> {
  const { options } = source;
  await using resources = new AsyncDisposableStack();
  const path =
    "path" in source
      ? await toUtf8File(context, source.path, options.encoding, resources)
      : resources.use(createTemporaryFile(context)).path;
  if ("text" in source) await writeFile(path, source.text);
  const file = await openDelimitedFile(path, options);
  const createScan = () =>
    new TableScan(file.header, { options, decimalPoint: file.separator === "," ? "default" : undefined });
  let scan = createScan();
  let layout: TableLayout | undefined;
  if (file.size >= minFastPathBytes && supportsFastPath(file)) {
    for (const canSkipRows of [true, false]) {
      await using fastLoad = new FastLoad(context, file, scan, { options, canSkipRows }, tableName);
      layout = await fastLoad.scanRows();
      if (layout && (await fastLoad.createTable(layout))) return describeTable(tableName, scan, layout);
      if (layout) break;
      scan = createScan();
    }
  }
  if (!layout) {
    for await (const rows of readRowBatches(context, file, SCAN_MESSAGE))
      for (const row of rows) scan.addRow(row);
    layout = scan.finish();
  }
  const batches = readRowBatches(context, file, "Converting rows");
  await insertRows(
    context,
    scan,
    layout,
    batches,
    (select) => `CREATE OR REPLACE TABLE ${tableName} AS ${select}`,
  );
  return describeTable(tableName, scan, layout);
}
