import type { Caller } from "../auth/permissions.ts";
import type { CatalogCache } from "../catalog/cache.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { getGrantedDirectories } from "../config/file-grants.ts";
import { createFileReadStep, dataQueryStep } from "../data/index.ts";
import { createSqlStep } from "../data/sql/step.ts";
import type { BuiltInStep } from "../data/step.ts";
import type { AddressGuard } from "../network/guard.ts";
import type { ConnectionPool } from "../network/mcp/pool.ts";
import type { Store } from "../store/store.ts";
import { createEngineSession, type EngineServices } from "./engine-session.ts";
import type { AnyStep, AnyWidget, ModuleDefinition } from "./modules/define.ts";
import { createActionRunStep } from "./steps/action-run.ts";
import { createMcpCallStep } from "./steps/mcp-call.ts";

/** The services that running a dashboard needs. */
export interface DashboardServices extends EngineServices {
  store: Store;
  guard: AddressGuard;
  catalogs: CatalogCache;
  connections: ConnectionPool;
  modules: readonly ModuleDefinition[];
  settings: EngineServices["settings"] & { actionsPerMinute: number; maxViewBytes: number };
}

/** The steps and widgets that one caller may use. It omits the modules that the caller has no access to. */
export interface StepRegistry {
  catalog: Catalog;
  modules: ModuleDefinition[];
  builtInSteps: ReadonlyMap<string, BuiltInStep>;
  steps: ReadonlyMap<string, { step: AnyStep; module: ModuleDefinition }>;
  widgets: ReadonlyMap<string, AnyWidget>;
  canExecute: boolean;
  caller: Caller;
}

export async function createStepRegistry(services: DashboardServices, caller: Caller): Promise<StepRegistry> {
  const catalog = await services.catalogs.for(caller);
  const modules = services.modules.filter((module) => canUseModule(module, caller));
  const builtIn: BuiltInStep[] = [
    createFileReadStep(getGrantedDirectories(services.settings.files, caller.account?.name)),
    dataQueryStep,
    createSqlStep(() => createEngineSession(services, caller)),
    createMcpCallStep(services, caller),
    createActionRunStep(services, caller, catalog),
  ];
  const steps = modules.flatMap((module) => (module.steps ?? []).map((step) => ({ step, module })));
  return {
    catalog,
    modules,
    builtInSteps: new Map(builtIn.map((step) => [step.id, step])),
    steps: new Map(steps.map((entry) => [entry.step.id, entry])),
    widgets: new Map(modules.flatMap((module) => module.widgets ?? []).map((widget) => [widget.id, widget])),
    canExecute: caller.account !== undefined && caller.scopes.includes("execute"),
    caller,
  };
}

function canUseModule(module: ModuleDefinition, { account, modules }: Caller): boolean {
  if (module.public) return true;
  return account !== undefined && (modules?.includes(module.name) ?? true);
}
