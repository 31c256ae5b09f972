import { Refusal } from "../../common/errors.ts";
import { isRecord, type JsonObject } from "../../common/json.ts";
import { pluralizeCount } from "../../common/text.ts";
import { createInvalidValueDiagnostic, diagnoseChoice } from "../diagnostics.ts";
import { renderEmptyState, renderHeading } from "../elements.ts";
import type { Diagnostic, Kind, KindRegistry, Payload } from "../kind.ts";
import { diagnosePayload, renderKind, validatePayload } from "../render.ts";
import { estimateRenderCost, MAX_RENDER_COST } from "../render-cost.ts";
import { el } from "../tree.ts";

const MAX_ITEMS = 20;
const LAYOUTS = ["stack", "row", "grid"];
const GAPS = ["none", "sm", "md", "lg"];
const DATA_SHAPE = "{items: [{kind, data, hints?, meta?}]}";

/** A preview renders data that is still arriving and was never validated, so unfinished items are skipped. */
function getGroupItems(data: unknown, kinds?: KindRegistry): [index: number, item: Payload][] {
  const items: unknown[] = isRecord(data) && Array.isArray(data.items) ? data.items.slice(0, MAX_ITEMS) : [];
  const isReady = (item: unknown): item is Payload =>
    isRecord(item) &&
    typeof item.kind === "string" &&
    item.kind !== "group" &&
    item.data !== undefined &&
    (kinds?.has(item.kind) ?? true);
  return items.flatMap((item, index) => (isReady(item) ? [[index, item]] : []));
}

function validateItem(item: unknown, path: string, kinds: KindRegistry): Refusal | undefined {
  if (!isRecord(item))
    return new Refusal("INVALID_TYPE", { path, message: "An item must be {kind, data, hints?, meta?}." });
  if (item.kind === "group") {
    return new Refusal("INVALID_TYPE", {
      path: `${path}.kind`,
      message: "Groups do not nest. List its items in the outer group.",
    });
  }
  const refusal = validatePayload(item, kinds, "kind");
  return (
    refusal &&
    new Refusal(refusal.code, {
      path: `${path}.${refusal.path}`,
      message: refusal.message,
      details: refusal.details,
    })
  );
}

function estimateGroupCost(data: unknown, kinds: KindRegistry): number {
  let cost = 0;
  for (const [, item] of getGroupItems(data)) {
    cost += estimateRenderCost(item, kinds);
    if (cost > MAX_RENDER_COST) break;
  }
  return cost;
}

function validateGroup(data: unknown, kinds: KindRegistry): Refusal | undefined {
  const items = isRecord(data) ? data.items : undefined;
  if (items === undefined)
    return new Refusal("MISSING_FIELD", { path: "data.items", message: `A group's data is ${DATA_SHAPE}.` });
  if (!Array.isArray(items))
    return new Refusal("INVALID_TYPE", { path: "data.items", message: '"items" must be an array.' });
  if (items.length > MAX_ITEMS) {
    const message = `A group holds at most ${MAX_ITEMS} items, and this one has ${items.length}.`;
    return new Refusal("INVALID_TYPE", { path: "data.items", message });
  }
  for (const [index, item] of items.entries()) {
    const refusal = validateItem(item, `data.items[${index}]`, kinds);
    if (refusal) return refusal;
  }
  if (estimateGroupCost(data, kinds) <= MAX_RENDER_COST) return undefined;
  const message = "The items have too much data to show together. Show fewer, or put long lists in a table.";
  return new Refusal("TOO_LARGE", { path: "data.items", message });
}

function parseColumnsHint({ columns }: JsonObject): number {
  return typeof columns === "number" ? Math.min(4, Math.max(1, Math.floor(columns))) : 2;
}

function diagnoseColumns(hints: JsonObject): Diagnostic[] {
  if (hints.columns === undefined) return [];
  if (hints.columns !== parseColumnsHint(hints))
    return [createInvalidValueDiagnostic("columns", "a whole number from 1 to 4")];
  if (hints.layout === "grid") return [];
  return [{ hint: "columns", code: "NO_MATCH", message: 'It only applies with layout "grid".' }];
}

function getGroupClasses(hints: JsonObject): string {
  const layout = LAYOUTS.find((name) => name === hints.layout) ?? "stack";
  const gap = GAPS.find((name) => name === hints.gap) ?? "md";
  const columns = layout === "grid" ? ` wg-cols-${parseColumnsHint(hints)}` : "";
  return `wg-group wg-group-${layout} wg-gap-${gap}${columns}`;
}

export const groupKind: Kind = {
  descriptor: {
    kind: "group",
    description: "Several widgets of any kinds in one response, stacked, in a row or in a grid.",
    dataShape: `${DATA_SHAPE}, with at most ${MAX_ITEMS} items and no group among them.`,
    dataExample: {
      items: [
        { kind: "card", data: { title: "Rotterdam", fields: { status: "Open", berths: 14 } } },
        { kind: "card", data: { title: "Antwerp", fields: { status: "Delayed", berths: 9 } } },
      ],
    },
    hints: {
      layout: '"stack" (default), "row" or "grid".',
      gap: '"none", "sm", "md" (default) or "lg".',
      columns: "Columns of a grid, 1 to 4 (default 2). Narrow screens get fewer.",
    },
  },
  size: "full",
  validate: validateGroup,
  estimateCost: ({ data }, kinds) => estimateGroupCost(data, kinds),
  diagnose({ data, hints = {} }, kinds) {
    const itemDiagnostics = getGroupItems(data).flatMap(([index, item]) =>
      diagnosePayload(item, kinds).map((note) => ({
        ...note,
        hint: `data.items[${index}].hints.${note.hint}`,
      })),
    );
    const choices = [...diagnoseChoice(hints, "layout", LAYOUTS), ...diagnoseChoice(hints, "gap", GAPS)];
    return [...choices, ...diagnoseColumns(hints), ...itemDiagnostics];
  },
  summarize({ data }, kinds) {
    const names = getGroupItems(data).map(([, item]) => {
      const summary = kinds?.get(item.kind)?.summarize?.(item, kinds);
      return summary ? `${item.kind} [${summary}]` : item.kind;
    });
    return pluralizeCount(names.length, "widget") + (names.length > 0 ? `: ${names.join(", ")}` : "");
  },
  render({ data, hints = {}, meta }, context) {
    const items = getGroupItems(data, context.kinds).map(([index, item]) =>
      renderKind(item, { ...context, location: { ...context.location, at: `data.items.${index}` } }),
    );
    const body = items.length > 0 ? items : [renderEmptyState("Nothing to show")];
    return el("div", { class: getGroupClasses(hints) }, [...renderHeading(meta), ...body]);
  },
};
