// A task is the runnable form of one entry of a view's `steps`, for module steps and built-in steps alike.

import { isRecord, type JsonObject } from "../../common/json.ts";
import { toJsonValue } from "../../common/json-value.ts";
import { formatIssue, type InputIssue, validateInput } from "../../common/validation.ts";
import { createLazyFields, getRowCount, type Keys, materializeKey } from "../../data/keys.ts";
import type { EngineCall } from "../../data/open-relation.ts";
import { type BuiltInStep, formatStepArgs, type StepCall } from "../../data/step.ts";
import { completeValue, MAX_PLAIN_ROW_COUNT } from "../../data/to-relation.ts";
import type { AnyStep, ModuleDefinition, StepError, StepResult, ViewContext } from "../modules/define.ts";
import { callModule, getSchemaValidator } from "../modules/invoke.ts";
import type { StepRef } from "../params.ts";
import { listReferencedKeys, loadReferencedRows, resolveReferences } from "../references.ts";

export interface TaskOutput {
  data: unknown;
  keys: Keys;
  app: string;
  dataType: string;
}

/** The initial keys, merged with the results of some steps. */
export interface PipelineState {
  keys: Keys;
  outputs: ReadonlyMap<string, TaskOutput>;
  errors: StepError[];
}

export interface Task {
  ref: StepRef;
  isBuiltIn: boolean;
  dataType: string;
  needsExecute: boolean;
  requires: string[];
  /** Keys whose producers it waits for, and which may be absent. */
  optionalKeys: string[];
  produces: readonly string[];
  timeoutMs: number;
  /** Returns the resolved args, or throws if they are invalid. `keys` has every key that they refer to. */
  parseArgs(keys: Keys): Promise<unknown>;
  run(state: PipelineState, call: Omit<StepCall, "keys">): Promise<TaskOutput>;
  /** Returns the reader's message for an error of `run`. */
  describeFailure(error: unknown): string;
}

/** The most rows of a declared key that a module's step or widget gets. */
const MAX_MODULE_ROW_COUNT = 1_000_000;
const MODULE_TIMEOUT_MS = 30_000;
/** Long enough for the largest file, and below the 60 s after which hosts time out. */
const BUILT_IN_TIMEOUT_MS = 55_000;

export async function createBuiltInTask(
  ref: StepRef,
  step: BuiltInStep,
  keyNames: ReadonlySet<string>,
): Promise<Task> {
  const args = normalizeFromArgument(ref.args ?? {});

  async function parseArgs(keys: Keys): Promise<unknown> {
    const { data, issues } = validateInput(step.args, resolveReferences(args, keys, { cleared: undefined }));
    if (!issues) return data;
    throw new Error(
      issues
        .slice(0, 5)
        .map((issue) => describeIssue(issue, step))
        .join(" "),
    );
  }

  return {
    ref,
    isBuiltIn: true,
    dataType: step.id,
    needsExecute: step.needsExecute,
    requires: [...new Set([...((await step.reads?.(args, keyNames)) ?? []), ...listReferencedKeys(args)])],
    optionalKeys: [],
    produces: [ref.id],
    timeoutMs: BUILT_IN_TIMEOUT_MS,
    parseArgs,
    describeFailure: step.describeFailure,
    async run({ keys }, call) {
      const parsedArgs = await parseArgs(await loadReferencedRows(call, args, keys));
      const data = (await step.run(parsedArgs, { ...call, keys })) ?? null;
      return { data, keys: new Map([[ref.id, data]]), app: getModuleName(step.id), dataType: step.id };
    },
  };
}

/** `from` takes a key's name. A reference there is converted to that name, instead of being resolved to the rows. */
function normalizeFromArgument(args: JsonObject): JsonObject {
  const { from } = args;
  return isRecord(from) && Object.keys(from).join() === "$key" ? { ...args, from: from.$key } : args;
}

export function createModuleTask(ref: StepRef, step: AnyStep, module: ModuleDefinition): Task {
  async function parseArgs(keys: Keys): Promise<unknown> {
    const args = resolveReferences(ref.args ?? {}, keys, { cleared: null });
    const refusal = step.argsSchema && (await getSchemaValidator(step.argsSchema))(args, "args");
    if (refusal) throw refusal;
    return args;
  }

  return {
    ref,
    isBuiltIn: false,
    dataType: step.dataType,
    needsExecute: step.needsExecute ?? false,
    requires: [...new Set([...step.requires, ...listReferencedKeys(ref.args)])],
    optionalKeys: step.optionalKeys?.map(({ key }) => key) ?? [],
    produces: step.produces,
    timeoutMs: step.timeoutMs ?? MODULE_TIMEOUT_MS,
    parseArgs,
    describeFailure: () => "The data could not be loaded.",
    async run(lazyState, call) {
      const { signal, account } = call;
      const declaredKeys = [...this.requires, ...this.optionalKeys];
      const state = await loadModuleRows(call, lazyState, declaredKeys, `The step "${step.id}"`);
      const context = { ...createModuleContext(state), args: await parseArgs(state.keys), signal, account };
      const result = toJsonValue(await callModule(() => step.execute(context, module.appConfig ?? {})));
      if (!isRecord(result) || !isRecord(result.keys ?? {})) {
        throw new Error(`The step "${step.id}" must return {data, keys}.`);
      }
      const keys = Object.entries(result.keys ?? {}).filter(([, value]) => value !== undefined);
      return { data: result.data ?? null, keys: new Map(keys), app: module.name, dataType: step.dataType };
    },
  };
}

export function getModuleName(id: string): string {
  return id.slice(0, id.indexOf(":"));
}

/**
 * A module's code reads keys synchronously, so their rows are loaded first: those of `declaredKeys`, and those of any
 * other key with at most `MAX_PLAIN_ROW_COUNT` rows. `subject` names the step or widget in an error.
 */
export async function loadModuleRows(
  call: EngineCall,
  { keys, outputs, errors }: PipelineState,
  declaredKeys: readonly string[],
  subject: string,
): Promise<PipelineState> {
  const declaredValues = new Set(declaredKeys.map((name) => keys.get(name)));
  const loadValue = (value: unknown) =>
    declaredValues.has(value) || getRowCount(value) <= MAX_PLAIN_ROW_COUNT
      ? completeValue(call, value, subject, MAX_MODULE_ROW_COUNT)
      : value;
  async function loadKeys(values: Keys): Promise<Keys> {
    const loadedKeys = new Map<string, unknown>();
    for (const [name, value] of values) loadedKeys.set(name, await loadValue(value));
    return loadedKeys;
  }
  const loadedOutputs = new Map<string, TaskOutput>();
  for (const [id, output] of outputs)
    loadedOutputs.set(id, {
      ...output,
      data: await loadValue(output.data),
      keys: await loadKeys(output.keys),
    });
  return { keys: await loadKeys(keys), outputs: loadedOutputs, errors };
}

/** Converts the state to the context that a module's code receives. */
export function createModuleContext({ keys, outputs, errors }: PipelineState): ViewContext<JsonObject> {
  const steps = [...outputs].map(([id, output]): [string, StepResult] => [
    id,
    {
      get data() {
        return materializeKey(id, output.data);
      },
      keys: createLazyFields(output.keys),
      _app: output.app,
      _dataType: output.dataType,
      _step: id,
    },
  ]);
  return { keys: createLazyFields(keys), steps: Object.fromEntries(steps), errors: [...errors] };
}

function describeIssue(issue: InputIssue, step: BuiltInStep): string {
  if (issue.type === "unknown" && issue.path.length === 1)
    return `${step.id} has no "${issue.path[0]}". It takes ${formatStepArgs(step)}.`;
  return formatIssue({ ...issue, path: ["args", ...issue.path] });
}
