// `{"$key": name}` in a step's args or a cell's props.

import { z } from "zod";
import { getAtPath, isRecord } from "../common/json.ts";
import { measureJsonLength } from "../common/json-length.ts";
import { mapChildren } from "../common/json-value.ts";
import { ExplainedError } from "../common/notes.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { truncateText } from "../common/text.ts";
import { getFirstRows, type Keys, materializeValue } from "../data/keys.ts";
import type { EngineCall } from "../data/open-relation.ts";
import { Relation } from "../data/relation.ts";
import { completeValue } from "../data/to-relation.ts";

const referenceSchema = z.strictObject({ $key: z.string(), path: z.string().optional() });

type Reference = z.infer<typeof referenceSchema>;

/** Limits repeated references to a large key, by which a short request could expand without bound. */
const MAX_REPEATED_CHARACTERS = 1_000_000;

const REFERENCE_SYNTAX = '{"$key": "<key>", "path"?: "0.total"}';

function parseReference(value: unknown): Reference | undefined {
  if (!isRecord(value) || !Object.hasOwn(value, "$key")) return undefined;
  const { data } = referenceSchema.safeParse(value);
  if (!data) throw new Error(`A reference to a key is ${REFERENCE_SYNTAX}, with no other fields.`);
  return data;
}

/** Returns the names of the keys that `value` refers to. Throws if a reference is malformed. */
export function listReferencedKeys(value: unknown): string[] {
  const names = new Set<string>();
  replaceReferences(value, ({ $key }) => names.add($key));
  return [...names];
}

/** Returns `keys` with all rows of each relation whose sample does not cover a reference in `value`. */
export async function loadReferencedRows(call: EngineCall, value: unknown, keys: Keys): Promise<Keys> {
  const references: Reference[] = [];
  replaceReferences(value, (reference) => references.push(reference));
  const loadedKeys = new Map(keys);
  for (const { $key, path = "" } of references) {
    const root = keys.get($key);
    if (!(root instanceof Relation)) continue;
    const segment = path.split(".").find(Boolean);
    const index = Number(segment);
    if (segment === undefined || (index >= root.rows.length && index < root.rowCount))
      loadedKeys.set($key, await completeValue(call, root, `A reference to the key "${$key}"`));
  }
  return loadedKeys;
}

/** Replaces every reference by its value. `cleared` replaces a key that is null, such as that of an empty filter. */
export function resolveReferences(
  value: unknown,
  keys: Keys,
  { cleared }: { cleared: null | undefined },
): unknown {
  const resolvedValues = new Set<unknown>();
  let remainingLength = MAX_REPEATED_CHARACTERS;
  return replaceReferences(value, ({ $key, path = "" }) => {
    const root = keys.get($key) ?? null;
    if (root === null) return cleared;
    const resolved = materializeValue(resolvePath(root, path, `The key "${$key}"`));
    if (resolvedValues.has(resolved)) remainingLength -= measureJsonLength(resolved, remainingLength);
    if (remainingLength < 0)
      throw new Error(`The key "${$key}" is too large to be read so many times in one place.`);
    resolvedValues.add(resolved);
    return resolved;
  });
}

function replaceReferences(value: unknown, replace: (reference: Reference) => unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const reference = parseReference(value);
  return reference ? replace(reference) : mapChildren(value, (child) => replaceReferences(child, replace));
}

/** Returns the value at the dotted `path` of `root`. The error for a missing segment lists the available ones. */
export function resolvePath(root: unknown, path: string, subject: string): unknown {
  let current = root;
  for (const name of path.split(".").filter(Boolean)) {
    if (name === "length" && current instanceof Relation) {
      current = current.rowCount;
      continue;
    }
    const relation = current instanceof Relation ? current : undefined;
    const parent = relation ? getFirstRows(relation, Math.max(1, Number(name) + 1 || 1)) : current;
    current = getAtPath(parent, [name]);
    if (current === undefined) {
      throw new ExplainedError(
        `${subject} has nothing at "${path}". ${describeMissingSegment(parent, name, relation?.rowCount)}`,
        "There is no data for it.",
      );
    }
  }
  return current;
}

function describeMissingSegment(parent: unknown, name: string, rowCount?: number): string {
  if (isRecord(parent)) {
    const names = Object.keys(parent);
    return `The fields there are: ${truncateText(names.join(", "), 400) || "none"}.${formatSuggestion(name, names)}`;
  }
  if (!Array.isArray(parent)) return `Only an object or an array has a "${name}".`;
  if (/^\d+$/.test(name)) return `The number of rows is ${rowCount ?? parent.length}.`;
  return `Rows are read by their number, as in "0.${name}".`;
}

/**
 * If `name` is one of `keyNames` followed by a path, as in `totals.0.all` or `totals[0].all`, returns advice with the
 * equivalent reference and a leading space. Otherwise returns `""`.
 */
export function suggestKeyPath(name: string, keyNames: Iterable<string>): string {
  const [$key] = [...keyNames]
    .filter((known) => name.startsWith(`${known}.`) || name.startsWith(`${known}[`))
    .sort((a, b) => b.length - a.length);
  const path =
    $key &&
    name
      .slice($key.length)
      .split(/\["?|"?\]|\./)
      .filter(Boolean)
      .join(".");
  if (!path) return "";
  return ` A key's name has no path. To read a part of "${$key}", write ${JSON.stringify({ $key, path })}.`;
}
