// A dashboard is rendered in one synchronous pass, so a cell that would make that pass too long fails alone.

import { ExplainedError } from "../../common/notes.ts";
import type { KindRegistry, Payload } from "../../widgets/kind.ts";
import { estimateRenderCost, MAX_RENDER_COST } from "../../widgets/render-cost.ts";

/** Returns a function that subtracts a payload's cost from `MAX_RENDER_COST`, and throws if too little remains. */
export function createRenderBudget(kinds: KindRegistry): (payload: Payload) => void {
  let remainingCost = MAX_RENDER_COST;
  return (payload) => {
    const cost = estimateRenderCost(payload, kinds);
    if (cost > remainingCost) {
      const subject = cost > MAX_RENDER_COST ? "Its data is" : "With the cells before it, its data is";
      throw new ExplainedError(
        `${subject} too much to draw in one view. Aggregate it in a step, or show a long list in one table, which has pages.`,
        "It has too much data to show.",
      );
    }
    remainingCost -= cost;
  };
}
