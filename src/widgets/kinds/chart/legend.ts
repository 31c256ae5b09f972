// The color channel: palette classes, swatches and the legend.
import { el, type TreeElement } from "../../tree.ts";
import type { ChartSlice, ChartView } from "./slice.ts";

export function getColorClass(index: number): string {
  return `wg-chart-c${index}`;
}

/** Returns the palette index of the series, or the part of a donut, at `index`. */
export function getColorIndex({ colorIndexes }: ChartSlice, index: number): number {
  return colorIndexes?.[index] ?? index;
}

export function drawSwatch(index: number): TreeElement {
  return el("span", { class: `wg-chart-swatch ${getColorClass(index)}` });
}

/** The entries are buttons only in an interactive view. `legendValues` follow each entry's name. */
export function drawLegend(
  names: string[],
  slice: ChartSlice,
  { width, hidden }: ChartView,
  legendValues: string[][] = [],
): TreeElement {
  const entries = names.map((name, index) => {
    const content = [
      drawSwatch(getColorIndex(slice, index)),
      el("span", { class: "wg-chart-name", dir: "auto", title: name }, [name]),
      ...(legendValues[index] ?? []).map((text) => el("span", { class: "wg-chart-figure" }, [text])),
    ];
    if (width === undefined) return el("span", { class: "wg-chart-entry" }, content);
    const attrs = { type: "button", value: name, "aria-pressed": `${!hidden?.includes(name)}` };
    return el("button", { class: "wg-chart-entry", ...attrs }, content);
  });
  return el("div", { class: "wg-chart-legend", role: "group", "aria-label": "Legend" }, entries);
}
