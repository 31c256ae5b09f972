// Validates the inline `payload` of an action that has no `viewId`.
import type { Catalog } from "../../catalog/catalog.ts";
import { Refusal } from "../../common/errors.ts";
import { isRecord, type JsonObject, unwrapJson } from "../../common/json.ts";
import type { ThemedPayload, ViewDocument } from "../../views/repository.ts";
import type { KindRegistry } from "../../widgets/kind.ts";
import { validatePayload } from "../../widgets/render.ts";
import { parseWidgetData, resolveThemeTokens } from "../payload.ts";
import { type ActionLocation, findActionTarget } from "./action-target.ts";

function prefixPayloadPath(error: unknown): unknown {
  return error instanceof Refusal
    ? new Refusal(error.code, { path: `payload.${error.path}`, message: error.message, cause: error })
    : error;
}

/** A frame that rendered the arguments of render_widget sends those, so they are parsed in the same way. */
function readPayload(input: JsonObject, kind: string, { kinds, themes }: Catalog): ThemedPayload {
  const [hints, meta] = ["hints", "meta"].map((field) => {
    const value = unwrapJson(input[field]);
    if (value === undefined || isRecord(value)) return value;
    throw new Refusal("INVALID_TYPE", { path: field, message: `"payload.${field}" must be an object.` });
  });
  return {
    ...input,
    kind,
    data: parseWidgetData(kinds.get(kind), input.data),
    hints,
    meta,
    theme: resolveThemeTokens(input.theme, themes),
  };
}

export function parseInlineDocument(
  payload: JsonObject | undefined,
  { widget, at, item, cell }: ActionLocation,
  catalog: Catalog,
): ViewDocument {
  if (!payload)
    throw new Refusal("MISSING_FIELD", { path: "payload", message: 'Give "viewId" or "payload".' });
  for (const field of ["kind", "data"]) {
    if (payload[field] !== undefined) continue;
    throw new Refusal("MISSING_FIELD", {
      path: `payload.${field}`,
      message: `"payload.${field}" is required.`,
    });
  }
  if (payload.kind !== widget)
    throw new Refusal("INVALID_TYPE", {
      path: "payload.kind",
      message: '"payload.kind" must equal "widget".',
    });
  if (at === undefined && item !== undefined && item !== widget)
    throw new Refusal("MISSING_FIELD", { path: "at", message: '"item" goes with "at".' });
  let document: ViewDocument;
  try {
    document = { payload: readPayload(payload, widget, catalog) };
  } catch (error) {
    throw prefixPayloadPath(error);
  }
  findActionTarget(document, { at, cell });
  return document;
}

/** A group's other items are rendered again too, so they are validated before the API is called. */
export function assertValidGroup(input: ViewDocument, kinds: KindRegistry): void {
  const refusal = validatePayload(findActionTarget(input, {}).payload, kinds, "widget");
  if (refusal) throw prefixPayloadPath(refusal);
}
