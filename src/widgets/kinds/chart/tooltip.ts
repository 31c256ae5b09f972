// The tooltip, and the pointer and keyboard navigation between points.

import { el, type TreeElement } from "../../tree.ts";
import { formatChartValue, formatXValue, resolveTotalFormat } from "./format.ts";
import { toCssPercent } from "./labels.ts";
import { drawSwatch, getColorClass, getColorIndex } from "./legend.ts";
import type { ChartDrawing, ChartSlice, FocusPoint } from "./slice.ts";

/** Whether the series have no x in common to compare them at. Downsampling keeps each line's own peaks. */
function isPointwise({ type, thinned, stacked, series }: ChartSlice): boolean {
  return type === "scatter" || (!!thinned && !stacked && series.length > 1);
}

interface Pointer {
  /** In pixels from the plot's top left corner. */
  left: number;
  top: number;
  width: number;
  height: number;
}

export function findNearestPoint(
  points: FocusPoint[],
  slice: ChartSlice,
  { horizontal }: ChartDrawing,
  pointer: Pointer,
) {
  const distances = points.map((point) => {
    const dx = Math.abs((point.left / 100) * pointer.width - pointer.left);
    const dy = Math.abs((point.top / 100) * pointer.height - pointer.top);
    if (isPointwise(slice)) return Math.hypot(dx, dy);
    return horizontal ? dy : dx;
  });
  return points[distances.indexOf(Math.min(...distances))];
}

const STRIDE_BY_KEY = new Map([
  ["ArrowRight", 1],
  ["ArrowDown", 1],
  ["ArrowLeft", -1],
  ["ArrowUp", -1],
  ["PageDown", 10],
  ["PageUp", -10],
  ["End", Infinity],
  ["Home", -Infinity],
]);

/** Returns the point that `key` moves the focus to, or `undefined` if it is not a navigation key. */
export function moveFocusPoint(
  points: FocusPoint[],
  slice: ChartSlice,
  currentPoint: FocusPoint | undefined,
  key: string,
): FocusPoint | undefined {
  const stride = STRIDE_BY_KEY.get(key);
  if (stride === undefined) return undefined;
  const pointwise = isPointwise(slice);
  const focusablePoints = points
    .toSorted((a, b) => a.x - b.x)
    .filter((point, index, all) => pointwise || point.x !== all[index - 1]?.x);
  const position = focusablePoints.findIndex((point) =>
    pointwise ? point === currentPoint : point.x === currentPoint?.x,
  );
  return focusablePoints[Math.max(0, Math.min(focusablePoints.length - 1, position + stride))];
}

/** More than this would cover each other and the marks. */
const MAX_DOTS = 5;

function drawTooltipRow(name: string, value: string, index?: number): TreeElement {
  return el("div", { class: "wg-chart-entry" }, [
    ...(index === undefined ? [] : [drawSwatch(index)]),
    el("span", { class: "wg-chart-name", dir: "auto" }, [name]),
    el("span", { class: "wg-chart-figure" }, [value]),
  ]);
}

/** Draws the focus marks and the tooltip rows for `point`. */
export function drawTooltip(
  point: FocusPoint,
  points: FocusPoint[],
  slice: ChartSlice,
  drawing: ChartDrawing,
  locale: string,
) {
  const { type, series, x, y } = slice;
  const group = isPointwise(slice) ? [point] : points.filter((each) => each.x === point.x);
  const formatY = (value: number) => formatChartValue(value, series[point.series]?.format, locale);
  const xLabel = formatXValue(x, point.x, locale);

  const getPointColor = (each: FocusPoint) => getColorIndex(slice, type === "donut" ? each.x : each.series);

  let heading = xLabel;
  let rows = group.map((each) => {
    const { name = "", format } = series[each.series] ?? {};
    return drawTooltipRow(name, formatChartValue(each.value, format, locale), getPointColor(each));
  });
  if (type === "scatter") {
    heading = point.name ?? "";
    rows =
      series.length > 1 && y.label
        ? [drawTooltipRow(series[point.series]?.name ?? "", "", getPointColor(point))]
        : [];
    rows.push(
      drawTooltipRow(x.label, xLabel),
      drawTooltipRow(y.label || (series[point.series]?.name ?? ""), formatY(point.value)),
    );
  } else if (slice.stacked && !slice.noTotal && group.length > 1) {
    const totalByX = new Map<number, number>();
    for (const each of points) totalByX.set(each.x, (totalByX.get(each.x) ?? 0) + each.value);
    const format = resolveTotalFormat(series[point.series]?.format, [...totalByX.values()]);
    rows.push(drawTooltipRow("Total", formatChartValue(totalByX.get(point.x) ?? 0, format, locale)));
  }

  const { bandwidth, horizontal } = drawing;
  const marks: TreeElement[] = [];
  if (bandwidth) {
    const [edge, size, position] = horizontal ? ["top", "height", point.top] : ["left", "width", point.left];
    const style = `${edge}:${toCssPercent(position - bandwidth / 2)};${size}:${toCssPercent(bandwidth)}`;
    marks.push(el("div", { class: "wg-chart-band", style }));
  } else {
    if (type === "line" || type === "area") {
      marks.push(el("div", { class: "wg-chart-rule", style: `left:${toCssPercent(point.left)}` }));
    }
    for (const each of group.length > MAX_DOTS ? [] : group) {
      const style = `left:${toCssPercent(each.left)};top:${toCssPercent(each.top)}`;
      marks.push(el("div", { class: `wg-chart-focus ${getColorClass(getPointColor(each))}`, style }));
    }
  }
  return { marks, lines: heading ? [el("b", { dir: "auto" }, [heading]), ...rows] : rows };
}
