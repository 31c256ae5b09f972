// Encodes columns as channel values. NaN marks a missing or invalid value.

import { toText } from "../../../common/text.ts";
import { getLocalTime, type ParsedDate, parseTimestamp } from "../../../values/dates.ts";
import { isEmpty } from "../../../values/missing.ts";
import { createAmountParser, inferDateOrder } from "../../../values/notation.ts";
import { DAY_MS, getPeriodStart, type TimeUnit, toPeriodIndex } from "../../../values/periods.ts";
import { isStep } from "./columns.ts";
import type { ChartPlan } from "./plan.ts";
import type { XChannel } from "./slice.ts";

/** Past this, a sum or the span of an axis could overflow. */
const MAX_MAGNITUDE = 1e150;

export function readQuantitativeChannel(values: readonly unknown[]): Float64Array {
  const numbers = new Float64Array(values.length);
  const parseValue = createAmountParser(values);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const number = typeof value === "number" ? value : parseValue(value);
    const isValid = number !== undefined && Math.abs(number) < MAX_MAGNITUDE;
    numbers[row] = isValid ? number : Number.NaN;
  }
  return numbers;
}

/** Counts the `values` that are not empty and have no number. Each stands for `weights[row]` source rows. */
export function countInvalidValues(
  values: readonly unknown[],
  numbers: Float64Array,
  weights?: Float64Array,
): number {
  return numbers.reduce(
    (count, number, row) =>
      Number.isNaN(number) && !isEmpty(values[row]) ? count + (weights?.[row] ?? 1) : count,
    0,
  );
}

/** Encodes each value as its index in the domain, which is in first-seen order. */
export function readNominalChannel(values: readonly unknown[]): { keys: Float64Array; names: string[] } {
  const indexes = new Map<string, number>();
  const keys = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) {
    const name = toText(values[row] ?? "") || "(blank)";
    const index = indexes.get(name) ?? indexes.size;
    if (index === indexes.size) indexes.set(name, index);
    keys[row] = index;
  }
  return { keys, names: [...indexes.keys()] };
}

export interface XValues extends Pick<XChannel, "names" | "unit" | "ordered"> {
  keys: Float64Array;
  /** Some times came with a zone other than UTC. */
  hasUtcOffset?: boolean;
}

const INFERRED_UNITS = ["year", "month"] as const;

function readTemporalChannel(values: readonly unknown[], isEpochMs: boolean): XValues {
  const [utcTimes, localTimes] = [new Float64Array(values.length), new Float64Array(values.length)];
  const { notation: dateOrder } = inferDateOrder(isEpochMs ? [] : values);
  const parseTime = (value: unknown): ParsedDate | undefined =>
    isEpochMs && typeof value === "number"
      ? { time: value, offset: 0, unit: "second" }
      : parseTimestamp(value, dateOrder);
  const explicitUnits = new Set<TimeUnit>();
  let date: ParsedDate | undefined;
  let hasUtcOffset = false;
  for (let row = 0; row < values.length; row++) {
    if (values[row] !== values[row - 1]) date = parseTime(values[row]);
    utcTimes[row] = date?.time ?? Number.NaN;
    localTimes[row] = date ? getLocalTime(date) : Number.NaN;
    if (date?.offset) hasUtcOffset = true;
    if (date && date.unit !== "second" && date.unit !== "day") explicitUnits.add(date.unit);
  }
  // Midnight in a value's own zone means that date, whatever the time is in UTC.
  if (localTimes.some((time) => Math.abs(time % DAY_MS) > 0)) {
    return { keys: utcTimes.map((time) => toPeriodIndex(time, "second")), unit: "second", hasUtcOffset };
  }
  const isAlignedTo = (unit: TimeUnit) =>
    localTimes.every((time) => !(getPeriodStart(toPeriodIndex(time, unit), unit) < time));
  const firstTime = localTimes.find((time) => !Number.isNaN(time)) ?? 0;
  // A single date does not imply a unit, even if it is the first of a month.
  const hasSeveralDates = localTimes.some((time) => Math.abs(time - firstTime) > 0);
  const unit = [...explicitUnits, ...(hasSeveralDates ? INFERRED_UNITS : [])].find(isAlignedTo) ?? "day";
  return { keys: localTimes.map((time) => toPeriodIndex(time, unit)), unit };
}

/** Months, weekdays, and names that start with a number, such as `0–9` or `Week 3`. */
const ORDINAL_NAME =
  /^(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun|(?:[qhw<>]|fy|week|day)? ?\d)/i;

export function readXChannel({ x, type }: ChartPlan, values: readonly unknown[], isEpochMs = false): XValues {
  if (!x) return { keys: new Float64Array(values.length).map((_, row) => row + 1) };
  if (type !== "donut" && x.role === "time") return readTemporalChannel(values, isEpochMs);
  const isNumeric = x.role === "measure" || isStep(x) || (x.role === "code" && type !== "bar");
  if (isNumeric && type !== "donut") return { keys: readQuantitativeChannel(values) };
  const { keys, names } = readNominalChannel(values);
  return { keys, names, ordered: x.role !== "code" && names.every((name) => ORDINAL_NAME.test(name)) };
}
