import { el } from "../../tree.ts";
import { describeChart } from "./describe.ts";
import { formatChartValue, formatShares, resolveTotalFormat } from "./format.ts";
import { estimateTextWidth } from "./labels.ts";
import { drawLegend, getColorClass, getColorIndex } from "./legend.ts";
import type { ChartDrawing, ChartSlice, ChartView, Series } from "./slice.ts";

const [OUTER, INNER] = [49, 32];
/** The text width that fits inside the inner radius. */
const CENTER_WIDTH_PX = 100;

/** Converts polar coordinates, in `turns` clockwise from the top, to a 100 x 100 view box. */
function toCartesian(turns: number, radius: number): [number, number] {
  const angle = turns * 2 * Math.PI;
  return [+(50 + radius * Math.sin(angle)).toFixed(2), +(50 - radius * Math.cos(angle)).toFixed(2)];
}

/** Each edge is two arcs, because a single one cannot close a full circle. */
function createArcPath(start: number, end: number): string {
  const arcs = (to: number, radius: number, sweep: number) =>
    [(start + end) / 2, to]
      .map((turns) => `A${radius} ${radius} 0 0 ${sweep} ${toCartesian(turns, radius)}`)
      .join("");
  return `M${toCartesian(start, OUTER)}${arcs(end, OUTER, 1)}L${toCartesian(end, INNER)}${arcs(start, INNER, 0)}Z`;
}

export function drawDonut(slice: ChartSlice, series: Series, view: ChartView): ChartDrawing {
  const { locale, hidden } = view;
  const names = slice.x.names ?? [];
  const visibleValues = names.map((name, x) => (hidden?.includes(name) ? null : (series.ys[x] ?? 0)));
  const total = visibleValues.reduce((sum: number, value) => sum + (value ?? 0), 0);
  let cumulativeTurns = 0;
  const parts = visibleValues.flatMap((value, x) => {
    if (!value) return [];
    const start = cumulativeTurns;
    cumulativeTurns += value / total;
    return [{ x, value, start, end: cumulativeTurns }];
  });

  const arcPaths = parts.map(({ x, start, end }) =>
    el("path", {
      class: getColorClass(getColorIndex(slice, x)),
      d: createArcPath(start, end),
      "data-x": `${x}`,
    }),
  );
  const label = describeChart(slice, [{ ...series, ys: visibleValues }], locale);
  const sum = formatChartValue(
    total,
    resolveTotalFormat(series.format, [total, ...parts.map(({ value }) => value)]),
    locale,
  );
  const size = Math.min(22, Math.floor((CENTER_WIDTH_PX * 11) / estimateTextWidth(sum)));
  const centerContent = [el("b", { style: `font-size:${size}px` }, [sum]), "Total"];
  const shares = formatShares(
    visibleValues.map((value) => (value ?? 0) / (total || 1)),
    locale,
  );
  const legendValues = visibleValues.map((value, x) => [
    formatChartValue(series.ys[x] ?? 0, series.format, locale),
    value === null || slice.noTotal ? "" : (shares[x] ?? ""),
  ]);
  const style = `--wg-chart-share-width:${Math.max(...shares.map(({ length }) => length)) + 1}ch`;
  const tree = el("div", { class: "wg-chart-ring", style }, [
    el("div", { class: "wg-chart-plot" }, [
      el("svg", { viewBox: "0 0 100 100", role: "img", "aria-label": label }, arcPaths),
      el("div", { class: "wg-chart-total" }, size >= 10 && !slice.noTotal ? centerContent : []),
    ]),
    drawLegend(names, slice, view, legendValues),
  ]);
  const getFocusPoints = () =>
    parts.map(({ x, value, start, end }) => {
      const [left, top] = toCartesian((start + end) / 2, (OUTER + INNER) / 2);
      return { series: 0, x, value, left, top };
    });
  return { tree, getFocusPoints };
}
