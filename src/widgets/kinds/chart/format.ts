// How a chart prints its values and ticks.

import {
  createDistinctFormatter,
  type Format,
  getFormatter,
  type NumberFormat,
  resolveDistinctFormat,
} from "../../../values/format.ts";
import { formatDatePattern, formatPeriod } from "../../../values/format-date.ts";
import { getPeriodStart } from "../../../values/periods.ts";
import type { ChartSlice, XChannel } from "./slice.ts";

const PLAIN_FORMAT: NumberFormat = { type: "number" };
const MIN_COMPACT_MAGNITUDE = 10_000;

/** Whether `value` needs scientific notation. */
function isExtreme(value: number): boolean {
  return value !== 0 && (Math.abs(value) >= 1e15 || Math.abs(value) < 1e-6);
}

export function formatChartValue(value: number, format: Format | undefined, locale: string): string {
  if (isExtreme(value)) {
    const isPrecise = format && "extraDigits" in format;
    return (+value.toPrecision(isPrecise ? 15 : 6)).toExponential();
  }
  if (format) {
    const isWholeAmount = format.type === "currency" && !format.compact && Number.isInteger(value);
    return getFormatter(isWholeAmount ? { decimals: 0, ...format } : format, locale)(value);
  }
  // Compact numbers keep three significant digits, where plain ones would round a small value to zero.
  if (Math.abs(value) < 1) return getFormatter({ ...PLAIN_FORMAT, compact: true }, locale)(value);
  return getFormatter(PLAIN_FORMAT, locale)(+value.toFixed(2));
}

/** Returns `format`, with more precision if `formatChartValue` would print two different `values` alike. */
export function resolveValueFormat(format: Format | undefined, values: number[]): Format | undefined {
  const distinctValues = [...new Set(values)];
  const isLossless = (subset: number[], round: (value: number) => string) =>
    new Set(subset.map((value) => +round(value))).size === subset.length;
  const isNumeric = format?.type !== "date" && format?.type !== "text";
  if (isNumeric && !isLossless(distinctValues.filter(isExtreme), (value) => value.toPrecision(6))) {
    return resolveDistinctFormat({ ...(format ?? PLAIN_FORMAT), extraDigits: 0 }, distinctValues);
  }
  const roundPlain = (value: number) => (Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(2));
  if (!format && isLossless(distinctValues, roundPlain)) return undefined;
  return resolveDistinctFormat(format ?? PLAIN_FORMAT, distinctValues);
}

/** Raises the precision of the formats in `slice` until its values print differently. Equal formats stay equal. */
export function resolveSliceFormats(slice: ChartSlice): ChartSlice {
  const { x, series } = slice;
  const getValues = (format: Format | undefined) =>
    series
      .filter((each) => JSON.stringify(each.format) === JSON.stringify(format))
      .flatMap(({ ys }) => ys.filter((y) => y !== null));
  const formatByJson = new Map(series.map(({ format }) => [JSON.stringify(format), format]));
  for (const [json, format] of formatByJson)
    formatByJson.set(json, resolveValueFormat(format, getValues(format)));
  return {
    ...slice,
    x:
      x.names || x.unit
        ? x
        : {
            ...x,
            format: resolveValueFormat(
              x.format,
              series.flatMap(({ xs }) => xs),
            ),
          },
    series: series.map((each) => ({ ...each, format: formatByJson.get(JSON.stringify(each.format)) })),
  };
}

/** Returns the format for the totals of a stack, whose precision also separates those totals. */
export function resolveTotalFormat(format: Format | undefined, totals: number[]): Format | undefined {
  return resolveValueFormat(
    format,
    totals.map((total) => +total.toPrecision(13)),
  );
}

/** A share closer than this to 0 or to 1 prints as a bound. */
const MIN_SHARE = 1e-8;

/** Prints `shares` of 1 so that different ones differ, and only 0 and 1 print as 0% and 100%. */
export function formatShares(shares: number[], locale: string): string[] {
  const distinctShares = [...new Set([0, 1, ...shares])];
  const roundedTexts = new Set(distinctShares.map((share) => formatRoundedShare(share, locale)));
  if (roundedTexts.size === distinctShares.length)
    return shares.map((share) => formatRoundedShare(share, locale));
  const formatShare = createDistinctFormatter({ type: "percent" }, distinctShares, locale);
  return shares.map((share) => {
    if (share > 0 && share < MIN_SHARE) return `<${formatShare(MIN_SHARE)}`;
    return share < 1 && share > 1 - MIN_SHARE ? `>${formatShare(1 - MIN_SHARE)}` : formatShare(share);
  });
}

function formatRoundedShare(share: number, locale: string): string {
  return getFormatter({ type: "percent", decimals: 1 }, locale)(share);
}

export function formatXValue({ names, unit, format }: XChannel, x: number, locale: string): string {
  if (names) return names[x] ?? "";
  if (unit && format?.type === "date" && format.pattern)
    return formatDatePattern(format.pattern, getPeriodStart(x, unit));
  return unit ? formatPeriod(x, unit, locale) : formatChartValue(x, format, locale);
}

/** Round values in the shortest form that loses none of their digits. */
export function formatTicks(ticks: number[], sourceFormat: Format | undefined, locale: string): string[] {
  if (sourceFormat?.type === "text") return ticks.map(String);
  const format = {
    ...(sourceFormat?.type === "date" ? PLAIN_FORMAT : (sourceFormat ?? PLAIN_FORMAT)),
    decimals: undefined,
    extraDigits: undefined,
    compact: false,
  };
  const factor = format.type === "percent" && format.of !== 100 ? 100 : 1;
  const maxMagnitude = Math.max(...ticks.map(Math.abs));
  const compact =
    maxMagnitude >= MIN_COMPACT_MAGNITUDE && ticks.every((tick) => +tick.toPrecision(3) === tick);
  let decimals = 0;
  const isExact = (tick: number) => +(tick * factor).toFixed(decimals) === +(tick * factor).toPrecision(14);
  while (decimals < 20 && !ticks.every(isExact)) decimals++;
  if (format.type === "currency" && decimals === 1) decimals = 2;
  const formatTick = getFormatter(compact ? { ...format, compact } : { ...format, decimals }, locale);
  return ticks.map((tick) => (isExtreme(tick) ? tick.toExponential() : formatTick(tick)));
}
