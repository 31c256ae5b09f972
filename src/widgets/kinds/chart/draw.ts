// Renders a chart slice as a tree.
import { renderEmptyState, renderHeading, renderNotes } from "../../elements.ts";
import { el } from "../../tree.ts";
import { drawDonut } from "./donut.ts";
import { drawLegend } from "./legend.ts";
import { drawPlot } from "./plot.ts";
import type { ChartDrawing, ChartSlice, ChartView } from "./slice.ts";

export function drawChart(slice: ChartSlice, view: ChartView): ChartDrawing {
  const { type, series, title, subtitle, notes } = slice;
  const [first] = series;
  const drawing = !first
    ? { tree: renderEmptyState(notes[0]?.readerText ?? ""), getFocusPoints: () => [] }
    : type === "donut"
      ? drawDonut(slice, first, view)
      : drawPlot(slice, view);

  // A single series needs a legend too, unless the axis title names it.
  const needsLegend = first && type !== "donut" && (series.length > 1 || slice.split);
  const legend = needsLegend
    ? [
        drawLegend(
          series.map(({ name }) => name),
          slice,
          view,
        ),
      ]
    : [];
  const modifierClass = slice.stacked
    ? " wg-chart-stacked"
    : series.length === 1 && type !== "donut" && !slice.split && slice.order.series.length <= 1
      ? " wg-chart-single"
      : "";
  const tree = el("div", { class: `wg-panel wg-chart${modifierClass}` }, [
    ...renderHeading({ title, subtitle }, "chart"),
    el("div", { class: "wg-chart-body", dir: "ltr" }, [...legend, drawing.tree]),
    ...renderNotes(first ? notes : notes.slice(1)),
  ]);
  return { ...drawing, tree };
}
