// A view is stored atomically, so a cell that exceeds the size limit fails alone and the others are still stored.

import { measureJsonLength } from "../../common/json-length.ts";
import { ExplainedError } from "../../common/notes.ts";
import { formatMegabytes } from "../../common/text.ts";
import type { CellPayload } from "../document.ts";

/** Returns a function that subtracts a payload's size from `maxViewBytes`, and throws if too little remains. */
export function createSizeBudget(maxViewBytes: number): (payload: CellPayload) => void {
  const countedParts = new Set<unknown>();
  let remainingLength = maxViewBytes;

  function reserveLength(length: number): void {
    if (length > remainingLength) {
      throw new ExplainedError(
        `Its data does not fit in the ${formatMegabytes(maxViewBytes)} that a view may hold. ` +
          "Use data:query to group the rows, filter or limit them, or select fewer columns.",
        "It has too much data to show.",
      );
    }
    remainingLength -= length;
  }

  return ({ data, hints, meta, slice, plan = [] }) => {
    for (const part of [data, hints, meta, slice, ...plan]) {
      if (!countedParts.has(part)) reserveLength(measureJsonLength(part, remainingLength));
      countedParts.add(part);
    }
  };
}
