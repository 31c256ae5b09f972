// Rendering is synchronous, so its cost is estimated first. A cost of 1 is that of a kind's largest payload.
import { listMembers } from "../common/json.ts";
import { measureJsonLength } from "../common/json-length.ts";
import type { KindRegistry, Payload } from "./kind.ts";

/** The total for the items of a group, and for the cells of a dashboard. */
export const MAX_RENDER_COST = 2;
/** The JSON length of data whose text alone has a cost of 1. */
const UNIT_TEXT_LENGTH = 4 * 2 ** 20;

/** Counts the members of the arrays and objects in `value`, at any depth. It stops once the count exceeds `maxCount`. */
export function countValues(value: unknown, maxCount: number): number {
  if (typeof value !== "object" || value === null) return 0;
  const members = listMembers(value);
  let count = members.length;
  for (const member of members) {
    if (count > maxCount) break;
    count += countValues(member, maxCount - count);
  }
  return count;
}

/** Returns the cost of printing all of `data` as text. */
export function estimateTextCost(data: unknown): number {
  return measureJsonLength(data, MAX_RENDER_COST * UNIT_TEXT_LENGTH) / UNIT_TEXT_LENGTH;
}

/** A kind without `estimateCost` has none. */
export function estimateRenderCost(payload: Payload, kinds: KindRegistry): number {
  return kinds.get(payload.kind)?.estimateCost?.(payload, kinds) ?? 0;
}
