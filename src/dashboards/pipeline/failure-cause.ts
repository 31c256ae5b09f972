// Traces a key that a cell lacks to the first upstream step that failed.
import { ExplainedError } from "../../common/notes.ts";
import type { Outcome, Run } from "./run.ts";

/** A required step failed. The model reads that in `errors`, so the cells that need the step add no note. */
export class UpstreamStepError extends ExplainedError {}

/** An optional step failed. It is not in `errors`, so each cell that needs it adds a note. */
export class SkippedStepError extends ExplainedError {}

export function explainMissingKey(key: string, { outcomes }: Run): Error {
  const index = outcomes.findLastIndex(({ task }) => task.produces.includes(key));
  const message = `No step gave the key "${key}".`;
  // Validation leaves only a module widget's `requires` without a producer, and that name discloses no data.
  if (index < 0) return new ExplainedError(message, `Its data, "${key}", was not provided.`);
  return findFirstFailure(outcomes, index) ?? new ExplainedError(message, "Data that it needs is missing.");
}

/**
 * Returns the failure of a required step with one of `dataTypes`, if any. A widget renders without an optional step's
 * data.
 */
export function explainMissingData(dataTypes: readonly string[], { outcomes }: Run): Error | undefined {
  const index = outcomes.findLastIndex(({ task }) => dataTypes.includes(task.dataType) && !task.ref.optional);
  return findFirstFailure(outcomes, index);
}

function findFirstFailure(outcomes: readonly Outcome[], index: number): Error | undefined {
  const outcome = outcomes[index];
  if (!outcome || "output" in outcome) return undefined;
  const { task, missing, reason, readerReason } = outcome;
  const failedToProduceKey = (earlier: Outcome) =>
    "reason" in earlier && missing.some((key) => earlier.task.produces.includes(key));
  const causeIndex = outcomes.slice(0, index).findLastIndex(failedToProduceKey);
  if (causeIndex >= 0) return findFirstFailure(outcomes, causeIndex);
  const { id, optional } = task.ref;
  return optional
    ? new SkippedStepError(`Step "${id}" was skipped: ${reason}`, readerReason)
    : new UpstreamStepError(`Step "${id}" failed: ${reason}`, readerReason);
}
