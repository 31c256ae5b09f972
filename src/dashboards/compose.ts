// Builds a dashboard's document from its parameters: validates them, runs the steps and fills the cells.

import type { Caller } from "../auth/permissions.ts";
import { type Problem, Refusal } from "../common/errors.ts";
import { type Note, sortNotes } from "../common/notes.ts";
import { fillCells } from "./cells/fill.ts";
import { createUnusedFilterNotes, getInitialKeys } from "./cells/filters.ts";
import { validateCells } from "./cells/validate.ts";
import { loadProfiles } from "./describe-value.ts";
import type { DashboardDocument } from "./document.ts";
import { createEngineSession } from "./engine-session.ts";
import { getLayoutCells, parseLayout } from "./layout.ts";
import { DEFAULT_TIME_ZONE, type ViewParams } from "./params.ts";
import { collectStepNotes } from "./pipeline/lineage.ts";
import { MAX_STEPS, type PlanIssue, planSteps } from "./pipeline/plan.ts";
import { type Run, type RunOptions, runPlan } from "./pipeline/run.ts";
import { createStepRegistry, type DashboardServices, type StepRegistry } from "./step-registry.ts";

export interface ComposedDashboard {
  document: DashboardDocument;
  run: Run;
  registry: StepRegistry;
  /** Notes for the model in addition to the steps' errors, warnings first. */
  notes: Note[];
  /** A description of each cell's content, in layout order. */
  cellDescriptions: string[];
}

export interface ComposeOptions extends Pick<RunOptions, "signal" | "progress"> {
  /** The same dashboard before a filter change or refresh. */
  previous?: DashboardDocument;
  /** Whether the result is a page without controls, whose tables cannot request further rows. */
  isStatic?: boolean;
}

const MAX_VIOLATIONS = 20;

/** The error for invalid steps. Clients of `render-view` rely on the exact text of its message. */
export class PipelineRefusal extends Refusal {
  /** How to correct the steps, followed by the layout's problems. */
  readonly advice: string[];

  constructor(issues: PlanIssue[], layoutProblems: Problem[]) {
    const advice = [
      ...new Set(issues.flatMap((issue) => issue.advice ?? [])),
      ...layoutProblems.map(({ path, message }) => `${path}: ${message}`),
    ].slice(0, MAX_VIOLATIONS);
    const message = `Pipeline validation failed: ${issues.map((issue) => issue.message).join("; ")}`;
    super("INVALID_PIPELINE", { path: "steps", message, details: { advice } });
    this.advice = advice;
  }
}

/** Throws the first of `problems`, with all of them as `violations` so that one retry can fix them all. */
export function assertNoProblems(problems: Problem[]): void {
  const [first] = problems;
  if (!first) return;
  const details = problems.length > 1 ? { violations: problems.slice(0, MAX_VIOLATIONS) } : {};
  throw new Refusal(first.code, { path: first.path, message: first.message, details });
}

/** Finds every problem that is detectable without running a step. */
export async function validateDashboard(
  { keys = {}, steps = [], layout }: ViewParams,
  registry: StepRegistry,
) {
  if (steps.length > MAX_STEPS) {
    const message = `A view has at most ${MAX_STEPS} steps, and this one has ${steps.length}.`;
    throw new Refusal("LIMIT_EXCEEDED", { path: "steps", message });
  }
  const { pages, problems } = parseLayout(layout);
  const cells = getLayoutCells(pages);
  const initialKeys = getInitialKeys(keys, cells);
  const plan = await planSteps(steps, initialKeys, registry);
  return {
    pages,
    start: initialKeys,
    plan,
    problems: [...problems, ...(await validateCells(cells, plan, registry))],
  };
}

export async function composeDashboard(
  services: DashboardServices,
  caller: Caller,
  params: ViewParams,
  { signal, progress, previous, isStatic }: ComposeOptions,
): Promise<ComposedDashboard> {
  const registry = await createStepRegistry(services, caller);
  const { pages, start: initialKeys, plan, problems } = await validateDashboard(params, registry);
  if (plan.issues.length > 0) throw new PipelineRefusal(plan.issues, problems);
  assertNoProblems(problems);

  // The age of the data is measured from the start of the run.
  const renderedAt = Date.now();
  const call = { account: caller.account?.name, signal, engine: createEngineSession(services, caller) };
  const { timeZone = DEFAULT_TIME_ZONE } = params;
  const run = await runPlan(plan.tasks, initialKeys, { ...call, timeZone, progress });
  await loadProfiles(call, run.keys.values());
  const { maxViewBytes } = services.settings;
  const stepNotes = collectStepNotes(run);
  const { notes, cellDescriptions, ...cells } = await fillCells(pages, {
    run,
    registry,
    call,
    isStatic,
    maxViewBytes,
    stepNotes,
    previous,
  });
  return {
    document: { params, errors: run.errors, notices: describeFailuresToReader(run), renderedAt, ...cells },
    run,
    registry,
    notes: sortNotes([
      ...notes,
      ...createUnusedFilterNotes(getLayoutCells(pages), plan.tasks, registry.widgets),
      ...stepNotes,
    ]),
    cellDescriptions,
  };
}

/** Returns one sentence for each distinct cause. A step that failed only for lack of another's key adds none. */
function describeFailuresToReader({ outcomes }: Run): string[] {
  const failures = outcomes.filter((outcome) => "reason" in outcome).filter(({ task }) => !task.ref.optional);
  const causes = failures.filter(({ missing }) => missing.length === 0);
  return [...new Set((causes.length > 0 ? causes : failures).map(({ readerReason }) => readerReason))];
}
