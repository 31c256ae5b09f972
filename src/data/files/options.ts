import { z } from "zod";

/** How to read a file that can be read in more than one way. */
export const readOptionsSchema = z.strictObject({
  dateOrder: z.enum(["dmy", "mdy", "ymd"]).optional(),
  decimal: z.enum([".", ","]).optional(),
  separator: z
    .string()
    .regex(/^[^"\r\n]$/, 'Give one character, such as ";" or "\\t".')
    .optional(),
  /** Counted from 1. With 0, the file has no header. */
  headerLine: z.coerce.number().int().min(0).max(1_000).optional(),
  encoding: z.string().optional(),
  /** Columns to keep exactly as they are written. */
  text: z.array(z.string()).optional(),
  /** Cells that mean "no value" in this file, such as -999. */
  missing: z.array(z.coerce.string()).optional(),
  /** Keeps the rows that look like totals, footers or repeated headers. */
  keepAllRows: z.boolean().optional(),
  /** The name of a workbook's sheet, or its number, counted from 1. */
  sheet: z.union([z.string(), z.int().min(1)]).optional(),
  /** The part of a JSON file to take, such as `data.items`. */
  at: z.string().optional(),
});

export type ReadOptions = z.infer<typeof readOptionsSchema>;
