// Validates the steps and computes their dependencies, before any step runs.

import { formatKeyCommand } from "../../auth/permissions.ts";
import { getErrorMessage } from "../../common/errors.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import type { Keys } from "../../data/keys.ts";
import type { StepRef } from "../params.ts";
import { listReferencedKeys, suggestKeyPath } from "../references.ts";
import type { StepRegistry } from "../step-registry.ts";
import { createBuiltInTask, createModuleTask, type Task } from "./task.ts";

export const MAX_STEPS = 50;

export interface PlannedTask extends Task {
  /** The indexes of its direct and transitive predecessors in the plan, ascending. */
  after: number[];
}

/** Clients of `render-view` rely on the exact text of `message`, so `advice` is a separate field. */
export interface PlanIssue {
  message: string;
  advice?: string;
  /** The index of its step. */
  stepIndex?: number;
}

export interface Plan {
  tasks: PlannedTask[];
  issues: PlanIssue[];
  /** The initial keys, and those that the steps declare in `produces`. */
  keyNames: Set<string>;
}

export async function planSteps(
  refs: readonly StepRef[],
  initialKeys: Keys,
  registry: StepRegistry,
): Promise<Plan> {
  const plan: Plan = { tasks: [], issues: [], keyNames: new Set(initialKeys.keys()) };
  for (const [stepIndex, ref] of refs.entries()) {
    try {
      await addStep(ref, plan, initialKeys, registry);
    } catch (error) {
      const advice = registry.builtInSteps.get(ref.step)?.description;
      plan.issues.push({ message: `Step "${ref.id}" has wrong args: ${getErrorMessage(error)}`, advice });
      plan.keyNames.add(ref.id);
    }
    for (const issue of plan.issues) issue.stepIndex ??= stepIndex;
  }
  return plan;
}

async function addStep(ref: StepRef, plan: Plan, initialKeys: Keys, registry: StepRegistry): Promise<void> {
  const task = await createTask(ref, plan, registry);
  if (!task) {
    if (!ref.optional) plan.issues.push(createUnregisteredIssue(ref, registry));
    // A misspelt built-in step yields one issue, and none for the steps that read its key.
    if (ref.args) plan.keyNames.add(ref.id);
    return;
  }
  const isForbidden = task.needsExecute && !registry.canExecute;
  if (!ref.optional) {
    if (isForbidden) plan.issues.push(createScopeIssue(ref, registry));
    const missing = task.requires.filter((key) => !plan.keyNames.has(key));
    plan.issues.push(...missing.map((key) => createMissingKeyIssue(ref, key, plan, registry)));
  }
  for (const key of task.produces) plan.keyNames.add(key);
  if (isForbidden) return;

  const areArgsStatic = listReferencedKeys(ref.args).every(
    (key) => initialKeys.has(key) && !findProducers(key, plan).length,
  );
  plan.tasks.push({ ...task, after: findPredecessors(task, plan) });
  if (areArgsStatic) await task.parseArgs(initialKeys);
}

async function createTask(
  ref: StepRef,
  { keyNames }: Plan,
  { builtInSteps, steps }: StepRegistry,
): Promise<Task | undefined> {
  const builtInStep = builtInSteps.get(ref.step);
  if (builtInStep) return createBuiltInTask(ref, builtInStep, keyNames);
  const moduleStep = steps.get(ref.step);
  return moduleStep && createModuleTask(ref, moduleStep.step, moduleStep.module);
}

function findProducers(key: string, { tasks }: Plan): number[] {
  return tasks.flatMap((task, index) => (task.produces.includes(key) ? [index] : []));
}

/** Every earlier producer of a key counts, and not just the last, because the last may fail. */
function findPredecessors({ requires, optionalKeys }: Task, plan: Plan): number[] {
  const directIndexes = [...requires, ...optionalKeys].flatMap((key) => findProducers(key, plan));
  const allIndexes = new Set(directIndexes.flatMap((index) => [index, ...(plan.tasks[index]?.after ?? [])]));
  return [...allIndexes].sort((a, b) => a - b);
}

function createUnregisteredIssue({ step }: StepRef, { builtInSteps, steps }: StepRegistry): PlanIssue {
  const stepIds = [...builtInSteps.keys(), ...steps.keys()];
  const advice = formatSuggestion(step, stepIds) || ` The steps are: ${stepIds.slice(0, 40).join(", ")}.`;
  return { message: `Step "${step}" not registered`, advice: `There is no step "${step}".${advice}` };
}

function createScopeIssue({ id, step }: StepRef, { caller }: StepRegistry): PlanIssue {
  return {
    message: `Step "${id}" needs a key with the "execute" scope, because ${step} reaches outside this server`,
    advice: `The operator makes such a key with: ${formatKeyCommand("execute", caller)}`,
  };
}

function createMissingKeyIssue(
  { id }: StepRef,
  key: string,
  { keyNames }: Plan,
  { steps }: StepRegistry,
): PlanIssue {
  const producer = [...steps.values()].find(({ step }) => step.produces.includes(key))?.step.id;
  const remedy = producer ? `list the step ${producer} first` : `list a step whose id is "${key}" first`;
  return {
    message: `Step "${id}" requires key "${key}" but no earlier step produces it`,
    advice: `Give "${key}" in keys, or ${remedy}.${suggestKeyPath(key, keyNames) || formatSuggestion(key, keyNames)}`,
  };
}
