import { z } from "zod";
import { type BuiltInStep, getFailureText } from "../step.ts";
import { locateFiles } from "./directories.ts";
import { openFiles } from "./open-files.ts";
import { readOptionsSchema } from "./options.ts";

const args = readOptionsSchema.extend({ path: z.string().min(1).max(4_096) });

const FAILURE_TEXTS = {
  FILE_NOT_FOUND: "The data file is missing.",
  FILE_NOT_ALLOWED: "Access to the data file is not allowed.",
  AMBIGUOUS_FILE: "The data file can be read in more than one way.",
  UNKNOWN_COLUMN: "The data file lacks a column that this view needs.",
  SOURCE_CHANGED: "The data file changed while it was read.",
  TOO_LARGE: "The data file is too large.",
};

/** `directories` are those that the caller's account may read. */
export function createFileReadStep(directories: readonly string[]): BuiltInStep<z.infer<typeof args>> {
  return {
    id: "file:read",
    description:
      'Reads a CSV, TSV, JSON, JSON Lines, Parquet or xlsx file into typed rows. Args: "path", a readable file or a glob such as "sales/*.csv"; "sheet" for a workbook. Only if the file is refused or misread: "dateOrder" (dmy, mdy, ymd), "decimal" ("." or ","), "separator", "headerLine" (0 for none), "encoding", "text" (columns to keep as written), "missing" (cells that mean no value, such as ["-999"]), "keepAllRows" (totals and footers too), "at" (part of a JSON file, such as "data.items").',
    args,
    needsExecute: true,
    describeFailure: (error) => getFailureText(error, FAILURE_TEXTS, "The data file could not be read."),
    async run({ path, ...options }, call) {
      const { value, notes } = await openFiles(call, await locateFiles(path, directories), options);
      for (const note of notes) call.note(note);
      return value;
    },
  };
}
