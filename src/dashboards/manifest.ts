// The manifest: every step, widget and data source that one caller can use in a dashboard.
import type { Caller } from "../auth/permissions.ts";
import { truncateText } from "../common/text.ts";
import { type BuiltInStep, formatStepArgs } from "../data/step.ts";
import type { Kind } from "../widgets/kind.ts";
import { KIND_PROPS_SCHEMA } from "./cells/props.ts";
import type { AnyStep } from "./modules/define.ts";
import { getModuleName } from "./pipeline/task.ts";
import { listDataSources } from "./sources.ts";
import { createStepRegistry, type DashboardServices } from "./step-registry.ts";

export async function buildManifest(services: DashboardServices, caller: Caller, signal: AbortSignal) {
  const registry = await createStepRegistry(services, caller);
  const steps = [...registry.steps.values()].map(({ step }) => step);
  const describeAvailability = (needsExecute = false) =>
    needsExecute && !registry.canExecute ? { unavailable: 'It needs a key with the "execute" scope.' } : {};
  return {
    activeApps: registry.modules.map(({ name }) => name),
    ...(await listDataSources(services, caller, registry, signal)),
    steps: [
      ...steps.map((step) => ({ ...describeModuleStep(step), ...describeAvailability(step.needsExecute) })),
      ...[...registry.builtInSteps.values()].map((step) => ({
        ...describeBuiltInStep(step),
        ...describeAvailability(step.needsExecute),
      })),
    ],
    widgets: [
      ...[...registry.widgets.values()].map(({ id, description, requires, consumes, size, propsSchema }) => ({
        id,
        app: getModuleName(id),
        description,
        requires,
        consumes,
        size,
        propsSchema,
      })),
      ...[...registry.catalog.kinds.values()].map(describeKind),
    ],
    catalogPropsSchema: KIND_PROPS_SCHEMA,
    pipelines: [],
    keyContracts: listKeyContracts(steps),
  };
}

function describeModuleStep({
  id,
  description,
  dataType,
  requires,
  optionalKeys,
  produces,
  argsSchema,
}: AnyStep) {
  return { id, app: getModuleName(id), description, dataType, requires, optionalKeys, produces, argsSchema };
}

function describeBuiltInStep(step: BuiltInStep) {
  const { id, description } = step;
  return {
    id,
    app: getModuleName(id),
    description: `${description} Its result is the key that its id names.`,
    args: formatStepArgs(step),
    dataType: id,
    requires: [],
    produces: [],
  };
}

/** `list_widgets` has each kind's full description, data shape and hints. */
function describeKind({ descriptor: { kind, description }, size }: Kind) {
  return { id: kind, app: "catalog", description: truncateText(description, 120), requires: [], size };
}

function listKeyContracts(steps: AnyStep[]) {
  const getOptionalKeys = ({ optionalKeys = [] }: AnyStep) => optionalKeys.map(({ key }) => key);
  const keys = new Set(
    steps.flatMap((step) => [...step.requires, ...getOptionalKeys(step), ...step.produces]),
  );
  return [...keys].map((key) => {
    const findStepIds = (getKeys: (step: AnyStep) => readonly string[]) =>
      steps.filter((step) => getKeys(step).includes(key)).map(({ id }) => id);
    return {
      key,
      producedBy: findStepIds(({ produces }) => produces),
      consumedBy: findStepIds(({ requires }) => requires),
      optionallyConsumedBy: findStepIds(getOptionalKeys),
    };
  });
}
