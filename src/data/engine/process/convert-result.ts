// From DuckDB's results to columns and JSON values.
import {
  DuckDBBlobValue,
  type DuckDBDataChunk,
  DuckDBDateValue,
  DuckDBDecimalValue,
  DuckDBListVector,
  type DuckDBResult,
  DuckDBStructVector,
  DuckDBTimestampTZValue,
  type DuckDBType,
  DuckDBTypeId,
  type DuckDBValueConverter,
  type DuckDBVector,
  JsonDuckDBValueConverter,
} from "@duckdb/node-api";
import { Refusal } from "../../../common/errors.ts";
import { parseJson } from "../../../common/json.ts";
import { formatMegabytes } from "../../../common/text.ts";
import { getWrittenColumnName, isHiddenColumn } from "../../plan.ts";
import type { Column, ValueType } from "../../relation.ts";
import type { OperationContext } from "./context.ts";

const NUMBER_TYPE = /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BIGNUM|FLOAT|DOUBLE|DECIMAL\(.*\))$/;
const DATE_TYPE = /^(DATE|TIMESTAMP( WITH TIME ZONE|(TZ)?_\w+)?)$/;
const TEXT_TYPE = /^(VARCHAR|UUID|ENUM\(.*\)|TIME( WITH TIME ZONE)?|INTERVAL|BLOB)$/s;
/** What a value other than text counts for against the limit on a result's size. */
const VALUE_BYTES = 8;
/** A blob's byte prints as `\xFF`. */
const ESCAPED_BYTE_LENGTH = 4;
const VARIABLE_SIZE_TYPE_IDS = new Set<DuckDBTypeId>(
  (["VARCHAR", "BLOB", "BIT", "BIGNUM", "ENUM", "ARRAY", "MAP", "UNION", "VARIANT"] as const).map(
    (name) => DuckDBTypeId[name],
  ),
);

const getSqlType = (type: DuckDBType) => type.alias ?? String(type);

function getValueType(sqlType: string): ValueType {
  if (NUMBER_TYPE.test(sqlType)) return "number";
  if (DATE_TYPE.test(sqlType)) return "date";
  if (sqlType === "BOOLEAN") return "boolean";
  return TEXT_TYPE.test(sqlType) ? "text" : "mixed";
}

export function getColumns(result: DuckDBResult): Column[] {
  const names = result.columnNames();
  return names.flatMap((name, index) => {
    if (isHiddenColumn(name)) return [];
    const sqlType = getSqlType(result.columnType(index));
    const hasWrittenValues = names.includes(getWrittenColumnName(name));
    return { name, sqlType, type: getValueType(sqlType), ...(hasWrittenValues && { hasWrittenValues }) };
  });
}

const TEMPORAL_TYPE_IDS = new Set([
  DuckDBTypeId.DATE,
  DuckDBTypeId.TIMESTAMP,
  DuckDBTypeId.TIMESTAMP_S,
  DuckDBTypeId.TIMESTAMP_MS,
  DuckDBTypeId.TIMESTAMP_NS,
  DuckDBTypeId.TIMESTAMP_TZ,
  DuckDBTypeId.TIMESTAMP_TZ_NS,
]);
const MAX_FLOAT_DIGITS = 9;
/** A double holds every decimal of up to 15 digits, and every power of ten up to this exponent. */
const [MAX_EXACT_UNITS, MAX_EXACT_SCALE] = [1e15, 22];

function convertExactNumber(value: bigint | DuckDBDecimalValue): unknown {
  const units = Number(typeof value === "bigint" ? value : value.value);
  const scale = typeof value === "bigint" ? 0 : value.scale;
  return Math.abs(units) < MAX_EXACT_UNITS && scale <= MAX_EXACT_SCALE
    ? units / 10 ** scale
    : parseJson(String(value));
}

/** Returns the shortest decimal that rounds to the same 32-bit `value`: 0.1, and not 0.10000000149011612. */
function shortenFloat(value: number): number {
  for (let digits = 1; digits < MAX_FLOAT_DIGITS; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === value) return candidate;
  }
  return Number(value.toPrecision(MAX_FLOAT_DIGITS));
}

function formatTemporalValue(value: object, timeZone: string): string | null {
  if ("isFinite" in value && !value.isFinite) return null;
  const text = String(value)
    .replace(/ (?=\d)/, "T")
    .replace(/\+00$/, "Z");
  if (timeZone === "UTC" || !(value instanceof DuckDBTimestampTZValue) || !/^\d{4}-\S+$/.test(text))
    return text;
  return new Temporal.ZonedDateTime(value.micros * 1000n, timeZone).toString({ timeZoneName: "never" });
}

/**
 * A number that a double cannot hold becomes its digits, as in `parseJson`. Dates become ISO 8601 text, and instants
 * have the offset of `timeZone`. NaN and the infinities, which JSON lacks, become null.
 */
function createValueConverter(timeZone: string) {
  const datesByDay = new Map<number, string | null>();
  const convertValue: DuckDBValueConverter<unknown> = (value, type) => {
    if (value === null || typeof value === "boolean") return value;
    if (typeof value === "string") return type.alias === "JSON" ? parseJsonValue(value) : value;
    if (typeof value === "number") {
      if (!Number.isFinite(value)) return null;
      return type.typeId === DuckDBTypeId.FLOAT ? shortenFloat(value) : value;
    }
    if (typeof value === "bigint" || value instanceof DuckDBDecimalValue) return convertExactNumber(value);
    if (value instanceof DuckDBDateValue)
      return datesByDay.getOrInsertComputed(value.days, () => formatTemporalValue(value, timeZone));
    if (TEMPORAL_TYPE_IDS.has(type.typeId)) return formatTemporalValue(value, timeZone);
    if (type.typeId === DuckDBTypeId.INTERVAL) return String(value);
    return JsonDuckDBValueConverter(value, type, convertValue as typeof JsonDuckDBValueConverter);
  };
  return convertValue;
}

/** DuckDB's JSON may contain NaN and Infinity. */
function parseJsonValue(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return parseJson(
      text.replace(
        /("(?:[^"\\]|\\.)*")|-?(?:nan|inf(?:inity)?)|,(?=\s*[\]}])/gi,
        (match, string) => string ?? (match === "," ? "" : "null"),
      ),
    );
  }
}

/** Returns about the size of one value as JSON. It builds no list, and stops counting above `maxBytes`. */
function measureValue(vector: DuckDBVector, index: number, maxBytes: number): number {
  let byteCount = VALUE_BYTES;
  if (vector instanceof DuckDBStructVector) {
    if (!vector.isItemValid(index)) return byteCount;
    for (const [entryIndex, name] of vector.type.entryNames.entries())
      byteCount += name.length + measureValue(vector.entryVectorAt(entryIndex), index, maxBytes - byteCount);
    return byteCount;
  }
  if (vector instanceof DuckDBListVector) {
    const items = vector.getItemVector(index);
    if (items && items.itemCount * VALUE_BYTES > maxBytes) return items.itemCount * VALUE_BYTES;
    for (let item = 0; items && item < items.itemCount && byteCount <= maxBytes; item++)
      byteCount += measureValue(items, item, maxBytes - byteCount);
    return byteCount;
  }
  if (!VARIABLE_SIZE_TYPE_IDS.has(vector.type.typeId)) return byteCount;
  const value = vector.getItem(index);
  return value instanceof DuckDBBlobValue ? value.bytes.length * ESCAPED_BYTE_LENGTH : String(value).length;
}

/** Returns the index and type of the column from which each visible column is read. */
function getReaders(result: DuckDBResult) {
  const names = result.columnNames();
  return getColumns(result).map(({ name, hasWrittenValues }) => {
    const index = names.indexOf(hasWrittenValues ? getWrittenColumnName(name) : name);
    return { index, type: result.columnType(index), hasWrittenValues };
  });
}

/** Returns about the size of the rows of `chunks` as JSON, before any is built. Throws if it exceeds `maxBytes`. */
function measureRows(result: DuckDBResult, chunks: readonly DuckDBDataChunk[], maxBytes: number): number {
  let byteCount = 0;
  for (const { index } of getReaders(result)) {
    for (const chunk of chunks) {
      const vector = chunk.getColumnVector(index);
      for (let row = 0, { rowCount } = chunk; row < rowCount && byteCount <= maxBytes; row++)
        byteCount += measureValue(vector, row, maxBytes - byteCount);
    }
  }
  if (byteCount <= maxBytes) return byteCount;
  const message = `The result exceeds the size limit of ${formatMegabytes(maxBytes)} (--max-result-bytes). Select fewer rows or columns.`;
  throw new Refusal("TOO_LARGE", { message });
}

/** Returns the rows of `chunks`, with the written values of the columns that have them, and their size. */
export function convertResult(
  result: DuckDBResult,
  chunks: readonly DuckDBDataChunk[],
  { limits, timeZone }: Pick<OperationContext, "limits" | "timeZone">,
): { rows: unknown[][]; sizeBytes: number } {
  const sizeBytes = measureRows(result, chunks, limits.resultBytes);
  const convertValue = createValueConverter(timeZone);
  const readers = getReaders(result);
  const rows = chunks.flatMap((chunk) => {
    const columns = readers.map(({ index, type, hasWrittenValues }) =>
      chunk
        .getColumnValues(index)
        .map((value) =>
          value === null && hasWrittenValues ? undefined : convertValue(value, type, convertValue),
        ),
    );
    return Array.from({ length: chunk.rowCount }, (_, row) => columns.map((values) => values[row]));
  });
  return { rows, sizeBytes };
}

export const convertRows = (...input: Parameters<typeof convertResult>) => convertResult(...input).rows;
