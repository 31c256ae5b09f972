import { pluralizeCount } from "../../../common/text.ts";
import { formatChartValue, formatXValue } from "./format.ts";
import { getExtent } from "./scale.ts";
import type { ChartSlice, Series } from "./slice.ts";

const MAX_LISTED_VALUES = 24;

/** Such as `stacked bar chart of Revenue by Month`. */
export function getChartName({ type, stacked, x, y, series }: ChartSlice): string {
  const measure = y.label || series.map(({ name }) => name).join(", ");
  return `${stacked ? "stacked " : ""}${type} chart of ${measure}${x.label && ` by ${x.label}`}`;
}

const MARK_NOUNS = { bar: "bar", line: "point", area: "point", scatter: "point", donut: "slice" };

/** Describes what is drawn for the model, such as `line chart of revenue by month, 2 series, 24 points`. */
export function summarizeChart({ type, stacked, fields, series }: ChartSlice): string {
  if (series.length === 0) return "nothing plotted";
  const markCount = series.flatMap(({ ys }) => ys).filter((y) => y !== null).length;
  return [
    `${stacked ? "stacked " : ""}${type} chart of ${fields.y.join(" and ")}${fields.x ? ` by ${fields.x}` : ""}`,
    ...(series.length > 1 ? [`${series.length} series`] : []),
    pluralizeCount(markCount, stacked && type === "bar" ? "segment" : MARK_NOUNS[type]),
  ].join(", ");
}

/** The text alternative: every value of a small chart, and the ends and extremes of a larger one. */
export function describeChart(slice: ChartSlice, visibleSeries: Series[], locale: string): string {
  const isSmall = visibleSeries.reduce((sum, { xs }) => sum + xs.length, 0) <= MAX_LISTED_VALUES;
  const sentences = visibleSeries.map(({ name, xs, ys, format }) => {
    const presentIndexes = [...ys.keys()].filter((point) => ys[point] !== null);
    const describePoint = (point = 0) =>
      `${formatChartValue(ys[point] ?? 0, format, locale)} (${formatXValue(slice.x, xs[point] ?? 0, locale)})`;
    if (presentIndexes.length === 0) return `${name}: no values.`;
    if (isSmall) return `${name}: ${presentIndexes.map(describePoint).join(", ")}.`;
    const [low, high] = getExtent(ys.filter((y) => y !== null)).map((y) => ys.indexOf(y));
    const endpoints =
      slice.type === "scatter"
        ? ""
        : `from ${describePoint(presentIndexes[0])} to ${describePoint(presentIndexes.at(-1))}, `;
    return `${name}: ${endpoints}lowest ${describePoint(low)}, highest ${describePoint(high)}.`;
  });
  return [`${getChartName(slice).replace(/^./, (first) => first.toUpperCase())}.`, ...sentences].join(" ");
}
