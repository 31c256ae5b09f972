// Use cases for saved dashboards. Each needs the scope `execute`, and each dashboard keeps its previous version.
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { requireScope } from "../auth/permissions.ts";
import { Refusal } from "../common/errors.ts";
import { assertNoProblems, validateDashboard } from "../dashboards/compose.ts";
import { type Dependency, findDependencies, formatServerName } from "../dashboards/dependencies.ts";
import { mergeDefined } from "../dashboards/params.ts";
import {
  createDashboardNotFoundError,
  type DashboardBody,
  getDashboardRow,
  getPreviousBody,
  isEquivalentBody,
  parseDashboardBody,
  type SavedDashboard,
  serializeDashboardBody,
  toSavedDashboard,
} from "../dashboards/saved.ts";
import { createStepRegistry, type StepRegistry } from "../dashboards/step-registry.ts";
import type { DashboardRow } from "../store/dashboards.ts";
import type { Store } from "../store/store.ts";
import { builtInKinds } from "../widgets/kinds/index.ts";
import type { AppContext, StoreContext } from "./context.ts";
import { dashboardFields } from "./dashboards.ts";
import { createJsonValueSchema, parseInput } from "./input.ts";

const MAX_DASHBOARD_COUNT = 500;
const MAX_BODY_LENGTH = 100_000;
const LABEL_PATTERN = /^[^\p{Cc}\p{Cs}]{1,200}$/u;
/** A widget may be created after the save, and a key may be given when the dashboard is opened. */
const DEFERRED_PROBLEM_CODES = ["UNKNOWN_WIDGET", "UNKNOWN_KEY"];

export const dashboardIdSchema = z.strictObject({ id: z.string() });

/** Returns the account's dashboards, most recently updated first. */
export async function listDashboards({ services, caller }: StoreContext): Promise<SavedDashboard[]> {
  const rows = await services.store.dashboards.list(requireScope(caller, "execute").id);
  return rows.map((row) => toSavedDashboard(row));
}

export const loadDashboardSchema = dashboardIdSchema.extend({ previous: z.boolean().optional() });

export async function loadDashboard(
  { services, caller }: StoreContext,
  input: z.input<typeof loadDashboardSchema>,
): Promise<SavedDashboard> {
  const account = requireScope(caller, "execute");
  const { id, previous } = parseInput(loadDashboardSchema, input);
  const row = getDashboardRow(await services.store.dashboards.list(account.id), id);
  return toSavedDashboard(row, previous ? getPreviousBody(row) : row.body);
}

/**
 * Must be called after `row` is committed. From then on its dependencies cannot be deleted, so a delete that raced
 * with the save is either refused or reported here.
 */
async function findMissingDependencies(
  store: Store,
  accountId: string,
  registry: StepRegistry,
  row: DashboardRow,
) {
  const entries = await store.entries.list(accountId);
  const serverNames = (await store.servers.listSummaries(accountId)).map(formatServerName);
  function isAvailable({ type, name }: Dependency): boolean {
    if (type === "server") return serverNames.includes(name);
    if (type === "widget" && (builtInKinds.has(name) || registry.widgets.has(name))) return true;
    // The catalog skips a stored widget that is invalid.
    if (type === "widget" && !registry.catalog.kinds.has(name)) return false;
    return entries.some((entry) => entry.type === type && entry.name === name);
  }
  return findDependencies(parseDashboardBody(row.body)).filter(
    (dependency) => !dependency.isInferred && !isAvailable(dependency),
  );
}

function formatMissingWarnings(dependencies: Dependency[]): string[] {
  return [...new Set(dependencies.map(({ type, name }) => `There is no ${type} "${name}".`))];
}

function assertValidLabel(label: string, path: string): void {
  if (LABEL_PATTERN.test(label) && label.trim() !== "") return;
  const message = `A dashboard's ${path} is one line of 1 to 200 characters.`;
  throw new Refusal("INVALID_IDENTIFIER", { path, message });
}

export const saveDashboardSchema = z.strictObject({
  name: z.string(),
  id: z.string().optional(),
  description: z.string().optional(),
  viewId: z.string().optional(),
  ...dashboardFields,
  // The JSON Schema omits the shape of a step, which the model already has from render-view.
  steps: createJsonValueSchema("array").pipe(dashboardFields.steps.unwrap()).optional(),
});

interface SaveOptions {
  /** Replaces every stored field, and only if the stored `updatedAt` is `expectedUpdatedAt`. */
  replace?: { expectedUpdatedAt?: string };
}

/**
 * Saves the given parameters, merged over those of the view `viewId` if one is named. By default an update keeps the
 * stored fields that `input` omits. `warnings` says why the dashboard would not render.
 */
export async function saveDashboard(
  { services, caller }: AppContext,
  { replace, ...input }: z.input<typeof saveDashboardSchema> & SaveOptions,
) {
  const { store, views } = services;
  const account = requireScope(caller, "execute");
  const { id = randomUUID(), viewId, ...inputFields } = parseInput(saveDashboardSchema, input);
  const { name } = inputFields;
  const viewParams = viewId === undefined ? {} : (await views.openDashboard(viewId, caller)).dashboard.params;
  const fields = mergeDefined({ ...viewParams, name }, inputFields);
  assertValidLabel(id, "id");
  assertValidLabel(name, "name");

  function buildBody(rows: DashboardRow[]): DashboardBody {
    const stored = rows.find((row) => row.id === id);
    if (!stored && rows.length >= MAX_DASHBOARD_COUNT) {
      const message = `An account keeps at most ${MAX_DASHBOARD_COUNT} dashboards. Delete one.`;
      throw new Refusal("LIMIT_EXCEEDED", { message });
    }
    const body = mergeDefined(parseDashboardBody(stored && !replace ? stored.body : "{}"), fields);
    if (JSON.stringify(body).length <= MAX_BODY_LENGTH) return body;
    const message = `A saved dashboard holds at most ${MAX_BODY_LENGTH} characters. Read its data in a step.`;
    throw new Refusal("LIMIT_EXCEEDED", { path: "keys", message });
  }

  const registry = await createStepRegistry(services, caller);
  const existingRows = await store.dashboards.list(account.id);
  const { plan, problems } = await validateDashboard(buildBody(existingRows), registry);
  assertNoProblems(problems.filter(({ code }) => !DEFERRED_PROBLEM_CODES.includes(code)));
  const savedRow = await store.dashboards.save(account.id, (rows) => {
    const stored = rows.find((row) => row.id === id);
    const body = serializeDashboardBody(buildBody(rows), registry, stored?.body);
    const isEquivalent = stored && isEquivalentBody(stored.body, body);
    if (
      replace &&
      stored &&
      !isEquivalent &&
      stored.updatedAt !== Date.parse(replace.expectedUpdatedAt ?? "")
    )
      throw new Refusal("CONFLICT", { message: "The dashboard has changed since it was loaded." });
    return { id, name, body, isEquivalent };
  });

  const missing = await findMissingDependencies(store, account.id, registry, savedRow);
  const duplicate = existingRows.find((row) => row.name === name && row.id !== id);
  return {
    dashboard: toSavedDashboard(savedRow),
    unknownWidgets: [...new Set(missing.filter(({ type }) => type === "widget").map(({ name }) => name))],
    warnings: [
      ...formatMissingWarnings(missing.filter(({ type }) => type !== "widget")),
      ...plan.issues.map(({ message }) => `${message}.`),
      ...problems.filter(({ code }) => code === "UNKNOWN_KEY").map(({ message }) => message),
      ...(duplicate
        ? [`${duplicate.id} has this name too. The name opens the one that was saved last.`]
        : []),
    ],
  };
}

/** Swaps a dashboard with its previous version, so that a second restore undoes the first. */
export async function restoreDashboard(
  { services, caller }: AppContext,
  input: z.input<typeof dashboardIdSchema>,
) {
  const account = requireScope(caller, "execute");
  const { id } = parseInput(dashboardIdSchema, input);
  const registry = await createStepRegistry(services, caller);
  const row = await services.store.dashboards.save(account.id, (rows) => {
    const body = getPreviousBody(getDashboardRow(rows, id));
    return { id, name: parseDashboardBody(body).name, body };
  });
  const missing = await findMissingDependencies(services.store, account.id, registry, row);
  return { dashboard: toSavedDashboard(row), warnings: formatMissingWarnings(missing) };
}

export async function deleteDashboard(
  { services, caller }: StoreContext,
  input: z.input<typeof dashboardIdSchema>,
): Promise<void> {
  const account = requireScope(caller, "execute");
  const { id } = parseInput(dashboardIdSchema, input);
  if (!LABEL_PATTERN.test(id) || !(await services.store.dashboards.remove(account.id, id)))
    throw createDashboardNotFoundError(id);
}
