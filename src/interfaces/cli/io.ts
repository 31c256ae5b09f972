import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { getErrorMessage, Refusal } from "../../common/errors.ts";

/** Reads and decodes the text file `file`. `-` is standard input. */
export async function readText(file: string): Promise<string> {
  const { decodeText } = await import("../../common/decode-text.ts");
  const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file)).catch((error) => {
    throw new Refusal("UNREADABLE_FILE", {
      message: `${file} cannot be read: ${getErrorMessage(error)}`,
      cause: error,
    });
  });
  return decodeText(bytes);
}

/** Prints `rows` as aligned columns, or `emptyMessage` on standard error if there are none. */
export function printTable(header: string[], rows: string[][], emptyMessage: string): void {
  if (rows.length === 0) {
    console.error(emptyMessage);
    return;
  }
  const lines = [header, ...rows];
  const widths = header.map((_, column) => Math.max(...lines.map((line) => line[column]?.length ?? 0)));
  for (const line of lines)
    console.log(
      line
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    );
}

/** Formats `epochMs` in UTC, such as `2027-01-02 16:05`. */
export function formatUtcMinute(epochMs: number): string {
  return new Date(epochMs).toISOString().slice(0, 16).replace("T", " ");
}
