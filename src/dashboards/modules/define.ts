// The public API for writing a module.
import type { JsonObject } from "../../common/json.ts";
import type { WidgetSize } from "../../widgets/kind.ts";
import type { TreeNode } from "../../widgets/tree.ts";

export interface StepError {
  /** The `id` that the view gave the step. */
  stepId: string;
  reason: string;
}

export interface StepResult<Data = unknown> {
  data: Data;
  keys: JsonObject;
  _app: string;
  _dataType: string;
  _step: string;
}

export interface ViewContext<Keys = JsonObject> {
  keys: Keys & JsonObject;
  /** Results by the `id` that the view gave each step. */
  steps: Record<string, StepResult>;
  errors: StepError[];
}

/**
 * The first argument of a step's `execute`. Treat it as read-only: concurrent steps share its values.
 * @typeParam Keys The keys that the step reads.
 * @typeParam Args The step's `args`.
 * @example
 * async function loadOrder({ keys, signal }: StepContext<{ "shop:id": string }>) {
 *   const response = await fetch(`https://shop.example/orders/${keys["shop:id"]}`, { signal });
 *   return { keys: { "shop:order": await response.json() } };
 * }
 */
export interface StepContext<Keys = JsonObject, Args = JsonObject> extends ViewContext<Keys> {
  /** The `args` that the view gave this step, with every `{"$key": name}` resolved. */
  args: Args;
  /** Aborts when the step times out, or the caller cancels or disconnects. */
  signal: AbortSignal;
  /** The name of the caller's account. An anonymous caller has none. */
  account: string | undefined;
}

export interface StepOutput<Produced = JsonObject> {
  /** What widgets that consume the step's `dataType` receive. */
  data?: unknown;
  keys?: Produced;
}

type KeyName<Keys> = keyof Keys & string;

/**
 * A step of a module, which reads keys and produces others.
 * @typeParam Keys The keys that it reads.
 * @typeParam Produced The keys that it returns.
 * @typeParam Args The `args` that a view gives it.
 * @typeParam Config The module's `appConfig`.
 * @example
 * const step: StepDefinition = {
 *   id: "clock:now",
 *   dataType: "clock:time",
 *   requires: [],
 *   produces: ["clock:time"],
 *   execute: () => ({ keys: { "clock:time": new Date() } }),
 * };
 */
export interface StepDefinition<
  Keys = JsonObject,
  Produced = JsonObject,
  Args = JsonObject,
  Config = JsonObject,
> {
  /** `<module>:<kebab-name>` */
  id: string;
  /** One line for the model. */
  description?: string;
  /** The tag of its `data`, which widgets list in `consumes`. */
  dataType: string;
  /** The keys without which it does not run. */
  requires: readonly KeyName<Keys>[];
  /** Keys that the step reads if they are present. It waits for the earlier steps that produce them. */
  optionalKeys?: readonly { key: KeyName<Keys>; description?: string; enum?: readonly unknown[] }[];
  /** The keys that it returns. */
  produces: readonly KeyName<Produced>[];
  /** JSON Schema of the step's `args`. Without one it takes any. */
  argsSchema?: JsonObject;
  /** Restricts the step to API keys with the scope `execute`. Set it if the step reads private data. */
  needsExecute?: boolean;
  /** In milliseconds. The default is 30,000. */
  timeoutMs?: number;
  /** Runs on every render and refresh. The message of a thrown error becomes the step's error. */
  execute(
    context: StepContext<Keys, Args>,
    appConfig: Config,
  ): StepOutput<Produced> | Promise<StepOutput<Produced>>;
}

/**
 * The argument of a widget's `render`.
 * @typeParam Keys The keys that the widget reads.
 * @typeParam Props The `props` of its cell.
 * @typeParam Data The `data` of the step that it consumes.
 * @example
 * const renderTime = ({ keys }: WidgetProps<{ "clock:time": string }>) => el("time", {}, [keys["clock:time"]]);
 */
export interface WidgetProps<Keys = JsonObject, Props = JsonObject, Data = unknown> {
  keys: Keys & JsonObject;
  /** `stepData` is `steps`, under the name that it has in a view's result. */
  context: ViewContext<Keys> & { stepData: ViewContext["steps"] };
  /** The cell's `props`. */
  widgetProps: Props;
  /** The `data` of the first step whose `dataType` the widget consumes, or `null`. */
  data: Data | null;
}

/**
 * A widget of a module, which renders on the server.
 * @typeParam Keys The keys that it reads.
 * @typeParam Props The `props` of its cell.
 * @typeParam Data The `data` of the step that it consumes.
 * @example
 * const widget: WidgetDefinition = { id: "clock:label", requires: [], size: "quarter", render: () => "UTC" };
 */
export interface WidgetDefinition<Keys = JsonObject, Props = JsonObject, Data = unknown> {
  /** `<module>:<kebab-name>` */
  id: string;
  /** One line for the model. */
  description?: string;
  /** The keys without which its cell shows an error. */
  requires: readonly KeyName<Keys>[];
  /** The `dataType`s of the steps whose data it shows. */
  consumes?: readonly string[];
  /** Its width in a cell that has no `span`. */
  size: WidgetSize;
  /** JSON Schema of the cell's `props`. */
  propsSchema?: JsonObject;
  /** Runs on the server, once for each cell and render. */
  render(props: WidgetProps<Keys, Props, Data>): TreeNode | null;
}

// Methods are bivariant, so these two accept a definition of any precise type.
export interface AnyStep extends Omit<StepDefinition, "execute"> {
  execute(context: StepContext<unknown, unknown>, appConfig: unknown): unknown;
}

export interface AnyWidget extends Omit<WidgetDefinition, "render"> {
  render(props: WidgetProps<unknown, unknown>): unknown;
}

/**
 * A named set of steps and widgets.
 * @example
 * const clock: ModuleDefinition = { name: "clock", steps: [readTime], widgets: [timeLabel] };
 */
export interface ModuleDefinition {
  /** The prefix of its steps' and widgets' ids. */
  name: string;
  /** Whether callers without a key may use it. */
  public?: boolean;
  steps?: readonly AnyStep[];
  widgets?: readonly AnyWidget[];
  /** The second argument of each step's `execute`. It never reaches a caller. */
  appConfig?: unknown;
}

/**
 * Defines a step, with type checking of its keys, `args` and configuration.
 * @param step The definition. Its `id` starts with the module's name and a colon.
 * @returns `step` itself.
 * @example
 * const readTime = defineStep<unknown, { "clock:time": string }>({
 *   id: "clock:now",
 *   dataType: "clock:time",
 *   requires: [],
 *   produces: ["clock:time"],
 *   execute: () => ({ keys: { "clock:time": new Date().toISOString() } }),
 * });
 */
export function defineStep<Keys = JsonObject, Produced = JsonObject, Args = JsonObject, Config = JsonObject>(
  step: StepDefinition<Keys, Produced, Args, Config>,
): StepDefinition<Keys, Produced, Args, Config> {
  return step;
}

/**
 * Defines a widget, with type checking of its keys, props and data.
 * @param widget The definition. Its `id` starts with the module's name and a colon.
 * @returns `widget` itself.
 * @example
 * const timeLabel = defineWidget<{ "clock:time": string }>({
 *   id: "clock:label",
 *   requires: ["clock:time"],
 *   size: "quarter",
 *   render: ({ keys }) => el("time", {}, [keys["clock:time"]]),
 * });
 */
export function defineWidget<Keys = JsonObject, Props = JsonObject, Data = unknown>(
  widget: WidgetDefinition<Keys, Props, Data>,
): WidgetDefinition<Keys, Props, Data> {
  return widget;
}

/**
 * Defines a module, for `--module` or the `modules` option. It is validated when the server starts.
 * @param module The definition.
 * @returns `module` itself.
 * @example
 * export default defineModule({ name: "clock", steps: [readTime], widgets: [timeLabel] });
 */
export function defineModule(module: ModuleDefinition): ModuleDefinition {
  return module;
}
