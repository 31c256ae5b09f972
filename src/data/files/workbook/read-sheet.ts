// Reads one sheet of an xlsx archive. read-excel-file gives the values, and the XML gives what that library omits.
import { posix } from "node:path";
import { createZipArchive, ZipEntry, ZipFile } from "node:zlib";
import { readSheet } from "read-excel-file/node";
import { getErrorMessage, Refusal } from "../../../common/errors.ts";
import { createWarning, type Note } from "../../../common/notes.ts";
import { formatMegabytes, pluralizeCount, quoteValue, quoteValues } from "../../../common/text.ts";
import type { ReadOptions } from "../options.ts";

const UNPACKED_SIZE_FACTOR = 5;
/** The library holds a sheet's XML as one string, and pads each row to the widest. */
const MAX_UNPACKED_BYTES = 500 * 2 ** 20;
const MAX_CELL_COUNT = 50_000_000;
const MAX_SHEET_LIST_BYTES = 8 * 2 ** 20;
const WORKBOOK_PATH = "xl/workbook.xml";
const RELATIONSHIPS_PATH = "xl/_rels/workbook.xml.rels";
/** A sheet with more XML than this is taken to have a table. */
const PROBE_LENGTH = 2 ** 20;
const VALUE_TAG = /<(?:\w+:)?(?:v|is)>/;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** Indexes count from 0, and the last ones are included. */
export interface CellRange {
  firstRow: number;
  firstColumn: number;
  lastRow: number;
  lastColumn: number;
}

export interface Sheet {
  /** Text, numbers, booleans, dates and nulls, from the cell A1. */
  values: unknown[][];
  mergedRanges: CellRange[];
  /** The time of the day number 0, which a time of day without a date has. */
  epochMs: number;
  notes: Note[];
}

const findTags = (xml: string, name: string) =>
  xml.matchAll(new RegExp(`<(?:\\w+:)?${name}\\s[^<]*`, "g")).map(([tag]) => tag);

function getAttribute(tag: string, name: string): string {
  const [, , value = ""] = new RegExp(`[\\s:]${name}=(["'])(.*?)\\1`).exec(tag) ?? [];
  return value.replace(/&(#?)(\w+);/g, (entity, isNumeric, code) =>
    isNumeric ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[code] ?? entity),
  );
}

/** Converts `B3` to `[2, 1]`. */
function parseAddress(address: string): [row: number, column: number] {
  let [column, index] = [0, 0];
  for (; address.charCodeAt(index) >= 65; index++) column = column * 26 + address.charCodeAt(index) - 64;
  return [Number(address.slice(index)) - 1, column - 1];
}

function parseRange(reference: string): CellRange {
  const [first = "", last = first] = reference.split(":");
  const [[firstRow, firstColumn], [lastRow, lastColumn]] = [parseAddress(first), parseAddress(last)];
  return { firstRow, firstColumn, lastRow, lastColumn };
}

/** Returns the digit count of each style such as `00000`, which shows a postcode with its leading zeros. */
function findPaddedStyles(stylesXml: string): Map<string, number> {
  const formats = findTags(stylesXml, "numFmt");
  const codesById = new Map(
    formats.map((tag) => [getAttribute(tag, "numFmtId"), getAttribute(tag, "formatCode")]),
  );
  const codes = findTags(stylesXml.split("cellXfs")[1] ?? "", "xf").map(
    (tag) => codesById.get(getAttribute(tag, "numFmtId")) ?? "",
  );
  return new Map(
    codes.flatMap((code, index) => (/^0{2,20}$/.test(code) ? [[String(index), code.length] as const] : [])),
  );
}

/** Checks the extent of a sheet before the library allocates it, and finds the cells that it would misread. */
function scanCells(xml: string, paddedStyles: Map<string, number>) {
  const paddedCells: { row: number; column: number; digitCount: number }[] = [];
  const errorAddresses: string[] = [];
  let [rowCount, columnCount] = [0, 0];
  for (const [, attributes = ""] of xml.matchAll(/<(?:\w+:)?c(\s[^<>]*)(?<!\/)>/g)) {
    const address = /\sr\s*=\s*["'](\w+)/.exec(attributes)?.[1] ?? "A1";
    const [row, column] = parseAddress(address);
    rowCount = Math.max(rowCount, row + 1);
    columnCount = Math.max(columnCount, column + 1);
    if (attributes.includes('t="e"')) errorAddresses.push(address);
    const digitCount = paddedStyles.size > 0 && paddedStyles.get(/\ss="(\d+)/.exec(attributes)?.[1] ?? "");
    if (digitCount) paddedCells.push({ row, column, digitCount });
  }
  const hasDistantRow = /<(?:\w+:)?row\s[^<>]*\br="\d{8}/.test(xml);
  if (hasDistantRow || !(rowCount * columnCount <= MAX_CELL_COUNT)) {
    const message = `The sheet spans more than ${pluralizeCount(MAX_CELL_COUNT, "cell")}. Delete stray cells, or save it as CSV.`;
    throw new Refusal("TOO_LARGE", { message });
  }
  const notes: Note[] = [];
  if (errorAddresses.length > 0) {
    const readerText = `The source has ${pluralizeCount(errorAddresses.length, "cell")} with a formula error, read as empty.`;
    notes.push(createWarning("FORMULA_ERROR", readerText, `The first is ${errorAddresses[0]}.`));
  }
  // A formula whose result is empty text has the type `str`.
  if (/<c\s(?![^<>]*t="str")[^<>]*><f[^<>]*(?:\/>|>[^<]*<\/f>)(?:<v ?\/>|<v><\/v>)?<\/c>/.test(xml)) {
    const readerText = "Some formulas of the source have no saved result, and were read as empty.";
    notes.push(
      createWarning("FORMULA_NOT_CALCULATED", readerText, "Save the workbook in a spreadsheet program."),
    );
  }
  return { paddedCells, notes };
}

/** `table` is at least two rows of several values, which a cover sheet lacks. */
async function probeSheet(archive: ZipFile, path: string): Promise<"empty" | "values" | "table"> {
  let xml = "";
  for await (const chunk of (await archive.get(path)).contentIterator()) {
    xml += chunk;
    const wideRows = xml.split("row>").filter((row) => row.split(VALUE_TAG, 3).length > 2);
    if (wideRows.length > 1 || xml.length > PROBE_LENGTH) return "table";
  }
  return VALUE_TAG.test(xml) ? "values" : "empty";
}

const isHiddenSheet = (tag: string) => /hidden/i.test(getAttribute(tag, "state"));

type SheetEntry = { name: string; path: string; isHidden: boolean };

async function selectSheet(archive: ZipFile, sheets: readonly SheetEntry[], requested: ReadOptions["sheet"]) {
  if (requested !== undefined) {
    const isNamed = ({ name }: SheetEntry) =>
      name.trim().toLowerCase() === String(requested).trim().toLowerCase();
    const [named, numbered] = [sheets.find(isNamed), sheets[Number(requested) - 1]];
    const sheet = typeof requested === "number" ? (numbered ?? named) : (named ?? numbered);
    if (sheet) return { sheet, notes: [] };
    const message = `The workbook has no sheet ${quoteValue(requested)}. Its sheets are ${quoteValues(sheets.map(({ name }) => name))}.`;
    throw new Refusal("UNREADABLE_FILE", { path: "sheet", message });
  }
  const filledSheets: SheetEntry[] = [];
  let firstTable: SheetEntry | undefined;
  for (const entry of sheets.filter(({ isHidden, path }) => !isHidden && archive.has(path))) {
    const content = await probeSheet(archive, entry.path);
    if (content !== "empty") filledSheets.push(entry);
    if (content === "table") firstTable ??= entry;
  }
  const sheet = firstTable ?? filledSheets[0];
  const others = filledSheets.filter((entry) => entry !== sheet);
  if (!sheet)
    throw new Refusal("UNREADABLE_FILE", { message: "The workbook has no visible sheet with data." });
  const note: Note = {
    code: "SHEET_ASSUMED",
    severity: "warning",
    modelText: `Read the sheet ${quoteValue(sheet.name)}. Set "sheet" to read another with data: ${quoteValues(others.map(({ name }) => name))}.`,
    readerText: `Only one of the workbook's ${filledSheets.length} sheets was read.`,
  };
  return { sheet, notes: others.length > 0 ? [note] : [] };
}

async function readArchive(
  archive: ZipFile,
  requested: ReadOptions["sheet"],
  workbookBytes: number,
): Promise<Sheet> {
  const maxBytes = Math.min(workbookBytes * UNPACKED_SIZE_FACTOR, MAX_UNPACKED_BYTES);
  // The library is given only these parts, whose sizes have been checked.
  const parts: ZipEntry[] = [];
  let byteCount = 0;
  async function readPart(path: string | undefined, transform?: (xml: string) => string): Promise<string> {
    if (path === undefined || !archive.has(path)) return "";
    const entry = await archive.get(path);
    byteCount += entry.size;
    if (byteCount > maxBytes) {
      const message = `The unpacked workbook exceeds the size limit of ${formatMegabytes(maxBytes)}, which is ${UNPACKED_SIZE_FACTOR} times --max-workbook-bytes and at most ${formatMegabytes(MAX_UNPACKED_BYTES)}. Save the sheet as CSV.`;
      throw new Refusal("TOO_LARGE", { message });
    }
    const content = await entry.content({ maxSize: maxBytes });
    const xml = content.toString();
    parts.push(
      await ZipEntry.create(path, transform ? Buffer.from(transform(xml)) : content, { method: "store" }),
    );
    return xml;
  }

  const workbookXml = await readPart(WORKBOOK_PATH, (xml) => xml.replace('date1904="true"', 'date1904="1"'));
  if (!workbookXml) throw new Error(`it has no ${WORKBOOK_PATH}`);
  const relationships = [...findTags(await readPart(RELATIONSHIPS_PATH), "Relationship")].map((tag) => ({
    id: getAttribute(tag, "Id"),
    type: posix.basename(getAttribute(tag, "Type")),
    path: posix.resolve("/xl", getAttribute(tag, "Target")).slice(1),
  }));
  const sheets = [...findTags(workbookXml, "sheet")].map((tag) => ({
    name: getAttribute(tag, "name"),
    path: relationships.find(({ id }) => id === getAttribute(tag, "id"))?.path ?? "",
    isHidden: isHiddenSheet(tag),
  }));
  const { sheet, notes } = await selectSheet(archive, sheets, requested);
  const readTypedPart = (partType: string) =>
    readPart(relationships.find(({ type }) => type === partType)?.path ?? `xl/${partType}.xml`);
  await readTypedPart("sharedStrings");
  const paddedStyles = findPaddedStyles(await readTypedPart("styles"));
  const { paddedCells, mergedRanges, ...scan } = await readPart(sheet.path).then((xml) => ({
    ...scanCells(xml, paddedStyles),
    mergedRanges: [...findTags(xml, "mergeCell")].map((tag) => parseRange(getAttribute(tag, "ref"))),
  }));
  const values: unknown[][] =
    (await readSheet(createZipArchive(parts.splice(0)), sheets.indexOf(sheet) + 1)) ?? [];
  for (const { row, column, digitCount } of paddedCells) {
    const cells = values[row] ?? [];
    if (typeof cells[column] === "number" && /^\d+$/.test(String(cells[column])))
      cells[column] = String(cells[column]).padStart(digitCount, "0");
  }
  const epochMs = /date1904="(?:1|true)"/.test(workbookXml) ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);
  return { values, mergedRanges, epochMs, notes: [...notes, ...scan.notes] };
}

/** Reads the sheet `requested`, or else the first visible one with a table. */
export async function readWorkbookSheet(
  path: string,
  requested: ReadOptions["sheet"],
  workbookBytes: number,
) {
  try {
    const archive = await ZipFile.open(path);
    return await readArchive(archive, requested, workbookBytes).finally(() => archive.close());
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const message = `The file is no valid xlsx workbook: ${getErrorMessage(error)}. Save it again as .xlsx, without a password.`;
    throw new Refusal("UNREADABLE_FILE", { message, cause: error });
  }
}

/** Returns the names of the visible sheets, without reading any of them. */
export async function readSheetNames(path: string): Promise<string[]> {
  const archive = await ZipFile.open(path);
  try {
    const content = await (await archive.get(WORKBOOK_PATH)).content({ maxSize: MAX_SHEET_LIST_BYTES });
    const visibleTags = findTags(content.toString(), "sheet").filter((tag) => !isHiddenSheet(tag));
    return visibleTags.map((tag) => getAttribute(tag, "name")).toArray();
  } finally {
    await archive.close();
  }
}
