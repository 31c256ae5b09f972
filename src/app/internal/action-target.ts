// Locates the payload of an action: a view's own, a dashboard cell's, or that of an item in either's group.

import { Refusal } from "../../common/errors.ts";
import { getAtPath, isRecord } from "../../common/json.ts";
import { truncateText } from "../../common/text.ts";
import { getCellPayload, replaceCellPayload } from "../../dashboards/document.ts";
import type { ViewDocument } from "../../views/repository.ts";
import type { KindRegistry, Payload } from "../../widgets/kind.ts";
import { validatePayload } from "../../widgets/render.ts";

export interface ActionLocation {
  /** The kind that the caller expects there: `item` in a group, and `widget` otherwise. */
  widget: string;
  item?: string;
  cell?: string;
  /** Such as `data.items.2`. */
  at?: string;
}

interface ActionTarget {
  payload: Payload;
  /** Returns a copy of the document with `payload` at this location. */
  replace(payload: Payload): ViewDocument;
}

function getRootTarget(document: ViewDocument, cell?: string): ActionTarget {
  if ("payload" in document) {
    if (cell !== undefined)
      throw new Refusal("INVALID_TYPE", { path: "cell", message: "Only a dashboard has cells." });
    return { payload: document.payload, replace: (payload) => ({ ...document, payload }) };
  }
  if (cell === undefined)
    throw new Refusal("MISSING_FIELD", {
      path: "cell",
      message: 'An action in a dashboard needs its "cell".',
    });
  const payload = getCellPayload(document.dashboard, cell);
  if (!payload)
    throw new Refusal("INVALID_TYPE", {
      path: "cell",
      message: `The dashboard has no cell "${truncateText(cell, 80)}".`,
    });
  return {
    payload,
    replace: (updated) => ({ ...document, dashboard: replaceCellPayload(document.dashboard, cell, updated) }),
  };
}

function isPayload(value: unknown): value is Payload {
  return isRecord(value) && typeof value.kind === "string" && value.data !== undefined;
}

export function findActionTarget(
  document: ViewDocument,
  { cell, at }: Pick<ActionLocation, "cell" | "at">,
): ActionTarget {
  const root = getRootTarget(document, cell);
  if (at === undefined) return root;
  const { kind, data } = root.payload;
  const items = getAtPath(data, ["items"]);
  const index = Number(at.split(".").at(-1));
  if (kind !== "group" || !isRecord(data) || !Array.isArray(items) || !isPayload(items[index])) {
    throw new Refusal("INVALID_TYPE", {
      path: "at",
      message: `There is no group item at "${truncateText(at, 80)}".`,
    });
  }
  return {
    payload: items[index],
    replace: (item) => root.replace({ ...root.payload, data: { ...data, items: items.with(index, item) } }),
  };
}

/** Returns the target at `location`, or throws if its kind is not the expected one. */
export function requireActionTarget(
  document: ViewDocument,
  location: ActionLocation,
  kinds: KindRegistry,
): ActionTarget {
  const target = findActionTarget(document, location);
  const { kind } = target.payload;
  const [path, expectedKind] =
    location.at === undefined ? ["widget", location.widget] : ["item", location.item ?? kind];
  if (!kinds.has(expectedKind)) throw validatePayload({ kind: expectedKind, data: null }, kinds, path);
  if (expectedKind === kind) return target;
  throw new Refusal("INVALID_TYPE", {
    path,
    message: `The widget there is "${truncateText(kind, 80)}", not "${expectedKind}".`,
  });
}
