import { el, type TreeElement } from "../../tree.ts";
import { toCssPercent } from "./labels.ts";
import { getColorClass } from "./legend.ts";
import type { Scale } from "./scale.ts";
import type { ChartSlice, Series } from "./slice.ts";

/** A visible series with the start (`y0s`) and end (`y1s`) of each mark, after stacking. */
export interface Layer extends Series {
  /** Its index among all series. */
  index: number;
  /** Its palette index. It defaults to `index`. */
  colorIndex?: number;
  y0s: number[];
  y1s: (number | null)[];
}

/** Applies the stack transform. Positive and negative values are stacked separately from zero. */
export function toLayers(
  { series, stacked, colorIndexes }: ChartSlice,
  hidden: readonly string[] = [],
): Layer[] {
  const layers = series
    .map(
      (each, index): Layer => ({
        ...each,
        index,
        colorIndex: colorIndexes?.[index],
        y0s: each.xs.map(() => 0),
        y1s: [...each.ys],
      }),
    )
    .filter(({ name }) => !hidden.includes(name));
  if (!stacked) return layers;

  layers[0]?.xs.forEach((_, point) => {
    const total = layers.reduce((sum, { ys }) => sum + Math.abs(ys[point] ?? 0), 0);
    const ends = { up: 0, down: 0 };
    for (const { ys, y0s, y1s } of layers) {
      const value = ys[point] ?? 0;
      const side = value < 0 ? "down" : "up";
      y0s[point] = ends[side];
      ends[side] += stacked === "percent" ? value / (total || 1) : value;
      y1s[point] = stacked === "percent" ? Math.max(-1, Math.min(1, ends[side])) : ends[side];
    }
    if (layers.every(({ ys }) => ys[point] === null)) for (const { y1s } of layers) y1s[point] = null;
  });
  return layers;
}

/** Returns the distinct xs of `series`, ascending. */
export function getXDomain(series: Series[]): number[] {
  return [...new Set(series.flatMap(({ xs }) => xs))].sort((a, b) => a - b);
}

/** The x and y scales. Their range is percent from the plot's top or left edge. */
interface Scales {
  key: Scale;
  value: Scale;
}

export interface Geometry extends Scales {
  horizontal: boolean;
  /** The offset of a layer's bar from its x, in percent. */
  getBarOffset(layer: Layer): number;
  barThickness: number;
}

export function drawBars(
  layer: Layer,
  geometry: Geometry,
  getTooltip?: (point: number) => string,
): TreeElement {
  const { key, value, horizontal, getBarOffset, barThickness } = geometry;
  const bars = layer.xs.flatMap((x, point) => {
    if (!layer.ys[point]) return [];
    const ends = [value(layer.y0s[point] ?? 0), value(layer.y1s[point] ?? 0)] as const;
    const crossAxis = [toCssPercent(key(x) + getBarOffset(layer)), toCssPercent(barThickness)] as const;
    // A value that is not zero must not look like zero.
    const mainAxis = [
      toCssPercent(Math.min(...ends)),
      toCssPercent(Math.max(0.3, Math.abs(ends[1] - ends[0]))),
    ] as const;
    const [[left, width], [top, height]] = horizontal ? [mainAxis, crossAxis] : [crossAxis, mainAxis];
    return el(
      "rect",
      { x: left, y: top, width, height },
      getTooltip && [el("title", undefined, [getTooltip(point)])],
    );
  });
  return el("g", { class: `wg-chart-bars ${getColorClass(layer.colorIndex ?? layer.index)}` }, bars);
}

/** A path cannot take percentages, so it lies in a square that is stretched over the plot. */
function drawPathGroup(layer: Layer, paths: [name: string, steps: string[]][]): TreeElement {
  const attrs = {
    class: getColorClass(layer.colorIndex ?? layer.index),
    viewBox: "0 0 2000 2000",
    preserveAspectRatio: "none",
  };
  const nonEmptyPaths = paths.filter(([, steps]) => steps.length > 0);
  return el(
    "svg",
    attrs,
    nonEmptyPaths.map(([name, steps]) => el("path", { class: `wg-chart-${name}`, d: steps.join("") })),
  );
}

function formatVertex({ key, value }: Scales, x: number | undefined, y: number | null | undefined): string {
  return `${Math.round(key(x ?? 0) * 20)} ${Math.round(value(y ?? 0) * 20)}`;
}

/** A line of no length with round caps is a dot that stays round when stretched. */
function createDotPath(position: string): string {
  return `M${position}h.01`;
}

/** Returns the point indexes of each contiguous segment of a layer. */
function findSegments({ y1s }: Layer): number[][] {
  const segments: number[][] = [[]];
  y1s.forEach((y1, point) => {
    if (y1 === null) segments.push([]);
    else segments.at(-1)?.push(point);
  });
  return segments.filter((segment) => segment.length > 0);
}

const MAX_MARKED_POINTS = 16;
const MAX_BOLD_POINTS = 200;

export function drawLine(
  layer: Layer,
  geometry: Scales,
  { type, stacked }: Pick<ChartSlice, "type" | "stacked">,
): TreeElement {
  const { xs, y1s, y0s } = layer;
  const [fills, lines, dots]: [string[], string[], string[]] = [[], [], []];
  for (const segment of findSegments(layer)) {
    const top = segment.map((point) => formatVertex(geometry, xs[point], y1s[point]));
    if (segment.length === 1 || (type === "line" && xs.length <= MAX_MARKED_POINTS))
      dots.push(...top.map(createDotPath));
    if (segment.length === 1) continue;
    lines.push(`M${top.join(" ")}`);
    if (type !== "area") continue;
    const baselineIndexes = stacked
      ? segment
      : segment.filter((_, index) => index === 0 || index === segment.length - 1);
    const bottom = baselineIndexes.map((point) => formatVertex(geometry, xs[point], y0s[point])).reverse();
    fills.push(`M${top.join(" ")} ${bottom.join(" ")}Z`);
  }
  return drawPathGroup(layer, [
    ["area", fills],
    [stacked || xs.length > MAX_BOLD_POINTS ? "line wg-chart-fine" : "line", lines],
    ["dots", dots],
  ]);
}

/** Overlap within one path does not add opacity. Several paths do, which shows density. */
const SCATTER_PATH_COUNT = 5;

export function drawScatter(layer: Layer, geometry: Scales): TreeElement {
  const dots = layer.xs.map((x, point) => createDotPath(formatVertex(geometry, x, layer.y1s[point])));
  const name = dots.length > 500 ? "cloud wg-chart-fine" : "cloud";
  return drawPathGroup(
    layer,
    Array.from({ length: SCATTER_PATH_COUNT }, (_, path) => [
      name,
      dots.filter((_, position) => position % SCATTER_PATH_COUNT === path),
    ]),
  );
}
