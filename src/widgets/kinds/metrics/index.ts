import { Refusal } from "../../../common/errors.ts";
import { isRecord, type JsonObject } from "../../../common/json.ts";
import { createWarning, sortNotes } from "../../../common/notes.ts";
import { pluralizeCount, truncateText } from "../../../common/text.ts";
import { FORMATS_HINT } from "../../../values/format.ts";
import {
  createInvalidValueDiagnostic,
  diagnoseByField,
  diagnoseFormats,
  diagnoseNames,
} from "../../diagnostics.ts";
import { renderEmptyState, renderHeading } from "../../elements.ts";
import type { Diagnostic, Kind, Payload } from "../../kind.ts";
import { formatTextParts } from "../../localize.ts";
import { reportNotes } from "../../render.ts";
import { countValues, estimateTextCost } from "../../render-cost.ts";
import { el } from "../../tree.ts";
import { parseNamesHint } from "../chart/plan.ts";
import { MAX_TILES, type ParsedMetrics, readMetrics } from "./read.ts";
import { drawTile, formatTiles } from "./tile.ts";

const MAX_SUMMARIZED_TILES = 6;
/** A figure depends on every row, so more data is refused and not truncated. */
const MAX_VALUE_COUNT = 100_000;
const MAX_FIELD_COUNT = 10_000;

function estimateReadCost(data: unknown): number {
  const fieldCost = isRecord(data) ? Object.keys(data).length / MAX_FIELD_COUNT : 0;
  return fieldCost > 1
    ? fieldCost
    : Math.max(fieldCost, countValues(data, MAX_VALUE_COUNT) / MAX_VALUE_COUNT);
}

/** The tiles to show, in order, and how many there would be without the limit. */
function selectMetrics({
  data,
  hints = {},
}: Payload): Omit<ParsedMetrics, "fields"> & { totalCount: number } {
  const { metrics: allMetrics, notes } = readMetrics(data, hints);
  const metricsByKey = Map.groupBy(allMetrics, ({ key }) => key);
  const named = [...new Set(parseNamesHint(hints.fields))].flatMap((field) => metricsByKey.get(field) ?? []);
  const requestedMetrics = named.length > 0 ? named : allMetrics;
  if (requestedMetrics.length > MAX_TILES) {
    notes.unshift(
      createWarning(
        "METRICS_OMITTED",
        `Showing ${MAX_TILES} of ${pluralizeCount(requestedMetrics.length, "metric")}.`,
      ),
    );
  }
  const lowerIsBetterKeys = parseNamesHint(hints.lowerIsBetter);
  const visibleMetrics = requestedMetrics.slice(0, MAX_TILES).map((metric) => ({
    ...metric,
    lowerIsBetter:
      metric.lowerIsBetter || hints.lowerIsBetter === true || lowerIsBetterKeys.includes(metric.key),
  }));
  const allNotes = sortNotes([...notes, ...visibleMetrics.flatMap((metric) => metric.notes ?? [])]);
  return { metrics: visibleMetrics, notes: allNotes, totalCount: requestedMetrics.length };
}

function diagnoseList(hints: JsonObject, hint: string, fields: string[]): Diagnostic[] {
  const names = [hints[hint] ?? []].flat();
  if (!names.every((name) => typeof name === "string"))
    return [createInvalidValueDiagnostic(hint, "a list of metric names")];
  return diagnoseNames(hint, names, fields);
}

export const metricsKind: Kind = {
  descriptor: {
    kind: "metrics",
    description: "KPI tiles, each with a value, its change and a sparkline.",
    dataShape:
      '[{label, value, previous?, change?: "+12%", changePercent?: 12, trend?: number[], format?, unit?, note?, ' +
      "lowerIsBetter?}]. The change is worked out from previous. Also one record (a tile per field), rows over " +
      "time (each measure's latest value and trend) or rows by category (a tile per row).",
    dataExample: [
      {
        label: "Revenue",
        value: 128_400,
        previous: 114_200,
        format: "USD",
        note: "vs last month",
        trend: [82, 91, 88, 104, 99, 114, 128],
      },
      {
        label: "Orders",
        value: 3214,
        previous: 3302,
        note: "vs last month",
        trend: [28, 30, 34, 31, 35, 33, 32],
      },
      {
        label: "Refund rate",
        value: 0.018,
        previous: 0.024,
        format: "percent",
        lowerIsBetter: true,
        note: "vs last month",
        trend: [31, 29, 30, 26, 27, 24, 18],
      },
    ],
    hints: {
      fields: "The metrics to show, in order, by field or label.",
      labels: "Field → display name.",
      formats: FORMATS_HINT,
      lowerIsBetter: "The metrics for which a fall is good, or true for all.",
    },
  },
  size: "full",
  validate(data) {
    if (estimateReadCost(data) <= 1) return undefined;
    const message = `"metrics" reads at most ${pluralizeCount(MAX_VALUE_COUNT, "value")} or a record of ${pluralizeCount(MAX_FIELD_COUNT, "field")}, and "data" has more. Aggregate the rows first, as a data:sql step of render-view does.`;
    return new Refusal("TOO_LARGE", { path: "data", message });
  },
  estimateCost: ({ data }) => Math.max(estimateReadCost(data), estimateTextCost(data)),
  diagnose({ data, hints }) {
    if (!hints) return [];
    const { fields } = readMetrics(data, hints);
    return [
      ...diagnoseList(hints, "fields", fields),
      ...(typeof hints.lowerIsBetter === "boolean" ? [] : diagnoseList(hints, "lowerIsBetter", fields)),
      ...diagnoseFormats(hints, fields),
      ...diagnoseByField(hints, "labels", fields, () => undefined),
    ];
  },
  summarize(payload) {
    const { metrics: visibleMetrics, totalCount } = selectMetrics(payload);
    const count =
      (visibleMetrics.length < totalCount ? `${visibleMetrics.length} of ` : "") +
      pluralizeCount(totalCount, "metric");
    const summaries = formatTiles(visibleMetrics)
      .slice(0, MAX_SUMMARIZED_TILES)
      .map(({ metric, value }) => {
        const words = [
          metric.label,
          formatTextParts(value, "en-US"),
          metric.unit,
          metric.isInProgress && "in progress",
        ];
        return truncateText(words.filter(Boolean).join(" "), 60);
      });
    if (summaries.length < visibleMetrics.length) summaries.push("…");
    return summaries.length > 0 ? `${count}: ${summaries.join("; ")}` : count;
  },
  render(payload, context) {
    const { metrics: visibleMetrics, notes } = selectMetrics(payload);
    const tiles = formatTiles(visibleMetrics).map((tile) => drawTile(tile, context.locale));
    return el("div", { class: "wg-metrics" }, [
      ...renderHeading(payload.meta, "metrics"),
      tiles.length > 0
        ? el("div", { class: "wg-metrics-tiles", role: "list" }, tiles)
        : el("div", { class: "wg-panel" }, [renderEmptyState("No figures to show.")]),
      ...reportNotes(notes, context),
    ]);
  },
};
