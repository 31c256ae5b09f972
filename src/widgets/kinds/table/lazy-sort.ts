/** Below this, a span is sorted whole. */
const MAX_FULL_SORT_LENGTH = 64;

/** The row indexes from `start` up to `end` in some order. */
export type RowOrder = (start: number, end: number) => Uint32Array;

/**
 * Sorts only as much as the pages asked for need, and remembers that work. This is quicksort that skips the spans
 * outside the page, so the first page of n rows costs about 2n comparisons rather than n log n. Ties keep their order.
 */
export function createLazySort(rows: Uint32Array, compareRows: (a: number, b: number) => number): RowOrder {
  const order = rows.slice();
  /** Flags the indexes that hold their final row. */
  const isFinal = new Uint8Array(order.length);
  const compare = (a: number, b: number) => compareRows(a, b) || a - b;
  const getRow = (position: number) => order[position] ?? 0;

  function swap(a: number, b: number): void {
    const row = getRow(a);
    order[a] = getRow(b);
    order[b] = row;
  }

  /** The pivot is random so that no arrangement of the data is slow. The result does not depend on it. */
  function partition(low: number, high: number): void {
    swap(low + Math.floor(Math.random() * (high - low)), high - 1);
    const pivot = getRow(high - 1);
    let split = low;
    for (let position = low; position < high - 1; position++) {
      if (compare(getRow(position), pivot) < 0) swap(position, split++);
    }
    swap(split, high - 1);
    isFinal[split] = 1;
  }

  return (start, end) => {
    const page = isFinal.subarray(0, end);
    for (let next = page.indexOf(0, start); next >= 0; next = page.indexOf(0, next)) {
      const low = isFinal.lastIndexOf(1, next) + 1;
      const above = isFinal.indexOf(1, next);
      const high = above < 0 ? order.length : above;
      if (high - low <= MAX_FULL_SORT_LENGTH || (low >= start && high <= end)) {
        order.subarray(low, high).sort(compare);
        isFinal.fill(1, low, high);
      } else partition(low, high);
    }
    return order.subarray(start, end);
  };
}
