import { extname } from "node:path";
import { getOwn } from "../../common/json.ts";

export type FileFormat = "delimited" | "json" | "jsonl" | "parquet" | "workbook";

const TEXT_FORMATS: Record<string, FileFormat> = {
  ".csv": "delimited",
  ".tsv": "delimited",
  ".tab": "delimited",
  ".psv": "delimited",
  ".txt": "delimited",
  ".json": "json",
  ".geojson": "json",
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
};
const FORMATS: Record<string, FileFormat> = { ...TEXT_FORMATS, ".parquet": "parquet", ".xlsx": "workbook" };

export const EXTENSIONS = Object.keys(FORMATS);

/** Returns the format that the name of `path` gives. A text format may be followed by `.gz`. */
export function getFileFormat(path: string): FileFormat | undefined {
  const name = path.toLowerCase();
  return name.endsWith(".gz")
    ? getOwn(TEXT_FORMATS, extname(name.slice(0, -3)))
    : getOwn(FORMATS, extname(name));
}
