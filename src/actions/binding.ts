// Resolves a widget's action binding, calls it, and applies the response to the widget's payload.

import type { Catalog } from "../catalog/catalog.ts";
import { getDeclaredArguments } from "../catalog/inspect-action.ts";
import { Refusal } from "../common/errors.ts";
import { getAtPath, getOwn, isNestedDeeperThan, type JsonObject } from "../common/json.ts";
import { isLongNumber } from "../common/lossless-json.ts";
import { truncateText } from "../common/text.ts";
import type { Account } from "../store/accounts.ts";
import { parseNumber } from "../values/numbers.ts";
import type { Payload } from "../widgets/kind.ts";
import { createRenderContext, validatePayload } from "../widgets/render.ts";
import { type HttpDefinition, isConstant } from "../widgets/template/action-schema.ts";
import type { Binding } from "../widgets/template/compile-context.ts";
import { LOAD_BINDING_ID } from "../widgets/template/template.ts";
import { applyResponse, listUsedPaths } from "./apply-response.ts";
import { type ActionServices, callAction } from "./call.ts";
import { detectPartialResponse } from "./partial-response.ts";
import { requiresNumber } from "./request.ts";

function getHttpBinding(catalog: Catalog, kind: string, id: string): [Binding, HttpDefinition] {
  const binding = catalog.getBinding(kind, id);
  if (!binding) {
    const message = `The widget "${kind}" has no action at "${truncateText(id, 200)}". It may have changed: render it again.`;
    throw new Refusal("UNKNOWN_ACTION", { path: "action", message });
  }
  const { definition, source } = binding;
  if (!definition)
    throw new Refusal("UNKNOWN_ACTION", {
      path: "action",
      message: `The action "${source.ref}" is not saved.`,
    });
  if (definition.kind !== "http") {
    throw new Refusal("ACTION_NOT_HTTP", {
      path: "action",
      message: "This is a prompt action, which the host sends as a message.",
    });
  }
  if (id === LOAD_BINDING_ID && definition.method !== "GET") {
    throw new Refusal("ACTION_NOT_HTTP", {
      path: "action",
      message: `A load must be a GET, and this is a ${definition.method}.`,
    });
  }
  return [binding, definition];
}

/**
 * Coerces `value` to the type that `schema` declares, since a select, radio button or hidden field yields only
 * strings.
 */
function coerceControlValue(value: unknown, schema: unknown): unknown {
  const types = [getAtPath(schema, ["type"])].flat();
  if (Array.isArray(value))
    return value.map((item) => coerceControlValue(item, getAtPath(schema, ["items"])));
  if (typeof value !== "string" || types.includes("string")) return value;
  if (requiresNumber(schema))
    return isLongNumber(value.trim()) ? value.trim() : (parseNumber(value) ?? value);
  return types.includes("boolean") && /^(true|false)$/.test(value) ? value === "true" : value;
}

function buildArguments(
  { source, controls }: Binding,
  definition: HttpDefinition,
  requestArguments: JsonObject,
): JsonObject {
  const declared = getDeclaredArguments(definition);
  const callerEntries = Object.entries(requestArguments).flatMap(([name, value]) => {
    if (!controls?.has(name)) return [[name, value]];
    // The frame sends the whole form, whose other controls may be meant for another button.
    return Object.hasOwn(declared, name) ? [[name, coerceControlValue(value, getOwn(declared, name))]] : [];
  });
  // The binding's constants override the request's arguments.
  const constantEntries = Object.entries(source.input ?? {}).flatMap(([name, inputSource]) =>
    isConstant(inputSource) ? [[name, inputSource.const]] : [],
  );
  return Object.fromEntries([...callerEntries, ...constantEntries]);
}

interface BindingCall {
  account: Account;
  catalog: Catalog;
  kind: string;
  id: string;
  args: JsonObject;
  /** Called once the API has accepted a request other than GET. */
  onWrite(): void;
}

/**
 * Calls the API once. Returns a function that applies the response to a payload, and can be reapplied to a newer
 * one.
 */
export async function callBinding(
  services: ActionServices,
  { account, catalog, kind, id, args, onWrite }: BindingCall,
): Promise<(payload: Payload) => Payload> {
  const [binding, definition] = getHttpBinding(catalog, kind, id);
  const call = { account, catalog, definition, args: buildArguments(binding, definition, args) };
  const { body, headers } = await callAction(services, call);
  if (definition.method !== "GET") onWrite();
  const usedPaths = listUsedPaths(body, binding.source.output?.map);
  const [partialNote] = usedPaths.flatMap((path) => detectPartialResponse(body, path, { headers }) ?? []);
  return (payload) => {
    const data = applyResponse(payload.data, body, binding.source.output);
    // Only the load reads all of the widget's data again, so only its complete response clears the note.
    const notes = partialNote ? [partialNote] : id === LOAD_BINDING_ID ? undefined : payload.notes;
    const updated = { ...payload, data, notes };
    const errorMessage = isNestedDeeperThan(updated.data)
      ? "The data nests too deeply."
      : validatePayload(updated, catalog.kinds)?.message;
    if (errorMessage === undefined) return updated;
    throw new Refusal("INVALID_ACTION_OUTPUT", {
      message: `The API responded, but the widget cannot show the result. ${errorMessage}`,
    });
  };
}

/** Returns the arguments of the widget's load action for `payload`, or `undefined` if it has no runnable load. */
export function getLoadArguments(payload: Payload, { kinds }: Catalog): JsonObject | undefined {
  const context = createRenderContext({ kinds, canExecute: true, firstPage: true });
  kinds.get(payload.kind)?.render(payload, context);
  return context.report.loads[0]?.args;
}
