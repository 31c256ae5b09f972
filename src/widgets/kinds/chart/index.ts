import { FORMATS_HINT } from "../../../values/format.ts";
import type { Kind, Payload } from "../../kind.ts";
import { markLive, reportNote } from "../../render.ts";
import { summarizeChart } from "./describe.ts";
import { diagnoseChart } from "./diagnostics.ts";
import { drawChart } from "./draw.ts";
import { selectChart } from "./select.ts";
import type { ChartSlice } from "./slice.ts";
import { type StoredSlice, upgradeSlice } from "./stored-slice.ts";

/** Caches the slice of the last render, which a result reads twice more. */
const renderedSlices = new WeakMap<Payload, ChartSlice>();

const precomputedSlices = new WeakMap<Payload, ChartSlice>();

/** Attaches a precomputed `slice` to a `payload` that no longer has its rows. */
export function withSlice(payload: Payload, slice: StoredSlice): Payload {
  precomputedSlices.set(payload, upgradeSlice(slice));
  return payload;
}

export function getLatestSlice(payload: Payload): ChartSlice {
  return precomputedSlices.get(payload) ?? renderedSlices.get(payload) ?? selectChart(payload);
}

export const chartKind: Kind = {
  descriptor: {
    kind: "chart",
    description:
      "A bar, line, area, scatter or donut chart with tooltips and a legend. Without hints it picks the fields and the type.",
    dataShape:
      "The rows that a table takes: records or {columns, rows}. Also {name: number}. ISO dates, 2024-03, " +
      "2024-Q1, 2024-W05 and years make a time axis. null is a gap.",
    dataExample: [
      { month: "2025-01", online: 42_100, retail: 31_800 },
      { month: "2025-02", online: 45_900, retail: 30_200 },
      { month: "2025-03", online: 53_400, retail: 33_900 },
      { month: "2025-04", online: 51_200, retail: 36_400 },
      { month: "2025-05", online: 60_800, retail: 35_100 },
      { month: "2025-06", online: 68_300, retail: 38_700 },
    ],
    hints: {
      type: '"bar", "line", "area", "scatter" or "donut".',
      x: "The field of categories, dates or numbers, also when bars are horizontal.",
      y: "The field to measure, or a list of them for one series each.",
      series: "A field whose values split the rows into series. The 8 largest are shown.",
      stacked: 'true or "percent", for bars and areas.',
      horizontal: "true or false, for bars. By default they turn when their names need the room.",
      aggregate: 'Combines rows with the same x: "sum", "mean", "min", "max" or "count".',
      sort: '"desc", "asc" or "none": the order of bars or slices, by value.',
      limit: "Shows only this many bars or slices, the largest.",
      label: "The field that names each point of a scatter chart.",
      labels: "Field → display name.",
      formats: FORMATS_HINT,
      title: "Stands in for meta.title.",
      xLabel: "The title of the x axis.",
      yLabel: "The title of the y axis.",
      yMin: "A value that the y axis must reach down to.",
      yMax: "A value that the y axis must reach up to.",
      xScale: '"log", for a scatter chart.',
      yScale: '"log", for a line or scatter chart.',
      height: "The plot's height in pixels, 120 to 800.",
    },
  },
  size: "half",
  diagnose: diagnoseChart,
  summarize: (payload) => summarizeChart(getLatestSlice(payload)),
  render(payload, context) {
    const previousOrder = context.takeChartOrder?.();
    const slice = precomputedSlices.get(payload) ?? selectChart(payload, previousOrder);
    renderedSlices.set(payload, slice);
    for (const note of slice.notes) reportNote(note, context);
    return markLive(drawChart(slice, { locale: context.locale }).tree, payload, context);
  },
  select: getLatestSlice,
  selectsOnServer: true,
};
