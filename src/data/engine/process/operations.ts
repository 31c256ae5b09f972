// What the server can ask of the engine process. To add an operation, add one line here.

import { selectChartSlice } from "../../cells/chart-operation.ts";
import { describeTable, hasTableCell, readCsvBatch, selectTableSlice } from "../../cells/table-operations.ts";
import { checkSql } from "../../sql/check-sql.ts";
import type { OperationContext } from "./context.ts";
import { readPlan } from "./read-plan.ts";

/** The workbook reader loads at first use. */
async function listSheets(_context: OperationContext, { path }: { path: string }) {
  return (await import("../../files/workbook/read-sheet.ts")).readSheetNames(path);
}

export const operations = {
  checkSql,
  describeTable,
  hasTableCell,
  listSheets,
  readCsvBatch,
  readPlan,
  selectChartSlice,
  selectTableSlice,
};

export type OperationName = keyof typeof operations;
export type OperationInput<Name extends OperationName> = Parameters<(typeof operations)[Name]>[1];
export type OperationOutput<Name extends OperationName> = Awaited<ReturnType<(typeof operations)[Name]>>;
