// The tool call that created this view. It is the fallback if the view was evicted or never stored.
import { getAtPath, isRecord, type JsonObject, unwrapJson } from "../../common/json.ts";
import { getResultPayload } from "./tool-result.ts";

export const originalCall: {
  /** The tool call's arguments, which are complete even if its result was truncated. */
  input?: JsonObject;
  payload?: JsonObject;
  refreshParams?: JsonObject;
} = {};

/** Returns `value` as an object, parsing it if it is a JSON string, as some hosts send. */
export function parseObjectArgument(value: unknown): JsonObject | undefined {
  const unwrapped = unwrapJson(value);
  return isRecord(unwrapped) ? unwrapped : undefined;
}

export function recordToolResult(result: JsonObject): void {
  const refreshParams = getAtPath(result, ["structuredContent", "_refreshParams"]);
  if (isRecord(refreshParams)) originalCall.refreshParams = refreshParams;
  originalCall.payload = getResultPayload(result) ?? originalCall.payload;
}

/** Returns the arguments that render this dashboard again, or `undefined` if the view is not a dashboard. */
export function getDashboardParams(): JsonObject | undefined {
  const params = [originalCall.refreshParams, originalCall.input].find(
    (candidate) => candidate?.layout ?? candidate?.dashboard,
  );
  return params && { ...params, keys: unwrapJson(params.keys) };
}

/** Returns the dashboard arguments `params`, with `keys` merged over `params.keys`. */
export function mergeKeys(params: JsonObject, keys: JsonObject | undefined): JsonObject {
  return keys ? { ...params, keys: { ...parseObjectArgument(params.keys), ...keys } } : params;
}
