// Runs a plan. A task sees only its predecessors' results, and results merge in list order, so the run is deterministic.

import { waitUnlessAborted } from "../../common/concurrency.ts";
import { getErrorMessage, Refusal } from "../../common/errors.ts";
import { ExplainedError, type Note } from "../../common/notes.ts";
import { truncateText } from "../../common/text.ts";
import type { Progress } from "../../data/engine/protocol.ts";
import type { Keys } from "../../data/keys.ts";
import type { StepCall } from "../../data/step.ts";
import type { StepError } from "../modules/define.ts";
import type { PlannedTask } from "./plan.ts";
import type { PipelineState, TaskOutput } from "./task.ts";

/** The limits on plain rows. A relation's rows stay in the engine, and are not counted. */
const MAX_ROWS = 1_000_000;
const MAX_ROWS_PER_CALL = 2_000_000;
/** An SQL error lists the columns of its tables. */
const MAX_BUILT_IN_REASON_LENGTH = 4_000;
const MAX_REASON_LENGTH = 1_000;
const QUERY_TIMEOUT_MARGIN_MS = 5000;

interface Failure {
  /** For the model. */
  reason: string;
  readerReason: string;
  /** The required keys that were absent, so that the step never started. */
  missing: string[];
}

export type Outcome = { task: PlannedTask } & ({ output: TaskOutput; notes: Note[] } | Failure);

export interface RunOptions extends Pick<StepCall, "account" | "signal" | "engine" | "timeZone"> {
  progress(completedCount: number, totalCount: number, message: string): void;
}

export interface Run extends PipelineState {
  outcomes: Outcome[];
}

export async function runPlan(
  tasks: readonly PlannedTask[],
  initialKeys: Keys,
  options: RunOptions,
): Promise<Run> {
  const rowLimitController = new AbortController();
  const signal = AbortSignal.any([options.signal, rowLimitController.signal]);
  const countRows = createRowCounter(rowLimitController);
  const pending: Promise<Outcome>[] = [];
  const { account, engine, timeZone } = options;
  let completedCount = 0;
  let reportedCount = 0;

  /** MCP requires that each notification's progress exceeds the one before. */
  function reportProgress(count: number, message: string): void {
    if (count <= reportedCount || signal.aborted) return;
    reportedCount = count;
    options.progress(count, tasks.length, message);
  }

  /** Moves part of the way to the next completed step, as a step may have several stages that each start at 0. */
  function onProgress({ fraction, message }: Progress): void {
    const minCount = reportedCount + (completedCount + 1 - reportedCount) / 100;
    reportProgress(Math.max(minCount, completedCount + Math.min(fraction, 0.99)), message);
  }

  async function runAfterPredecessors(task: PlannedTask): Promise<Outcome> {
    const predecessors = await Promise.all(pending.filter((_, index) => task.after.includes(index)));
    const call = { account, engine, timeZone, signal, onProgress };
    const outcome = await runTask(task, mergeOutcomes(initialKeys, predecessors), call);
    if ("output" in outcome) countRows(outcome.output);
    reportProgress(++completedCount, `Step ${task.ref.id} ${describeOutcome(outcome)}`);
    return outcome;
  }

  for (const task of tasks) pending.push(runAfterPredecessors(task));
  const outcomes = await Promise.all(pending);
  signal.throwIfAborted();
  return { ...mergeOutcomes(initialKeys, outcomes), outcomes };
}

function describeOutcome(outcome: Outcome): string {
  if ("output" in outcome) return "is done";
  return outcome.task.ref.optional ? "was skipped" : "failed";
}

function mergeOutcomes(initialKeys: Keys, outcomes: readonly Outcome[]): PipelineState {
  const keys = new Map(initialKeys);
  const outputs = new Map<string, TaskOutput>();
  const errors: StepError[] = [];
  for (const outcome of outcomes) {
    const { ref, isBuiltIn } = outcome.task;
    if ("output" in outcome) {
      outputs.set(ref.id, outcome.output);
      for (const [name, value] of outcome.output.keys) keys.set(name, value);
    } else if (!ref.optional) {
      errors.push({ stepId: ref.id, reason: outcome.reason });
      // If a failed query reuses its source's id, the unfiltered rows must not be taken for its result.
      if (isBuiltIn) keys.delete(ref.id);
    }
  }
  return { keys, outputs, errors };
}

async function runTask(
  task: PlannedTask,
  state: PipelineState,
  call: Omit<StepCall, "keys" | "note">,
): Promise<Outcome> {
  const missing = task.requires.filter((key) => !state.keys.has(key));
  if (missing.length > 0) {
    const reason = `Missing required keys: ${missing.join(", ")}`;
    return { task, missing, reason, readerReason: "Data that it needs is missing." };
  }
  const notes: Note[] = [];
  const note = (stepNote: Note) => notes.push(stepNote);
  try {
    const output = await runWithTimeout(getTimeoutMs(task, call), call.signal, (signal) =>
      task.run(state, { ...call, signal, note }),
    );
    for (const [name, value] of output.keys) assertRowLimit(name, value);
    return { task, notes, output };
  } catch (error) {
    const [reason = "", readerReason = ""] = [
      getErrorMessage(error),
      error instanceof ExplainedError ? error.readerText : task.describeFailure(error),
    ].map((text) => truncateText(text, task.isBuiltIn ? MAX_BUILT_IN_REASON_LENGTH : MAX_REASON_LENGTH));
    return { task, missing, reason, readerReason };
  }
}

/** A built-in step outlasts the query timeout, so that raising that setting takes effect. */
function getTimeoutMs({ isBuiltIn, timeoutMs }: PlannedTask, { engine }: Pick<StepCall, "engine">): number {
  return isBuiltIn ? Math.max(timeoutMs, engine.limits.queryTimeoutMs + QUERY_TIMEOUT_MARGIN_MS) : timeoutMs;
}

/** Rejects after `timeoutMs` even if `run` ignores its signal. */
async function runWithTimeout<Result>(
  timeoutMs: number,
  parentSignal: AbortSignal,
  run: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  parentSignal.throwIfAborted();
  const timeoutController = new AbortController();
  const signal = AbortSignal.any([parentSignal, timeoutController.signal]);
  using _timer = setTimeout(() => {
    const message = `Timed out after ${timeoutMs / 1000} s.`;
    timeoutController.abort(new ExplainedError(message, "The data took too long to load."));
  }, timeoutMs);
  return await waitUnlessAborted(run(signal), signal);
}

const formatCount = (rows: number) => rows.toLocaleString("en-US");

const countPlainRows = (value: unknown) => (Array.isArray(value) ? value.length : 0);

function assertRowLimit(name: string, value: unknown): void {
  const rows = countPlainRows(value);
  if (rows <= MAX_ROWS) return;
  throw new ExplainedError(
    `A key holds at most ${formatCount(MAX_ROWS)} rows, and "${name}" has ${formatCount(rows)}.`,
    "There are too many rows to load.",
  );
}

/** Aborts the entire run, because which step exceeds the limit depends on timing. */
function createRowCounter(rowLimitController: AbortController): (output: TaskOutput) => void {
  const countedValues = new Set<unknown>();
  let totalCount = 0;
  return ({ data, keys }) => {
    for (const value of [data, ...keys.values()]) {
      if (!countedValues.has(value)) totalCount += countPlainRows(value);
      countedValues.add(value);
    }
    if (totalCount <= MAX_ROWS_PER_CALL) return;
    const message = `The steps of one call may yield ${formatCount(MAX_ROWS_PER_CALL)} rows in all, and these yield more. Filter and group in one data:query, so that fewer rows pass between steps.`;
    rowLimitController.abort(new Refusal("LIMIT_EXCEEDED", { path: "steps", message }));
  };
}
