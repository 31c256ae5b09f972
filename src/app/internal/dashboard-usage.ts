// Which saved dashboards use a widget, an action or a server.
import { formatEntryLabel } from "../../catalog/entry.ts";
import { type Dependency, findDependencies } from "../../dashboards/dependencies.ts";
import type { DashboardRow } from "../../store/dashboards.ts";
import type { EntryName } from "../../store/entries.ts";

export interface DashboardDependent {
  type: "dashboard";
  id: string;
  name: string;
}

/** An entry or a saved dashboard that uses something. */
export type Dependent = EntryName | DashboardDependent;

export interface DashboardUsage {
  dashboard: DashboardDependent;
  dependencies: Dependency[];
}

const MAX_NAMED_DEPENDENTS = 20;

export function readDashboardUsage(rows: DashboardRow[]): DashboardUsage[] {
  return rows.map(({ id, name, body }) => ({
    dashboard: { type: "dashboard", id, name },
    dependencies: findDependencies(JSON.parse(body)),
  }));
}

/** The dashboards that name at least one of `targets`. */
export function findDependentDashboards(
  usage: DashboardUsage[],
  targets: { type: string; name: string }[],
): DashboardDependent[] {
  const labels = new Set(targets.map(formatEntryLabel));
  return usage
    .filter(({ dependencies }) => dependencies.some((dependency) => labels.has(formatEntryLabel(dependency))))
    .map(({ dashboard }) => dashboard);
}

export function formatInUseMessage(target: { type: string; name: string }, dependents: Dependent[]): string {
  const labels = dependents.slice(0, MAX_NAMED_DEPENDENTS).map(formatEntryLabel);
  const omittedCount = dependents.length - labels.length;
  const suffix = omittedCount > 0 ? ` and ${omittedCount} more` : "";
  return `The ${formatEntryLabel(target)} is used by ${labels.join(", ")}${suffix}. Change or remove that first.`;
}
