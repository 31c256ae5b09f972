// Reads metrics from items, records or rows.

import { isRecord, type JsonObject } from "../../../common/json.ts";
import { createInfo, createWarning, type Note } from "../../../common/notes.ts";
import { listNames, pluralizeCount, toText } from "../../../common/text.ts";
import { type Format, getFieldFormat, tryParseFormat } from "../../../values/format.ts";
import { isEmpty } from "../../../values/missing.ts";
import { getAmountUnit, parseAmount } from "../../../values/numbers.ts";
import { toValuePart } from "../../localize.ts";
import { getMaxColumnCount, isGrid, type Rows } from "../../rows.ts";
import type { TextPart } from "../../tree.ts";
import { aggregateSeries } from "../chart/aggregate.ts";
import {
  countInvalidValues,
  readQuantitativeChannel,
  readXChannel,
  type XValues,
} from "../chart/channels.ts";
import { readColumn } from "../chart/columns.ts";
import { normalizeChartData } from "../chart/data-shapes.ts";
import type { NumericArray } from "../chart/downsample.ts";
import { getDisplayLabel } from "../chart/measures.ts";
import { isNonAdditive, parseNamesHint, planChart } from "../chart/plan.ts";
import { readUnits } from "../chart/units.ts";
import { comparePeriods } from "./periods.ts";

export interface Metric {
  /** What the hints call it: its field, or else its label. */
  key: string;
  label: string;
  value: unknown;
  format?: Format;
  unit?: string;
  previous?: unknown;
  change?: unknown;
  changeFormat?: Format;
  note?: TextPart[];
  /** Its period has not ended, so its change is neither good nor bad yet. */
  isInProgress?: boolean;
  lowerIsBetter?: boolean;
  trend?: { xs: NumericArray; ys: NumericArray };
  /** What was omitted or combined to get it. */
  notes?: Note[];
}

export interface ParsedMetrics {
  metrics: Metric[];
  /** The names that a hint may use. */
  fields: string[];
  notes: Note[];
}

export const MAX_TILES = 24;

const ITEM_FIELDS = new Set(
  `id label name title metric value format unit previous change delta changePercent change_percent change_pct
  note description subtitle lowerIsBetter trend sparkline history values`.split(/\s+/),
);

/** Whether `values` are written in more than one unit, as `$5` and `€7` are. */
function hasMixedUnits(values: readonly unknown[]): boolean {
  const amounts = values.filter((value) => typeof value === "string" && parseAmount(value) !== undefined);
  return new Set(amounts.map(getAmountUnit).filter(Boolean)).size > 1;
}

function createUnreadNote(count: number, label: string): Note {
  return createWarning(
    "VALUES_NOT_READ",
    `Left out ${pluralizeCount(count, "non-numeric value")} of ${label}.`,
  );
}

function createOmissionNotes(names: string[]): Note[] {
  if (names.length === 0) return [];
  const modelText = `The tiles do not show ${listNames(names)}. Give each figure its own {label, value}.`;
  return [{ code: "FIELDS_OMITTED", severity: "info", modelText }];
}

/** Reads what `item` is compared with. Values in another unit than its own are dropped, with a note. */
function readHistory(item: JsonObject, label: string, notes: Note[]): Pick<Metric, "previous" | "trend"> {
  const { value, previous } = item;
  const points = [item.trend, item.sparkline, item.history, item.values].find(Array.isArray);
  const values = points?.map((point) => (isRecord(point) ? (point.value ?? point.y) : point));
  const isPreviousMixed = hasMixedUnits([value, previous]);
  const isTrendMixed = values !== undefined && hasMixedUnits(values);
  if (isPreviousMixed || isTrendMixed) {
    notes.push(createWarning("MIXED_UNITS", `Values of ${label} in different units are not compared.`));
  }
  const history = { previous: isPreviousMixed ? undefined : previous };
  if (!values || isTrendMixed) {
    if (!isEmpty(previous) && parseAmount(previous) === undefined) notes.push(createUnreadNote(1, label));
    return history;
  }
  const numbers = readQuantitativeChannel(values);
  const invalidCount = countInvalidValues(values, numbers);
  if (invalidCount > 0) notes.push(createUnreadNote(invalidCount, label));
  return { ...history, trend: { xs: numbers.map((_, index) => index), ys: numbers } };
}

/** Reads an explicit metric, such as `{label, value, change}`. */
function readItemMetric(item: JsonObject, hints: JsonObject, field?: string): Metric {
  const name = toText(item.label ?? item.name ?? item.title ?? item.metric ?? "");
  const key = field ?? (name || "value");
  const percent = item.changePercent ?? item.change_percent ?? item.change_pct;
  const isRelabelled = isRecord(hints.labels) && Object.hasOwn(hints.labels, key);
  const label = (!isRelabelled && name) || getDisplayLabel(hints, key);
  const notes = createOmissionNotes(Object.keys(item).filter((each) => !ITEM_FIELDS.has(each)));
  return {
    key,
    label,
    value: item.value,
    format: getFieldFormat(hints, key) ?? tryParseFormat(item.format) ?? getFieldFormat(hints, "value"),
    unit: toText(item.unit ?? ""),
    change: percent ?? item.change ?? item.delta,
    changeFormat: percent === undefined ? getFieldFormat(hints, "change") : { type: "percent", of: 100 },
    note: [toText(item.note ?? item.description ?? item.subtitle ?? "")],
    lowerIsBetter: item.lowerIsBetter === true,
    ...readHistory(item, label, notes),
    notes,
  };
}

function readRecordMetrics(getRecord: JsonObject, hints: JsonObject): Metric[] {
  return Object.entries(getRecord).map(([field, value]) => {
    if (isRecord(value) && "value" in value) return readItemMetric(value, hints, field);
    const item = Array.isArray(value)
      ? { value: value.at(-1), previous: value.at(-2), trend: value }
      : { value };
    return readItemMetric(item, hints, field);
  });
}

/** Returns the last value of a series along `axis`, and what it is compared with. */
function readLatest(xs: number[], ys: number[], axis: Omit<XValues, "keys"> | undefined) {
  const getValue = (index: number) => (Number.isNaN(ys.at(index)) ? null : ys.at(index));
  const [value, previous] = [getValue(-1), getValue(-2)];
  const trend = { xs, ys };
  if (axis?.unit && xs.length > 0) {
    const { isAdjacent, isInProgress, caption } = comparePeriods(xs, axis.unit, previous !== null);
    return { value, previous: isAdjacent ? previous : undefined, isInProgress, note: caption, trend };
  }
  const names = xs
    .slice(previous === null ? -1 : -2)
    .map((x) => (axis?.names ? (axis.names[x] ?? "") : toValuePart(x)));
  const note = axis && names.reverse().flatMap((name, index) => (index > 0 ? [" vs ", name] : [name]));
  return { value, previous, note, trend };
}

/** Rows over time give each measure's latest value. Rows by category give a tile each. */
function readRowMetrics(rows: Rows, hints: JsonObject, notes: Note[]): Metric[] {
  const filterMeasures = (names: string[]) =>
    names
      .slice(0, getMaxColumnCount(rows))
      .filter((name) => readColumn(rows, name, hints).role === "measure");
  const named = new Set(parseNamesHint(hints.fields));
  const requestedMeasures = filterMeasures(rows.columns.filter((name) => named.has(name)));
  const measures = requestedMeasures.length > 0 ? requestedMeasures : filterMeasures(rows.columns);
  if (measures.length > MAX_TILES) {
    notes.push(createWarning("METRICS_OMITTED", `Showing the first ${MAX_TILES} of the measures.`));
  }
  const plan = planChart(rows, {
    formats: hints.formats,
    type: "line",
    y: measures,
  });
  const x = plan.x?.role === "measure" ? undefined : plan.x;
  const { keys, ...axis } = readXChannel({ ...plan, x }, rows.values(x?.name ?? ""));
  const undatedRowCount = keys.filter(Number.isNaN).length;
  if (undatedRowCount > 0) {
    notes.push(
      createWarning(
        "ROWS_OMITTED",
        `Left out ${pluralizeCount(undatedRowCount, "row")} with no usable date.`,
      ),
    );
  }

  return plan.ys.slice(0, MAX_TILES).flatMap((column): Metric[] => {
    const key = column.name;
    const name = getDisplayLabel(hints, key);
    const numbers = readQuantitativeChannel(rows.values(key));
    const invalidCount = countInvalidValues(rows.values(key), numbers);
    if (invalidCount > 0) notes.push(createUnreadNote(invalidCount, name));
    const { units, unitIndexes } = readUnits(rows, key, numbers, getFieldFormat(hints, key));
    if (unitIndexes) notes.push(createInfo("MIXED_UNITS", `${name} is shown separately for each unit.`));
    if (units.length > MAX_TILES) {
      notes.push(
        createWarning(
          "METRICS_OMITTED",
          `Showing ${MAX_TILES} of ${pluralizeCount(units.length, "unit")} of ${name}.`,
        ),
      );
    }
    const rowsByUnit = unitIndexes && Map.groupBy(unitIndexes.keys(), (row) => unitIndexes[row]);
    const seriesInputs = units.slice(0, MAX_TILES).map(({ label, format }, index) => ({
      name: rowsByUnit ? `${name} (${label})` : name,
      format,
      numbers,
      rows: rowsByUnit?.get(index),
    }));
    const aggregate = isNonAdditive(column, hints) ? "mean" : "sum";
    const { xs, series, hasCombinedRows } = aggregateSeries(keys, seriesInputs, aggregate);
    if (hasCombinedRows) {
      const text = `${name} is ${aggregate === "sum" ? "summed" : "averaged"} by ${getDisplayLabel(hints, x?.name ?? "")}.`;
      notes.push(createInfo("ROWS_COMBINED", text));
    }
    return series.flatMap(({ name: label, format, values, rowFlags }): Metric[] => {
      const hasRow = (_: unknown, index: number) => rowFlags[index] === 1;
      const [ownXs, ys] = [[...xs.filter(hasRow)], [...values.filter(hasRow)]];
      if (!axis.names || axis.ordered) return [{ key, label, format, ...readLatest(ownXs, ys, x && axis) }];
      return ownXs.map((nameIndex, index) => {
        const value = Number.isNaN(ys[index]) ? null : ys[index];
        return { key, label: axis.names?.[nameIndex] ?? "", value, format, note: [label] };
      });
    });
  });
}

const ITEM_NAMES = ["label", "name", "title", "metric"];
const ITEM_DETAILS = ["change", "changePercent", "previous", "trend", "sparkline", "unit", "format"];

function isItem(value: unknown): value is JsonObject {
  return isRecord(value) && "value" in value && ITEM_NAMES.some((name) => name in value);
}

export function readMetrics(data: unknown, hints: JsonObject): ParsedMetrics {
  const notes: Note[] = [];
  const createResult = (metrics: Metric[], columns: string[] = []) => {
    return { metrics, notes, fields: [...new Set([...metrics.map(({ key }) => key), ...columns])] };
  };
  const list = isRecord(data)
    ? Object.values(data).find((value) => Array.isArray(value) && value.some(isRecord))
    : data;
  if (isRecord(data) && !isGrid(data) && ("value" in data || !list)) {
    const isSingleItem = isItem(data) || ("value" in data && ITEM_DETAILS.some((name) => name in data));
    return isSingleItem
      ? createResult([readItemMetric(data, hints)], Object.keys(data))
      : createResult(readRecordMetrics(data, hints));
  }

  const rows = normalizeChartData(isGrid(data) ? data : list);
  const columns = rows.columns.slice(0, getMaxColumnCount(rows));
  if (columns.length < rows.columns.length) {
    const text = `${pluralizeCount(rows.columns.length - columns.length, "more field")} not read.`;
    notes.push(createWarning("COLUMNS_OMITTED", text));
  }
  if (isRecord(data) && !isGrid(data))
    notes.push(...createOmissionNotes(Object.keys(data).filter((name) => data[name] !== list)));
  const getRecord = (row: number) =>
    Object.fromEntries(columns.map((name) => [name, rows.values(name)[row]]));
  if (rows.count > 0 && isItem(getRecord(0))) {
    return createResult(
      Array.from({ length: rows.count }, (_, row) => readItemMetric(getRecord(row), hints)),
      rows.columns,
    );
  }
  return createResult(
    rows.count === 1 ? readRecordMetrics(getRecord(0), hints) : readRowMetrics(rows, hints, notes),
    rows.columns,
  );
}
