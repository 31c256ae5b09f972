// What belongs to one reader of a dashboard, and how a link's URL holds it.
import { getOwn, isRecord, type JsonObject, parseJson } from "../common/json.ts";

export interface ReaderState {
  /** The view that was rendered. No filter change or refresh alters it. */
  viewId: string;
  /** The view that `keys` last yielded. It may have been evicted, and can then be derived again. */
  derivedViewId?: string;
  /** The filters whose values differ from those of `viewId`. */
  keys?: JsonObject;
  /** The label of the open tab, unless it is the first. */
  tab?: string;
}

/** Returns the entries of `keys` whose values differ from those in `baseKeys`, or nothing if none does. */
export function diffKeys(keys: JsonObject = {}, baseKeys: JsonObject = keys): JsonObject | undefined {
  const changed = Object.entries(keys).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(getOwn(baseKeys, name) ?? null),
  );
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}

/** Validates a state that a host kept. */
export function parseReaderState(saved: unknown): ReaderState | undefined {
  if (!isRecord(saved) || typeof saved.viewId !== "string") return undefined;
  const { viewId, derivedViewId, keys, tab } = saved;
  return {
    viewId,
    derivedViewId: typeof derivedViewId === "string" ? derivedViewId : undefined,
    keys: isRecord(keys) ? keys : undefined,
    tab: typeof tab === "string" ? tab : undefined,
  };
}

function decodeValue(text: string): unknown {
  if (text === "") return null;
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

/** Text stands as it is unless it would be decoded as another value, as `2024` would. The rest is JSON. */
function encodeValue(value: unknown): string {
  if (value === null) return "";
  return typeof value === "string" && decodeValue(value) === value ? value : JSON.stringify(value);
}

/** Returns the query and fragment of a link, such as `?region=Texas#tab=Orders&view=vw_…`. */
export function formatUrlSuffix({ derivedViewId, keys = {}, tab }: Omit<ReaderState, "viewId">): string {
  const query = new URLSearchParams(Object.entries(keys).map(([name, value]) => [name, encodeValue(value)]));
  const fragment = new URLSearchParams({
    ...(tab && { tab }),
    ...(derivedViewId && { view: derivedViewId }),
  });
  return (String(query) && `?${query}`) + (String(fragment) && `#${fragment}`);
}

/** The inverse of `formatUrlSuffix`. */
export function parseUrlSuffix({ search, hash }: Pick<URL, "search" | "hash">): Omit<ReaderState, "viewId"> {
  const keys = [...new URLSearchParams(search)].map(([name, text]) => [name, decodeValue(text)]);
  const fragment = new URLSearchParams(hash.slice(1));
  return {
    derivedViewId: fragment.get("view") ?? undefined,
    keys: keys.length > 0 ? Object.fromEntries(keys) : undefined,
    tab: fragment.get("tab") ?? undefined,
  };
}
