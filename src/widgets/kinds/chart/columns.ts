// Infers the role of each column from a sample, so that the cost does not grow with the row count.
import type { JsonObject } from "../../../common/json.ts";
import { splitWords } from "../../../common/text.ts";
import { canBeYears, inferColumnProfile } from "../../../values/column-type.ts";
import { isTimestampNumber, parseDate } from "../../../values/dates.ts";
import { getFieldFormat, type NumberFormat } from "../../../values/format.ts";
import { isEmpty } from "../../../values/missing.ts";
import { inferDateOrder } from "../../../values/notation.ts";
import { getAmountUnit, isMeasurementUnit, parseAmount } from "../../../values/numbers.ts";
import type { ChartRows } from "./chart-rows.ts";
import { getUnitFormat } from "./units.ts";

export interface ChartColumn {
  name: string;
  role: "time" | "measure" | "category" | "code";
  /** Some of its values, none of them empty. */
  sample: unknown[];
  /** The format that values such as `$1,200` or `12%` were written in, if the sample has one unit. */
  writtenFormat?: NumberFormat;
}

export const SAMPLE_SIZE = 500;
/** A column keeps its role despite a few invalid values, such as a last row named `Total`. */
const MIN_MATCH_RATIO = 0.8;
const TIME_WORDS = /^(?:date|time|timestamp|ts|t|epoch|at|datetime|created|updated|day)$/;
/** The names of ordinal numbers, which are never summed. */
const STEP_WORDS = /^(?:x|index|idx|rank|step|epoch|iteration|round|hour|day|week|month|quarter)$/;

/** Takes the first value of each of `SAMPLE_SIZE` equal spans, which finds those of a sparse column too. */
function sampleValues(values: readonly unknown[]): unknown[] {
  const sample: unknown[] = [];
  const getStart = (span: number) => Math.floor((span * values.length) / SAMPLE_SIZE);
  for (let span = 0; span < SAMPLE_SIZE; span++) {
    let row = getStart(span);
    const end = getStart(span + 1);
    while (row < end && isEmpty(values[row])) row++;
    if (row < end) sample.push(values[row]);
  }
  return sample;
}

function getWrittenFormat(sample: unknown[]): NumberFormat | undefined {
  const [unit = "", ...otherUnits] = new Set(sample.filter((value) => parseAmount(value)).map(getAmountUnit));
  return otherUnits.length > 0 ? undefined : getUnitFormat(unit);
}

function inferRole(
  name: string,
  sample: unknown[],
  hints: JsonObject,
  isLeading: boolean,
): ChartColumn["role"] {
  const isMajority = (matches: unknown[]) =>
    matches.length > 0 && matches.length >= sample.length * MIN_MATCH_RATIO;
  const format = getFieldFormat(hints, name)?.type;
  const { notation: dateOrder, undecidedValue } = inferDateOrder(sample);
  if (!undecidedValue && isMajority(sample.filter((value) => parseDate(value, dateOrder)))) return "time";
  const amounts = sample.filter((value) => parseAmount(value) !== undefined);
  if (!isMajority(amounts) || format === "text") return "category";
  if (format) return format === "date" ? "time" : "measure";

  const profile = inferColumnProfile(name, amounts);
  // Values such as `30 days` and `500 ml` usually name groups.
  const areLabels =
    profile.type === "text" ? !profile.undecidedValue : isMeasurementUnit(getAmountUnit(amounts[0]));
  if (areLabels && ![hints.y].flat().includes(name)) return "category";
  const words = splitWords(name);
  const hasTimeName = TIME_WORDS.test(words.at(-1) ?? "");
  // A query's year buckets are strings, under the name of their date column.
  const areYears = canBeYears(amounts) && (isLeading || typeof amounts[0] === "string" || hasTimeName);
  if (profile.type === "year" || areYears || (hasTimeName && amounts.every(isTimestampNumber))) return "time";
  return profile.type === "code" || STEP_WORDS.test(words.join(" ")) ? "code" : "measure";
}

/** Whether the column is ordinal, as hours and ranks are. Ids and postcodes are nominal. */
export function isStep({ name, role }: ChartColumn): boolean {
  return role === "code" && STEP_WORDS.test(splitWords(name).join(" "));
}

export function readColumn(rows: ChartRows, name: string, hints: JsonObject): ChartColumn {
  const sample = rows.getSample?.(name) ?? sampleValues(rows.values(name));
  const isLeading = hints.x === name || (rows.columns[0] === name && rows.columns.length > 1);
  return {
    name,
    sample,
    role: inferRole(name, sample, hints, isLeading),
    writtenFormat: getWrittenFormat(sample),
  };
}
