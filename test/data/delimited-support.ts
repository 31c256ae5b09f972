// Runs the loader of the engine process in the test's own process, on a real DuckDB instance.
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import type { OperationContext } from "../../src/data/engine/process/context.ts";
import { convertRows, getColumns } from "../../src/data/engine/process/convert-result.ts";
import { createInstancePool } from "../../src/data/engine/process/instances.ts";
import type { Progress } from "../../src/data/engine/protocol.ts";
import { loadDelimited } from "../../src/data/files/delimited/load-delimited.ts";
import type { ReadOptions } from "../../src/data/files/options.ts";
import type { LoadedTable } from "../../src/data/files/tabular/load-rows.ts";
import { TEST_LIMITS } from "./engine-support.ts";

/** Call it at the top level of a test file. */
export function createCsvLoader(limits = {}) {
  const directory = mkdtempSync(join(tmpdir(), "vitrine-csv-"));
  const instances = createInstancePool({
    limits: { ...TEST_LIMITS, ...limits },
    temporaryDirectory: directory,
    idleTimeoutMs: 600_000,
  });
  afterAll(() => rmSync(directory, { recursive: true, force: true }));

  async function readTable(load: (context: OperationContext, tableName: string) => Promise<LoadedTable>) {
    const progress: Progress[] = [];
    await using context = await instances.createContext(
      { id: "owner", directories: [directory] },
      { signal: new AbortController().signal, reportProgress: (update) => progress.push(update) },
    );
    const statements: string[] = [];
    const runSql: OperationContext["runSql"] = (sql, options) => {
      statements.push(sql);
      return context.runSql(sql, options);
    };
    const tableName = `cache."${randomUUID()}"`;
    const table = await load({ ...context, runSql }, tableName);
    const result = await context.runSql(table.sql);
    const columns = getColumns(result);
    const cells = convertRows(result, await result.fetchAllChunks(), context);
    return {
      table,
      cells,
      statements,
      progress,
      rows: cells.map((row): any => Object.fromEntries(columns.map(({ name }, index) => [name, row[index]]))),
      types: Object.fromEntries(columns.map(({ name, sqlType }) => [name, sqlType])),
      notes: table.notes.map(({ modelText }) => modelText).join("\n"),
      codes: table.notes.map(({ code }) => code),
    };
  }

  function writeFile(content: string | Buffer, name = `${randomUUID()}.csv`): string {
    writeFileSync(join(directory, name), content);
    return join(directory, name);
  }

  return {
    readTable,
    writeFile,
    loadCsv(content: string | Buffer, options: ReadOptions = {}) {
      const path = writeFile(content);
      return readTable((context, tableName) => loadDelimited(context, { path, options }, tableName));
    },
  };
}
