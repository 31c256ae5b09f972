// Copies the data rows of a delimited file in a form that DuckDB reads. Only the irregular rows are parsed.
import { open } from "node:fs/promises";
import type { OperationContext } from "../../engine/process/context.ts";
import { isBlankRow } from "../tabular/rows.ts";
import { type DelimitedFile, readChunks, readRow } from "./delimited-file.ts";

export interface CopyOptions {
  delimiter: string;
  /** The first lines of the rows that must be parsed. Every other row is one line that DuckDB reads as it is. */
  irregularLines: ReadonlySet<number>;
  excludedLines: ReadonlySet<number>;
}

/** Writes the rows below the header to `path`. Each has one cell per column and ends with LF. Blank rows are dropped. */
export async function writePlainCopy(
  context: OperationContext,
  file: DelimitedFile,
  path: string,
  { delimiter, irregularLines, excludedLines }: CopyOptions,
): Promise<void> {
  const { lastLine, names } = file.header;
  const quoteCell = (cell = "") => cell && `"${cell.replaceAll('"', '""')}"`;
  await using handle = await open(path, "wx");
  for await (const parser of readChunks(context, file, "Copying rows")) {
    const { text } = parser;
    const needsParsing = (line: number) =>
      parser.isFinal || line <= lastLine || irregularLines.has(line) || excludedLines.has(line);
    let output = "";
    for (;;) {
      const { offset } = parser;
      for (; parser.offset < text.length && !needsParsing(parser.line); parser.line++)
        parser.offset = text.indexOf("\n", parser.offset) + 1 || text.length;
      output += text.slice(offset, parser.offset).replaceAll("\r\n", "\n");
      const row = readRow(parser);
      if (!row) break;
      if (row.line > lastLine && !isBlankRow(row) && !excludedLines.has(row.line))
        output += `${names.map((_, index) => quoteCell(row.cells[index])).join(delimiter)}\n`;
    }
    await handle.appendFile(output);
  }
}
