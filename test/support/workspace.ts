import { randomUUID } from "node:crypto";
import { createOperatorContext } from "../../src/app/context.ts";
import { type SaveEntriesInput, saveEntries } from "../../src/app/entries.ts";
import { saveDashboard } from "../../src/app/saved-dashboards.ts";
import { createServices } from "../../src/app/services.ts";
import { createStepRegistry } from "../../src/dashboards/step-registry.ts";
import { createFileFixture, createTempDirectory } from "./cleanup.ts";

export const getServices = createFileFixture(
  () => createServices({ dataDir: createTempDirectory() }),
  (services) => services.close(),
);

export const createLayout = (...cells: object[]) => [{ row: cells }];

/** Creates an account, and returns its operator's context with functions that write to it. */
export async function createWorkspace(modules: any[] = []) {
  const services = await getServices();
  const { store } = services;
  const account = await store.accounts.add(`account-${randomUUID().slice(0, 8)}`);
  const context = createOperatorContext({ ...services, modules }, account);
  /** Creates a context with the account's current `catalogVersion`, as each request does. */
  const loadContext = async () =>
    createOperatorContext(context.services, await store.accounts.getByName(account.name));
  const loadStepRegistry = async () => createStepRegistry(context.services, (await loadContext()).caller);
  return {
    account,
    context,
    loadStepRegistry,
    saveEntries: (entries: unknown[], options: Partial<SaveEntriesInput> = {}) =>
      saveEntries(context, { entries, ...options }),
    saveDashboard: async (fields: object, options = {}) =>
      saveDashboard(await loadContext(), {
        id: "ops",
        name: "Operations",
        layout: [],
        ...fields,
        ...options,
      }),
  };
}
