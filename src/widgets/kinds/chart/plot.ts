// Lays out every chart that has axes.

import { el, type TreeElement } from "../../tree.ts";
import { createXAxis, createYAxis, drawBottomAxis, drawSideAxis } from "./axes.ts";
import { describeChart } from "./describe.ts";
import { formatChartValue, formatXValue, resolveTotalFormat } from "./format.ts";
import { canFitLabels, estimateMaxWidth, type Tick, toCssPercent } from "./labels.ts";
import { drawBars, drawLine, drawScatter, type Geometry, getXDomain, type Layer, toLayers } from "./marks.ts";
import { type ChartDrawing, type ChartSlice, type ChartView, MAX_CATEGORIES } from "./slice.ts";

/** The minimum and the typical width of a static chart. */
const MIN_STATIC_WIDTH_PX = 270;
const TYPICAL_WIDTH_PX = 720;
/** The margins in chart.css, and the approximate width of the side axis. */
const MARGINS_PX = 20;
const SIDE_AXIS_WIDTH_PX = 44;
const MAX_BAR_PIXELS = 72;

function isHorizontal({ type, horizontal, series, x }: ChartSlice, width: number): boolean {
  const count = series[0]?.xs.length ?? 0;
  if (type !== "bar" || count > MAX_CATEGORIES) return false;
  if (horizontal !== undefined || !x.names || x.ordered) return horizontal ?? false;
  const slot = (width - MARGINS_PX - SIDE_AXIS_WIDTH_PX) / count;
  return !canFitLabels(x.names, slot);
}

function drawGrid(ticks: Tick[], isVertical: boolean, name: string): TreeElement {
  const lines = ticks.map((tick) => {
    const getPosition = toCssPercent(tick.position);
    return el(
      "line",
      isVertical
        ? { x1: getPosition, x2: getPosition, y2: "100%" }
        : { y1: getPosition, y2: getPosition, x2: "100%" },
    );
  });
  return el("g", { class: `wg-chart-${name}` }, lines);
}

/** The value at the end of each bar, when there is one bar or stack to a slot. */
function getBarLabels(slice: ChartSlice, layers: Layer[], locale: string) {
  const [first] = layers;
  if (slice.type !== "bar" || !first || first.xs.length > MAX_CATEGORIES) return [];
  if (slice.stacked === "percent" || (layers.length > 1 && (!slice.stacked || slice.noTotal))) return [];
  const totals = first.xs.map((_, point) => layers.reduce((sum, { ys }) => sum + (ys[point] ?? 0), 0));
  const format = resolveTotalFormat(first.format, totals);
  return first.xs.flatMap((x, point) => {
    if (layers.every(({ ys }) => ys[point] === null)) return [];
    const end = Math.max(0, ...layers.map(({ y1s }) => y1s[point] ?? 0));
    return [{ x, end, text: formatChartValue(totals[point] ?? 0, format, locale) }];
  });
}

export function drawPlot(slice: ChartSlice, { locale, width, hidden }: ChartView): ChartDrawing {
  const layers = toLayers(slice, hidden);
  const horizontal = isHorizontal(slice, width ?? MIN_STATIC_WIDTH_PX);
  const xAxis = createXAxis(slice, horizontal, locale);
  const yAxis = createYAxis(slice, layers, locale);
  const invertTicks = (ticks: Tick[]) => ticks.map((tick) => ({ ...tick, position: 100 - tick.position }));
  const sideTicks = horizontal ? (xAxis.names ?? []) : invertTicks(yAxis.grid);

  let labels = getBarLabels(slice, layers, locale);
  const labelWidth = estimateMaxWidth(labels.map(({ text }) => text)) + 6;
  const sideWidth = estimateMaxWidth(sideTicks.map(({ label }) => label));
  const getPlotWidth = (totalWidth: number) =>
    totalWidth - MARGINS_PX - Math.min(sideWidth, totalWidth * 0.45);
  const availableWidth =
    getPlotWidth(width ?? MIN_STATIC_WIDTH_PX) * (horizontal ? 0.45 : xAxis.bandwidth / 100);
  if (labelWidth > availableWidth) labels = [];
  const labelMargin = horizontal && labels.length > 0 ? Math.ceil(labelWidth) : 0;

  const barsPerBand = slice.stacked ? 1 : layers.length || 1;
  const slotPixels = (getPlotWidth(width ?? TYPICAL_WIDTH_PX) * xAxis.bandwidth) / 100;
  const filledBandwidth =
    xAxis.bandwidth * Math.min(0.76, horizontal ? 0.7 : (MAX_BAR_PIXELS * barsPerBand) / slotPixels);
  const geometry: Geometry = {
    key: xAxis.scale,
    value: (value) => (horizontal ? yAxis.scale(value) : 100 - yAxis.scale(value)),
    horizontal,
    getBarOffset: (layer) =>
      filledBandwidth * ((slice.stacked ? 0 : layers.indexOf(layer)) / barsPerBand - 0.5),
    barThickness: (filledBandwidth / barsPerBand) * (barsPerBand > 1 ? 0.92 : 1),
  };
  const getPosition = (x: number, value: number) => {
    const [crossAxis, mainAxis] = [geometry.key(x), geometry.value(value)];
    return horizontal ? { left: mainAxis, top: crossAxis } : { left: crossAxis, top: mainAxis };
  };

  const count = getXDomain(slice.series).length;
  const marks = layers.map((layer) => {
    if (slice.type === "scatter") return drawScatter(layer, geometry);
    if (slice.type !== "bar") return drawLine(layer, geometry, slice);
    // With no script, the browser's own tooltip gives a bar's value.
    const describe = (point: number) =>
      `${formatXValue(slice.x, layer.xs[point] ?? 0, locale)}, ${layer.name}: ${formatChartValue(layer.ys[point] ?? 0, layer.format, locale)}`;
    return drawBars(
      layer,
      geometry,
      width === undefined && count * layers.length <= MAX_CATEGORIES ? describe : undefined,
    );
  });
  const texts = labels.map(({ x, end, text }) => {
    const { left, top } = getPosition(x, end);
    return el("text", { x: toCssPercent(left), y: toCssPercent(top) }, [text]);
  });
  const zero = { position: geometry.value(0), label: "" };
  const svg = el("svg", { role: "img", "aria-label": describeChart(slice, layers, locale) }, [
    drawGrid(horizontal ? yAxis.grid : sideTicks, horizontal, "grid"),
    drawGrid(xAxis.grid, true, "grid"),
    ...marks,
    drawGrid(zero.position >= 0 && zero.position <= 100 ? [zero] : [], horizontal, "zero"),
    el("g", { class: "wg-chart-values" }, texts),
  ]);

  const height = horizontal ? count * Math.max(32, barsPerBand * 12 + 12) : slice.height;
  const style = `${height ? `--wg-chart-height:${height}px;` : ""}--wg-chart-room:${labelMargin}px`;
  const showsAllLabels = !!slice.x.names && !slice.x.ordered && (slice.type === "bar" || count <= 12);
  const [sideTitle, bottomTitle] = horizontal ? ["", slice.y.label] : [slice.y.label, slice.x.label];
  const showsBottomTitle = horizontal || !(slice.x.names || slice.x.unit);
  const drawTitle = (name: string, text: string) =>
    text ? [el("div", { class: name, dir: "auto" }, [text])] : [];
  const tree = el("div", { class: `wg-chart-axes${horizontal ? " wg-chart-horizontal" : ""}`, style }, [
    ...drawTitle("wg-chart-side-title", sideTitle),
    drawSideAxis(sideTicks, horizontal),
    el("div", { class: "wg-chart-plot" }, [svg]),
    drawBottomAxis(
      horizontal ? yAxis : xAxis,
      width && Math.max(40, getPlotWidth(width) - labelMargin),
      showsAllLabels,
    ),
    ...drawTitle("wg-chart-bottom-title", showsBottomTitle ? bottomTitle : ""),
  ]);

  const getFocusPoints = () =>
    layers.flatMap((layer) =>
      layer.xs.flatMap((x, point) => {
        const value = layer.ys[point] ?? null;
        if (value === null) return [];
        const position = getPosition(x, layer.y1s[point] ?? 0);
        return [{ series: layer.index, x, value, name: layer.names?.[point], ...position }];
      }),
    );
  return {
    tree,
    getFocusPoints,
    horizontal,
    bandwidth: slice.type === "bar" ? xAxis.bandwidth : undefined,
  };
}
