// Finds the widgets and saved dashboards that work with the stored entries and would fail with the drafted ones.

import { isDeepStrictEqual } from "node:util";
import { buildCatalog, type StoredEntry } from "../../catalog/build-catalog.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { formatEntryLabel } from "../../catalog/entry.ts";
import {
  findArgumentErrors,
  findBindingErrors,
  findUnsentControls,
  getDeclaredArguments,
} from "../../catalog/inspect-action.ts";
import { findNewConstraints } from "../../catalog/schema-changes.ts";
import { getAtPath, getOwn, isRecord, type JsonObject } from "../../common/json.ts";
import { containsKeyReference, type Dependency, isKeyReference } from "../../dashboards/dependencies.ts";
import { type ActionDefinition, isConstant } from "../../widgets/template/action-schema.ts";
import type { DashboardUsage, Dependent } from "./dashboard-usage.ts";

export interface BreakingChange {
  dependent: Dependent;
  /** The location in `dependent`. */
  path: string;
  message: string;
}

type Failure = Omit<BreakingChange, "dependent">;

interface CatalogChange {
  before: Catalog;
  after: Catalog;
}

/** The failures that `findFailures` reports for `after` only. An edit can move a failure, so paths are not compared. */
function findNewFailures(
  { before, after }: CatalogChange,
  findFailures: (catalog: Catalog) => Failure[],
): Failure[] {
  const failures = findFailures(after);
  const existing = new Set(failures.length > 0 ? findFailures(before).map(({ message }) => message) : []);
  return failures.filter(({ message }) => !existing.has(message));
}

/** With `data`, validates it. Without, compares the widget's schemas, because any valid data may arrive. */
function findDataFailures(change: CatalogChange, kind: string, path: string, data?: unknown): Failure[] {
  const [before, after] = [change.before, change.after].map(({ kinds }) => kinds.get(kind));
  if (!before || !after || before === after) return [];
  if (data !== undefined) {
    const error = after.validate?.(data, change.after.kinds);
    if (!error || before.validate?.(data, change.before.kinds)) return [];
    return [{ path, message: `The widget "${kind}" would reject this data: ${error.message}` }];
  }
  const constraints = findNewConstraints(before.descriptor.dataSchema, after.descriptor.dataSchema, "data");
  if (constraints.length === 0) return [];
  return [
    { path, message: `The widget "${kind}" may reject data that it accepts now: ${constraints.join("; ")}.` },
  ];
}

/** Compares what a call relies on and that is known only when it runs: the types of `variableNames`, and `outputPaths`. */
function findContractFailures(
  [before, after]: (ActionDefinition | undefined)[],
  { path, variableNames, outputPaths }: { path: string; variableNames: string[]; outputPaths: string[] },
): Failure[] {
  if (!before || !after) return [];
  if (before.kind !== after.kind)
    return [{ path, message: `The action's kind changes from "${before.kind}" to "${after.kind}".` }];
  if (before.kind !== "http" || after.kind !== "http") return [];
  const constraints = variableNames
    .filter((name) => Object.hasOwn(getDeclaredArguments(before), name))
    .flatMap((name) =>
      findNewConstraints(
        getOwn(getDeclaredArguments(before), name),
        getOwn(getDeclaredArguments(after), name),
        `args.${name}`,
      ),
    )
    .map((constraint) => `The action may reject an argument that it accepts now: ${constraint}.`);
  const removedOutputs = outputPaths
    .filter((outputPath) => {
      const schemaPath = outputPath
        .split(".")
        .flatMap((key) => (/^\d+$/.test(key) ? ["items"] : ["properties", key]));
      return (
        getAtPath(before.output, schemaPath) &&
        after.output?.properties &&
        !getAtPath(after.output, schemaPath)
      );
    })
    .map((outputPath) => `It reads "${outputPath}", which the action's output schema no longer has.`);
  return [...constraints, ...removedOutputs].map((message) => ({ path, message }));
}

function findBindingFailures(change: CatalogChange, kind: string): Failure[] {
  return findNewFailures(change, (catalog) => {
    const bindings = catalog.listBindings(kind);
    return [...bindings.flatMap(findBindingErrors), ...findUnsentControls(bindings)].map(
      ({ path, message }) => ({ path, message }),
    );
  });
}

const getDefinitions = ({ before, after }: CatalogChange, name: string) =>
  [before, after].map(({ actions }) => actions.get(name)?.definition);

function findBindingContractFailures(change: CatalogChange, kind: string): Failure[] {
  return change.after.listBindings(kind).flatMap(({ path, source, controls = [] }) => {
    // A binding that is edited in the same save was written for the new action.
    const isUnchanged = change.before
      .listBindings(kind)
      .some((stored) => isDeepStrictEqual(stored.source, source));
    if (source.ref === undefined || !isUnchanged) return [];
    const boundNames = Object.entries(source.input ?? {}).flatMap(([name, from]) =>
      isConstant(from) ? [] : [name],
    );
    return findContractFailures(getDefinitions(change, source.ref), {
      path,
      variableNames: [...boundNames, ...controls],
      outputPaths: Object.values(source.output?.map ?? {}),
    });
  });
}

function findStepFailures(change: CatalogChange, { name, path, input: stepArgs }: Dependency): Failure[] {
  const input = getAtPath(stepArgs, ["input"]) ?? {};
  const definitions = getDefinitions(change, name);
  const [before] = definitions;
  if (before?.kind !== "http" || before.method !== "GET" || !isRecord(input)) return [];
  // If a key supplies the whole input, it may hold any argument that the action declares now.
  const isInputVariable = isKeyReference(input);
  const names = Object.keys(isInputVariable ? getDeclaredArguments(before) : input);
  const variableNames = names.filter(
    (each) => isInputVariable || containsKeyReference(getOwn(input as JsonObject, each)),
  );
  const constants = Object.fromEntries(
    Object.entries(isInputVariable ? {} : input).filter(([each]) => !variableNames.includes(each)),
  );

  const callFailures = findNewFailures(change, ({ actions }) => {
    const definition = actions.get(name)?.definition;
    if (definition?.kind !== "http") return [];
    if (definition.method !== "GET")
      return [{ path, message: `A step can run only a GET, not a ${definition.method}.` }];
    const undeclared = names.filter((each) => !Object.hasOwn(getDeclaredArguments(definition), each));
    return [
      ...undeclared.map((each) => `It passes "${each}", which is not in the action's input schema.`),
      ...findArgumentErrors(definition, names, constants),
    ].map((message) => ({ path, message }));
  });
  const outputPath = getAtPath(stepArgs, ["path"]);
  const outputPaths = typeof outputPath === "string" ? [outputPath] : [];
  return [...callFailures, ...findContractFailures(definitions, { path, variableNames, outputPaths })];
}

/** `changedRows` are the entries whose content differs from that in `currentRows`. */
export function findBreakingChanges(
  currentRows: StoredEntry[],
  changedRows: StoredEntry[],
  usage: DashboardUsage[],
): BreakingChange[] {
  const before = buildCatalog(currentRows);
  const after = buildCatalog([...currentRows, ...changedRows]);
  const change = { before, after };
  const changedLabels = new Set(changedRows.map(formatEntryLabel));
  // An edited widget is compared with itself under the stored schemas and actions, so its own errors are not counted.
  const editedWidgets = changedRows.filter(({ type }) => type === "widget");
  const dependencyChange = { before: buildCatalog([...currentRows, ...editedWidgets]), after };

  const breakingChanges: BreakingChange[] = [];
  const bindingFailures = new Map<string, Failure[]>();
  for (const { name } of currentRows.filter(
    ({ type, name }) => type === "widget" && before.kinds.has(name),
  )) {
    const isEdited = changedLabels.has(formatEntryLabel({ type: "widget", name }));
    const example = after.kinds.get(name)?.descriptor.dataExample;
    const contractFailures = findBindingContractFailures(change, name);
    const failures = [
      ...(isEdited ? [] : findDataFailures(change, name, "descriptor.dataSchemaRef")),
      ...(isEdited && example !== undefined
        ? findDataFailures(dependencyChange, name, "descriptor.dataExample", example)
        : []),
      ...findBindingFailures(dependencyChange, name),
      ...contractFailures,
    ];
    breakingChanges.push(
      ...failures.map((failure) => ({ dependent: { type: "widget", name } as const, ...failure })),
    );
    bindingFailures.set(name, [...findBindingFailures(change, name), ...contractFailures]);
  }

  function findDependencyFailures(dependency: Dependency): Failure[] {
    const { type, name, path, input } = dependency;
    if (type === "action")
      return changedLabels.has(formatEntryLabel(dependency)) ? findStepFailures(change, dependency) : [];
    if (type !== "widget") return [];
    const [bindingFailure] = bindingFailures.get(name) ?? [];
    const message = `An action of the widget "${name}" would fail. ${bindingFailure?.message}`;
    return [...findDataFailures(change, name, path, input), ...(bindingFailure ? [{ path, message }] : [])];
  }

  for (const { dashboard, dependencies } of usage) {
    const failures = dependencies.flatMap(findDependencyFailures);
    breakingChanges.push(...failures.map((failure) => ({ dependent: dashboard, ...failure })));
  }
  return breakingChanges;
}
