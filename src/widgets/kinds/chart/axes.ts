// The x and y axes: their domains, scales and ticks, and the HTML of their labels.

import { truncateText } from "../../../common/text.ts";
import { getPeriodStart } from "../../../values/periods.ts";
import { el, type TreeElement } from "../../tree.ts";
import { formatTicks, formatXValue } from "./format.ts";
import { canFitLabels, fitTicks, generateStrides, STATIC_WIDTHS, type Tick, toCssPercent } from "./labels.ts";
import { getXDomain, type Layer } from "./marks.ts";
import {
  createLinearScale,
  createLinearTicks,
  createLogScale,
  createNiceScale,
  getExtent,
  type Scale,
  type TickedScale,
} from "./scale.ts";
import type { ChartSlice } from "./slice.ts";
import { createTimeTicks, generateTimeTicks } from "./time-ticks.ts";

export interface Axis {
  scale: Scale;
  /** Candidate tick sets, from dense to sparse, for a plot of `width` pixels. */
  getTickCandidates(width: number): Iterable<Tick[]>;
  /** Where grid lines go, if the axis has any. */
  grid: Tick[];
}

export interface XAxis extends Axis {
  /** The width of one bar or group of bars, in percent of the range. */
  bandwidth: number;
  /** Present for a band scale. */
  names?: Tick[];
}

function createAxis({ scale }: TickedScale, ticks: number[], labels: string[]): Axis {
  const grid = ticks.map((tick, index) => ({ position: scale(tick), label: labels[index] ?? "" }));
  // Anchoring the stride at zero, even outside the domain, keeps the roundest ticks.
  const [first = 0, second = 1] = ticks;
  return {
    scale,
    grid,
    getTickCandidates: () => generateStrides(grid, -Math.round(first / (second - first))),
  };
}

/** Creates the axis of the y channel. */
export function createYAxis(slice: ChartSlice, layers: Layer[], locale: string): Axis {
  const values = layers.flatMap(({ y1s }) => y1s).filter((y1) => y1 !== null);
  let [low, high] = getExtent(values);
  // Bars and areas need a zero baseline. A line gets one if that extends the domain by less than half.
  const hasBaseline = slice.type === "bar" || slice.type === "area";
  if (hasBaseline || (slice.type === "line" && low < high / 3 && !slice.y.log && slice.y.min === undefined)) {
    [low, high] = [Math.min(0, low), Math.max(0, high)];
  }
  const isNormalized = slice.stacked === "percent";
  const isIntegral = !isNormalized && values.every(Number.isInteger);
  const scale = slice.y.log
    ? createLogScale(low || 1, high)
    : createNiceScale(
        Math.min(low, slice.y.min ?? low),
        Math.max(high, slice.y.max ?? high),
        isIntegral,
        (slice.height ?? 240) < 160 ? 2 : isNormalized ? 4 : 5,
      );
  const formats = new Set(layers.map(({ format }) => JSON.stringify(format)));
  const format = isNormalized
    ? { type: "percent" as const }
    : formats.size > 1
      ? undefined
      : layers[0]?.format;
  return createAxis(scale, scale.ticks, formatTicks(scale.ticks, format, locale));
}

/** With more bands, bars on a continuous scale would be too thin to see. */
const MAX_BANDS = 400;
const MAX_NAMED_BARS = 24;
const PIXELS_PER_TICK = 64;

/** Creates the axis of the x channel, which is nominal, temporal or quantitative. */
export function createXAxis(slice: ChartSlice, horizontal: boolean, locale: string): XAxis {
  const { x, type } = slice;
  const xs = getXDomain(slice.series);
  const [low = 0, high = 0] = [xs[0], xs.at(-1)];
  const minStep = xs
    .slice(1)
    .reduce((minGap, each, index) => Math.min(minGap, each - (xs[index] ?? 0)), high - low);
  const isIntegral = xs.every(Number.isInteger);

  // A few bars get a band and a label each. Many in equal bands would look like a distorted continuous scale.
  const areScattered = type === "bar" && high - low > minStep * MAX_BANDS && xs.length <= MAX_NAMED_BARS;
  if (x.names || horizontal || areScattered) {
    const bandwidth = 100 / xs.length;
    const positions = new Map(xs.map((each, index) => [each, (index + 0.5) * bandwidth]));
    const scale = (value: number) => positions.get(value) ?? 0;
    const ticks = xs.map((each) => ({ position: scale(each), label: formatXValue(x, each, locale) }));
    const truncatedTicks = ticks.map((tick) => ({ ...tick, label: truncateText(tick.label, 22) }));
    return {
      scale,
      bandwidth,
      grid: [],
      names: ticks,
      getTickCandidates: () => generateStrides(truncatedTicks),
    };
  }
  if (type === "scatter" && !x.unit) {
    const tickedScale = x.log ? createLogScale(low, high) : createNiceScale(low, high, isIntegral, 7);
    return {
      ...createAxis(tickedScale, tickedScale.ticks, formatTicks(tickedScale.ticks, x.format, locale)),
      bandwidth: 0,
    };
  }

  const bandSize = type === "bar" ? Math.max(minStep, (high - low) / MAX_BANDS) : minStep;
  const margin = type === "bar" ? bandSize / 2 : 0;
  const scale = createLinearScale(low - margin, high + margin);
  function* getTickCandidates(width: number): Generator<Tick[]> {
    const maxTickCount = Math.min(12, Math.ceil(width / PIXELS_PER_TICK) + 1);
    const { unit } = x;
    if (unit) {
      const label = (tickValues: number[]) => {
        const positions = new Map(tickValues.map((each) => [getPeriodStart(each, unit), scale(each)]));
        return createTimeTicks([...positions.keys()], unit, (time) => positions.get(time) ?? 0, locale);
      };
      const isEvenlySpaced = Math.abs(high - low - minStep * (xs.length - 1)) < 1e-6;
      if (type === "bar" ? xs.length <= 31 : isEvenlySpaced && xs.length <= 16) yield label(xs);
      yield* generateTimeTicks([low, high], unit, maxTickCount, scale, locale);
      yield label([low, high]);
      return;
    }
    for (let count = maxTickCount; count > 0; count--) {
      const ticks = count > 1 && high > low ? createLinearTicks(low, high, count, isIntegral) : [low];
      yield createAxis({ scale, ticks }, ticks, formatTicks(ticks, x.format, locale)).grid;
    }
  }
  return {
    scale,
    getTickCandidates,
    grid: [],
    bandwidth: bandSize ? scale(low + bandSize) - scale(low) : 100,
  };
}

// Draws the labels of an axis. They are HTML, so they keep their size, wrap, and run right to left.

const LINE_HEIGHT = 16;

/** The labels share one grid cell, which makes the column exactly as wide as the longest of them. */
export function drawSideAxis(ticks: Tick[], hasTitles: boolean): TreeElement {
  const labels = ticks.map(({ position, label }) =>
    el(
      "span",
      {
        style: `top:${toCssPercent(position)}`,
        dir: hasTitles ? "auto" : "ltr",
        ...(hasTitles && { title: label }),
      },
      [label],
    ),
  );
  return el("div", { class: "wg-chart-side", "aria-hidden": "true" }, labels);
}

function drawTickRow(axis: Axis | XAxis, width: number, showsAllLabels: boolean): [string, TreeElement[]] {
  const names = "names" in axis ? axis.names : undefined;
  if (names) {
    const bandSize = width / names.length;
    const texts = names.map(({ label }) => label);
    const wraps = canFitLabels(texts, bandSize);
    if (wraps || showsAllLabels) {
      const step = wraps ? 1 : Math.ceil(LINE_HEIGHT / bandSize);
      const cells = texts.map((text, index) => el("span", { dir: "auto" }, [index % step ? "" : text]));
      return [wraps ? "wg-chart-slots" : "wg-chart-slots wg-chart-upright", cells];
    }
  }
  const ticks = fitTicks(axis.getTickCandidates(width), width).map(
    ({ position, label, secondaryLabel, shift }) => {
      const style = `left:${toCssPercent(position)}${shift ? `;translate:${shift}px` : ""}`;
      return el("span", { style, dir: "auto" }, [secondaryLabel ? `${label}\n${secondaryLabel}` : label]);
    },
  );
  return ["wg-chart-ticks", ticks];
}

/**
 * Without a width it lays the labels out for several, and the stylesheet shows the row that fits.
 * `labelAll` turns names upright rather than skip some.
 */
export function drawBottomAxis(
  axis: Axis | XAxis,
  width: number | undefined,
  showsAllLabels: boolean,
): TreeElement {
  const rows: TreeElement[] = [];
  let previous = "";
  for (const each of width === undefined ? STATIC_WIDTHS : [width]) {
    const [name, labels] = drawTickRow(axis, each, showsAllLabels);
    const rowKey = name + JSON.stringify(labels.map(({ children }) => children));
    if (rowKey === previous) continue;
    previous = rowKey;
    // A row is shown from its own width up to that of the next.
    const narrower = rows.at(-1)?.attrs;
    if (narrower) narrower.class += ` wg-chart-below-${each}`;
    rows.push(el("div", { class: narrower ? `${name} wg-chart-from-${each}` : name }, labels));
  }
  return el("div", { class: "wg-chart-bottom", "aria-hidden": "true" }, rows);
}
