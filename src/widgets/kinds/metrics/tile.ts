import { toText, truncateText } from "../../../common/text.ts";
import { inferColumnProfile } from "../../../values/column-type.ts";
import type { Format } from "../../../values/format.ts";
import { isEmpty } from "../../../values/missing.ts";
import { parseNumber } from "../../../values/numbers.ts";
import {
  drawText,
  formatTextParts,
  markFormatted,
  resolveDistinctParts,
  toValuePart,
} from "../../localize.ts";
import { el, type TextPart, type TreeElement } from "../../tree.ts";
import { downsampleMinMax, pickPoints } from "../chart/downsample.ts";
import { estimateTextWidth } from "../chart/labels.ts";
import { drawLine } from "../chart/marks.ts";
import { createLinearScale, getExtent } from "../chart/scale.ts";
import { type Change, getChanges } from "./change.ts";
import type { Metric } from "./read.ts";

const SPARKLINE_POINTS = 80;
const MAX_TEXT_LENGTH = 200;

interface Tile {
  metric: Metric;
  value: TextPart[];
  change?: Change;
}

function toValueParts({ key, format }: Metric, value: unknown): TextPart[] {
  if (isEmpty(value)) return ["–"];
  const number = parseNumber(value);
  const text = truncateText(toText(value), MAX_TEXT_LENGTH);
  if (format && (typeof value !== "number" || format.type === "date"))
    return [[typeof value === "number" ? value : text, format]];
  if (number === undefined || (!format && inferColumnProfile(key, [value]).type !== "number")) return [text];
  return [toValuePart(number, format)];
}

/** Chooses the precision of all tiles together, so that values and changes that differ look different. */
export function formatTiles(metrics: readonly Metric[]): Tile[] {
  const changes = getChanges(metrics);
  const tiles = metrics.map((metric, index) => ({
    metric,
    value: toValueParts(metric, metric.value),
    change: changes[index],
  }));
  // A value must also differ from its previous one, and a percentage from 100.
  const references = metrics.flatMap((metric) => [
    ...toValueParts(metric, metric.previous),
    ...(metric.unit === "%" ? toValueParts(metric, 100) : []),
  ]);
  resolveDistinctParts([...tiles.flatMap(({ value }) => value), ...references]);
  resolveDistinctParts(changes.flatMap((change) => change?.parts ?? []));
  return tiles;
}

function drawSparkline({ trend, format }: Metric, locale: string): TreeElement[] {
  if (!trend) return [];
  const series = pickPoints(
    { name: "" },
    trend.xs,
    trend.ys,
    downsampleMinMax(trend.xs, trend.ys, SPARKLINE_POINTS),
  );
  const presentValues = series.ys.filter((y) => y !== null);
  if (presentValues.length < 2) return [];
  const [low, high] = getExtent(presentValues);
  const yScale = createLinearScale(low, high);
  const geometry = {
    key: createLinearScale(series.xs[0] ?? 0, series.xs.at(-1) ?? 0),
    // The fill reaches a little below the lowest point.
    value: (value: number) => Math.min(100, 85 - yScale(value) * 0.85),
  };
  const layer = { ...series, index: 0, y1s: series.ys, y0s: series.xs.map(() => -Number.MAX_VALUE) };
  const labeledValues = {
    "Trend from ": presentValues[0],
    " to ": presentValues.at(-1),
    ", lowest ": low,
    ", highest ": high,
  };
  const label = Object.entries(labeledValues).flatMap(([words, y]) => [words, toValuePart(y ?? 0, format)]);
  resolveDistinctParts(label);
  const svg = el("svg", { role: "img", "aria-label": formatTextParts(label, locale) }, [
    drawLine(layer, geometry, { type: "area" }),
  ]);
  return [el("div", { class: "wg-metric-trend" }, [markFormatted(svg, "aria-label", label)])];
}

function drawChange({ metric, change }: Tile, locale: string): TreeElement[] {
  if (!change) return [];
  const { sign } = change;
  const classes = "wg-metric-change wg-status";
  if (!sign) return [drawText("span", { class: classes }, sign === 0 ? ["No change"] : change.parts, locale)];
  const isGood = sign > 0 !== !!metric.lowerIsBetter;
  const tone = metric.isInProgress ? "" : ` wg-status-${isGood ? "success" : "danger"}`;
  const assessment = metric.isInProgress ? " so far" : `, which is ${isGood ? "better" : "worse"}`;
  const label = `${sign > 0 ? "Up" : "Down"}${assessment}:`;
  const arrow = el("span", { role: "img", "aria-label": label }, [sign > 0 ? "↑" : "↓"]);
  const parts = [" ", ...change.parts];
  return [
    markFormatted(el("span", { class: classes + tone }, [arrow, formatTextParts(parts, locale)]), 1, parts),
  ];
}

/** Returns the ems to reserve for a locale that prints `format` wider than en-US does, as in `1,2 Mio. €`. */
function getLocaleAllowance(format: Format | undefined): number {
  if (!format || format.type === "date" || format.type === "text") return 0;
  return (format.compact ? 1.8 : 0) + (format.type === "number" ? 0 : 0.4);
}

export function drawTile(tile: Tile, locale: string): TreeElement {
  const { metric } = tile;
  function drawSpan(name: string, sourceParts: TextPart[] = []): TreeElement[] {
    const parts = sourceParts.map((part) =>
      typeof part === "string" ? truncateText(part, MAX_TEXT_LENGTH) : part,
    );
    return parts.some(Boolean)
      ? [drawText("span", { class: `wg-metric-${name}`, dir: "auto" }, parts, locale)]
      : [];
  }
  const text = formatTextParts(tile.value, locale);
  // The stylesheet shrinks a long figure to fit its tile, since one that wraps is misread. The guess is for 12 px,
  // and bold digits in the widest common font, DejaVu Sans, take a fifth more.
  const ems =
    Math.ceil(estimateTextWidth(text) + estimateTextWidth(metric.unit ?? "") * 0.7) / 10 +
    getLocaleAllowance(metric.format);
  const unit = drawSpan("unit", [metric.unit ? ` ${metric.unit}` : ""]);
  const footer = [...drawChange(tile, locale), ...drawSpan("note", metric.note)];
  return el("div", { class: "wg-panel wg-metric", role: "listitem", style: `--wg-ems:${ems.toFixed(1)}` }, [
    ...drawSpan("label", [metric.label]),
    markFormatted(el("div", { class: "wg-metric-value", dir: "auto" }, [text, ...unit]), 0, tile.value),
    ...(footer.length > 0 ? [el("div", { class: "wg-metric-footer" }, footer)] : []),
    ...drawSparkline(metric, locale),
  ]);
}
