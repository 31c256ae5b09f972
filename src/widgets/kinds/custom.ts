import { isRecord } from "../../common/json.ts";
import { createWarning } from "../../common/notes.ts";
import { pluralizeCount } from "../../common/text.ts";
import { renderHeading } from "../elements.ts";
import type { Kind } from "../kind.ts";
import { reportNotes } from "../render.ts";
import { countValues, estimateTextCost } from "../render-cost.ts";
import { el } from "../tree.ts";

/** Each value takes a line, whose indentation can be many times its own length. */
const MAX_VALUE_COUNT = 50_000;

/** Returns a copy of `value` with its first `MAX_VALUE_COUNT` members, at any depth, in document order. */
function truncateValues(value: unknown, budget = { valueCount: MAX_VALUE_COUNT }): unknown {
  if (typeof value !== "object" || value === null) return value;
  const entries: [string | number, unknown][] = [];
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    if (budget.valueCount === 0) break;
    budget.valueCount--;
    entries.push([key, truncateValues(Reflect.get(value, key), budget)]);
  }
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

function selectValues(data: unknown) {
  const valueCount = countValues(data, MAX_VALUE_COUNT);
  const isTruncated = valueCount > MAX_VALUE_COUNT;
  return { valueCount, isTruncated, drawnData: isTruncated ? truncateValues(data) : data };
}

export const customKind: Kind = {
  descriptor: {
    kind: "custom",
    description: "Any JSON, indented. For data that no other kind fits.",
    dataShape: "Any JSON value.",
    dataExample: { region: "eu-west", replicas: 3, limits: { cpu: "500m", memory: "1Gi" }, public: false },
  },
  size: "half",
  summarize({ data }) {
    if (Array.isArray(data)) return `JSON array of ${pluralizeCount(data.length, "item")}`;
    return isRecord(data)
      ? `JSON object of ${pluralizeCount(Object.keys(data).length, "key")}`
      : "one JSON value";
  },
  estimateCost({ data }) {
    const { valueCount, drawnData } = selectValues(data);
    return Math.max(Math.min(1, valueCount / MAX_VALUE_COUNT), estimateTextCost(drawnData));
  },
  render({ data, meta }, context) {
    const { isTruncated, drawnData } = selectValues(data);
    const json = el("pre", { class: "wg-custom" }, [JSON.stringify(drawnData, null, 2)]);
    const notes = isTruncated
      ? [
          createWarning(
            "VALUES_OMITTED",
            `Showing only the first ${pluralizeCount(MAX_VALUE_COUNT, "value")}.`,
          ),
        ]
      : [];
    const parts = [...renderHeading(meta), json, ...reportNotes(notes, context)];
    return parts.length > 1 ? el("div", { class: "wg-panel" }, parts) : json;
  },
};
