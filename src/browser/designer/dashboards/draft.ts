import type { Problem } from "../../../common/errors.ts";
import type { JsonObject } from "../../../common/json.ts";
import type { StepRef, ViewParams } from "../../../dashboards/params.ts";
import type { SavedDashboard } from "../../../dashboards/saved.ts";
import { callOperation, type OperationResult } from "../api.ts";
import type { Draft } from "../drafts.ts";
import { saveWithConflictResolution } from "../ui/conflict.tsx";
import { type Cell, parseLayout, serializeLayout, type Tab } from "./layout.ts";

export type Manifest = OperationResult<"manifest">;

export interface DashboardDraft extends Draft {
  description?: string;
  title?: string;
  refreshSeconds?: number;
  keys?: JsonObject;
  steps: StepRef[];
  tabs: Tab[];
  /** The `updatedAt` of the stored version that the edits are based on. */
  loadedAt?: string;
}

/** The props that the builder passes to each of its panels. */
export interface BuilderProps {
  draft: DashboardDraft;
  manifest?: Manifest;
  problems: Problem[];
  updateDraft(changes: Partial<DashboardDraft>): void;
}

export function createDashboardDraft(source: Partial<SavedDashboard & ViewParams> = {}): DashboardDraft {
  const { name, description, title, refreshSeconds, keys, steps = [], layout, updatedAt } = source;
  return {
    name: name ?? title ?? "",
    description,
    title,
    refreshSeconds,
    keys,
    steps,
    tabs: parseLayout(layout),
    loadedAt: updatedAt,
  };
}

/** Returns the draft in the shape that `saveDashboard` accepts. */
export function serializeDraft({ tabs, loadedAt: _, ...fields }: DashboardDraft) {
  return { ...fields, layout: serializeLayout(tabs) };
}

/** Lists the keys that a cell or a step can read. */
export function listAvailableKeys({ steps, keys = {} }: DashboardDraft, manifest?: Manifest): string[] {
  const producedKeys = steps.flatMap(({ id, step }) => {
    const produces = manifest?.steps.find((descriptor) => descriptor.id === step)?.produces ?? [];
    return produces.length > 0 ? produces : [id];
  });
  return [...producedKeys, ...Object.keys(keys)];
}

const SPANS_BY_SIZE = { quarter: 3, third: 4, half: 6, full: 12, header: 12 };

export function getCellSpan({ widget, span }: Cell, manifest?: Manifest): number {
  return span ?? SPANS_BY_SIZE[manifest?.widgets.find(({ id }) => id === widget)?.size ?? "full"];
}

export function saveDashboard(draft: DashboardDraft, id?: string) {
  const local = serializeDraft(draft);
  return saveWithConflictResolution({
    baseVersion: draft.loadedAt,
    save: (loadedAt) => callOperation("saveDashboard", { ...local, id, loadedAt }),
    async compare() {
      const stored = createDashboardDraft(
        (await callOperation("dashboards", {})).find((dashboard) => dashboard.id === id),
      );
      return { stored: serializeDraft(stored), local, baseVersion: stored.loadedAt };
    },
  });
}
