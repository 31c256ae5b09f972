// Applies an API response to a widget's data, without mutating either.
import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../common/errors.ts";
import { getAtPath, getOwn, isRecord } from "../common/json.ts";
import type { ActionOutput } from "../widgets/template/action-schema.ts";

const ARRAY_INDEX = /^(0|[1-9]\d*)$/;
/** Bounds the output size, which is the list's length times the number of `map` targets. */
const MAX_PROJECTED_VALUES = 200_000;

function createOutputError(message: string): Refusal {
  return new Refusal("INVALID_ACTION_OUTPUT", { path: "response", message });
}

function splitPath(path: string): string[] {
  return path === "." ? [] : path.split(".");
}

/**
 * Returns a copy of `target` with `value` at `segments`. Missing objects are created, and an array may grow by one
 * item.
 */
function withValueAt(target: unknown, segments: string[], value: unknown): unknown {
  const [segment, ...rest] = segments;
  if (segment === undefined) return value;
  if (Array.isArray(target)) {
    if (!ARRAY_INDEX.test(segment) || Number(segment) > target.length) {
      throw createOutputError(
        `The response cannot be written at "${segment}" of a list of ${target.length}.`,
      );
    }
    return target.toSpliced(Number(segment), 1, withValueAt(target[Number(segment)], rest, value));
  }
  if (target !== undefined && target !== null && !isRecord(target)) {
    throw createOutputError(`The response cannot be written at "${segment}" of a ${typeof target}.`);
  }
  return { ...target, [segment]: withValueAt(getOwn(target ?? {}, segment), rest, value) };
}

/** Returns the dotted paths of the parts of `response` that `map` takes. */
export function listUsedPaths(response: unknown, map: ActionOutput["map"] = {}): string[] {
  const { ".": selection = ".", ...targets } = map;
  const sources = Object.values(targets);
  const takesWhole = sources.length === 0 || Array.isArray(getAtPath(response, splitPath(selection)));
  return (takesWhole ? ["."] : sources).map((source) => [selection, source].flatMap(splitPath).join("."));
}

/** Renames and picks the answer's fields: `map` is target → source, and the target `.` selects a part first. */
function projectResponse(response: unknown, map: ActionOutput["map"] = {}): unknown {
  const { ".": selection = ".", ...targets } = map;
  const selected = getAtPath(response, splitPath(selection));
  if (selected === undefined) throw createOutputError(`The response has nothing at "${selection}".`);
  const fields = Object.entries(targets).map(([to, from]) => ({ to: splitPath(to), from: splitPath(from) }));
  if (fields.length === 0) return selected;

  const pickFields = (item: unknown) =>
    fields.reduce<unknown>((picked, { to, from }) => {
      const value = getAtPath(item, from);
      return value === undefined ? picked : withValueAt(picked, to, value);
    }, {});
  // `{"rows": "."}` alone wraps a list, whereas `{"name": "title"}` can only mean each of its items.
  const wrapsList = !Object.hasOwn(map, ".") && fields.some(({ from }) => from.length === 0);
  if (!Array.isArray(selected) || wrapsList || fields.some(({ from }) => ARRAY_INDEX.test(from[0] ?? ""))) {
    return pickFields(selected);
  }
  if (selected.length * fields.length > MAX_PROJECTED_VALUES)
    throw createOutputError("The response is too long to map.");
  return selected.map(pickFields);
}

export function applyResponse(
  data: unknown,
  response: unknown,
  { mode = "merge", path = ".", map }: ActionOutput = {},
): unknown {
  // An empty response, such as a 204, is a success with nothing to merge.
  if (mode === "reload" || (mode === "merge" && response === null)) return data;
  const value = projectResponse(response, map);
  if (mode !== "merge") return withValueAt(data, splitPath(path), value);
  if (isRecord(data) && isRecord(value)) return { ...data, ...value };
  const invalidOperand = isRecord(data) ? "response" : "widget's data";
  throw createOutputError(
    `The mode "merge" joins two objects, and the ${invalidOperand} is not one. Use "replace" or "patch".`,
  );
}

/** Returns the first path at which `ours` overwrites a concurrent change from `base` to `theirs`. */
export function findWriteConflict(
  base: unknown,
  theirs: unknown,
  ours: unknown,
  path = "data",
): string | undefined {
  if (isDeepStrictEqual(base, theirs) || isDeepStrictEqual(theirs, ours)) return undefined;
  const values = [base, theirs, ours];
  if (!values.every(isRecord) && !values.every(Array.isArray)) return path;
  for (const key of Object.keys({ ...Object(base), ...Object(theirs) })) {
    const [baseChild, theirChild, ourChild] = values.map((value) => getAtPath(value, [key]));
    const conflictPath = findWriteConflict(baseChild, theirChild, ourChild, `${path}.${key}`);
    if (conflictPath) return conflictPath;
  }
  return undefined;
}
