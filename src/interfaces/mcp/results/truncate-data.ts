import { isWithinJsonLength, measureJsonLength } from "../../../common/json-length.ts";
import { truncateText } from "../../../common/text.ts";
import type { Truncation } from "../../../widgets/scene.ts";

/** A member whose share of the budget would be smaller is omitted instead of truncated. */
const MIN_MEMBER_LENGTH = 400;

/** An object with at most this many keys is a record, such as a payload, and keeps every key. */
const MAX_RECORD_KEYS = 8;

type Member = [key: string, value: unknown];

type ListKeys = (object: object) => string[];

/** Each ancestor of a large object measures it again, and listing its keys is most of that time. */
function createKeyCache(): ListKeys {
  const keysByObject = new Map<object, string[]>();
  return (object) => keysByObject.getOrInsertComputed(object, Object.keys);
}

/** Keeps small members intact, and divides the remaining budget among the large ones. */
function truncateMembers(
  members: Member[],
  budget: number,
  path: string,
  truncations: Truncation[],
  listKeys: ListKeys,
): Member[] {
  const sizedMembers = members.map(([key, value], index) => ({
    index,
    key,
    value,
    length: measureJsonLength(value, budget, listKeys),
  }));
  const kept = [...members];
  let remainingLength =
    budget -
    measureJsonLength(
      members.map(([key]) => key),
      budget,
    );
  for (const [rank, { index, key, value }] of sizedMembers.sort((a, b) => a.length - b.length).entries()) {
    const truncated = truncateData(
      value,
      Math.floor(remainingLength / (members.length - rank)) - 1,
      path ? `${path}.${key}` : key,
      truncations,
      listKeys,
    );
    kept[index] = [key, truncated];
    remainingLength -= measureJsonLength(truncated, budget) + 1;
  }
  return kept;
}

/** Returns how many leading `members` fit in `budget` without truncation. */
function countFittingMembers(members: Iterable<unknown>, budget: number, listKeys: ListKeys): number {
  let remainingLength = budget - 2;
  let count = 0;
  for (const member of members) {
    remainingLength -= measureJsonLength(member, remainingLength, listKeys) + 1;
    if (remainingLength < 0) break;
    count++;
  }
  return count;
}

/**
 * Truncates arrays, objects and strings until the JSON length of `value` is about `budget`, and appends each
 * truncation to `truncations`. An array of rows loses its last rows and keeps the others intact. A value that is not
 * truncated keeps its identity.
 */
export function truncateData(
  value: unknown,
  budget: number,
  path: string,
  truncations: Truncation[],
  listKeys = createKeyCache(),
): unknown {
  if (measureJsonLength(value, budget, listKeys) <= budget) return value;
  if (typeof value === "string") {
    const escapeRatio = Math.max(
      1,
      measureJsonLength(value.slice(0, budget), Number.POSITIVE_INFINITY) / budget,
    );
    const text = truncateText(value, Math.max(1, Math.floor(budget / escapeRatio)));
    truncations.push({ path, unit: "characters", kept: text.length, total: value.length });
    return text;
  }
  if (typeof value !== "object" || value === null) return value;

  const isArray = Array.isArray(value);
  const allMembers: unknown[] = isArray ? value : listKeys(value);
  const toEntry = (key: unknown): Member => [String(key), Reflect.get(value, String(key))];
  const getLeadingMembers = (count: number): Member[] =>
    isArray
      ? value.slice(0, count).map((item, index) => [String(index), item])
      : allMembers.slice(0, count).map(toEntry);

  const fittingCount = countFittingMembers(
    isArray ? value : allMembers.values().map(toEntry),
    budget,
    listKeys,
  );
  // Few members, or a huge one near the start, indicate a structure rather than an array of rows.
  const isSmallRecord = !isArray && allMembers.length <= MAX_RECORD_KEYS;
  const partCount = isSmallRecord
    ? allMembers.length
    : Math.min(allMembers.length, Math.floor(budget / MIN_MEMBER_LENGTH));
  const isStructure =
    fittingCount === 0 ||
    (!isArray && partCount === allMembers.length) ||
    (partCount === allMembers.length && fittingCount < 2);
  const count =
    isStructure &&
    isWithinJsonLength(
      getLeadingMembers(partCount).map(([key]) => key),
      budget / 2,
    )
      ? partCount
      : fittingCount;
  const members =
    count === fittingCount
      ? getLeadingMembers(count)
      : truncateMembers(getLeadingMembers(count), budget, path, truncations, listKeys);
  if (count < allMembers.length)
    truncations.push({ path, unit: isArray ? "items" : "keys", kept: count, total: allMembers.length });
  return isArray ? members.map(([, item]) => item) : Object.fromEntries(members);
}
