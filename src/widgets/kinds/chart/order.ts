// Keeps the colours and the order of series and categories stable from one render of a chart to the next.

import { truncateText } from "../../../common/text.ts";
import type { ChartOrder } from "../../kind.ts";
import { MAX_SERIES } from "./slice.ts";

const MAX_ORDER_SERIES = 64;
const MAX_ORDER_CATEGORIES = 240;
const MAX_KEY_LENGTH = 80;
const PALETTE_INDEXES = [...Array(MAX_SERIES).keys()];

/** The key of the series or slice that sums the smallest ones. No name in the data is empty. */
export const OTHER_KEY = "";

/** Returns `name`, or a prefix and a hash of it if it exceeds `MAX_KEY_LENGTH`. */
export function toOrderKey(name: string): string {
  if (name.length <= MAX_KEY_LENGTH) return name;
  let hash = 0;
  for (let index = 0; index < name.length; index++)
    hash = (Math.imul(hash, 31) + name.charCodeAt(index)) >>> 0;
  return truncateText(name, 24) + hash.toString(36);
}

/** Appends the new `keys` to `previousKeys`. Beyond `maxLength`, it evicts the newest of those absent from `keys`. */
function extendKeys(previousKeys: string[], keys: string[], maxLength: number): string[] {
  const presentKeys = new Set(keys);
  let absentCapacity = maxLength - presentKeys.size;
  return [...new Set([...previousKeys, ...keys])].filter(
    (key) => presentKeys.has(key) || absentCapacity-- > 0,
  );
}

/** Returns the indexes of `keys`, sorted by position in `orderedKeys`, with `OTHER_KEY` last. */
export function sortIndexesByOrder(keys: string[], orderedKeys: string[]): number[] {
  const ranks = keys.map((key) => (key === OTHER_KEY ? orderedKeys.length : orderedKeys.indexOf(key)));
  return [...keys.keys()].sort((a, b) => (ranks[a] as number) - (ranks[b] as number));
}

/**
 * Records the distinct `keys` of at most `MAX_SERIES` series in `order`, and returns the palette index of each.
 * A key keeps its recorded index unless an older key in `keys` has the same one.
 */
export function assignColors(order: ChartOrder, keys: string[]): number[] {
  const colorByKey = new Map(
    order.series.map((key, index) => [key, order.colors?.[index] ?? index % MAX_SERIES]),
  );
  order.series = extendKeys(order.series, keys, MAX_ORDER_SERIES);
  const usedColors = new Set<number>();
  const unassignedKeys: string[] = [];
  for (const key of order.series.filter((each) => keys.includes(each))) {
    const color = colorByKey.get(key);
    if (color === undefined || usedColors.has(color)) unassignedKeys.push(key);
    else usedColors.add(color);
  }
  for (const key of unassignedKeys) {
    const reservedColors = new Set(colorByKey.values());
    const freeColors = PALETTE_INDEXES.filter((color) => !usedColors.has(color));
    const color = freeColors.find((each) => !reservedColors.has(each)) ?? freeColors.at(-1) ?? 0;
    colorByKey.set(key, color);
    usedColors.add(color);
  }
  order.colors = order.series.map((key) => colorByKey.get(key) ?? 0);
  return keys.map((key) => colorByKey.get(key) ?? 0);
}

/**
 * Records the category `keys` in `order`, and returns their indexes in display order: the recorded order, or, if
 * `isAuthoritative`, the given order, which then replaces the recorded order of those keys.
 */
export function recordCategories(order: ChartOrder, keys: string[], isAuthoritative: boolean): number[] {
  const extendedKeys = extendKeys(order.categories, keys, MAX_ORDER_CATEGORIES);
  const pendingKeys = [...keys];
  order.categories = isAuthoritative
    ? extendedKeys.map((key) => (keys.includes(key) ? (pendingKeys.shift() as string) : key))
    : extendedKeys;
  return sortIndexesByOrder(keys, order.categories);
}
