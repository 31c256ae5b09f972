import type { EntryConflict, EntryVersion, SavedEntry } from "../../../app/entries.ts";
import type { BreakingChange } from "../../../app/internal/breaking-changes.ts";
import { Refusal } from "../../../common/errors.ts";
import { callOperation } from "../api.ts";
import { saveWithConflictResolution } from "../ui/conflict.tsx";
import { showChoiceDialog } from "../ui/dialog.tsx";
import { DependentLinks } from "./dependents.tsx";

async function confirmBreakingChanges(breakingChanges: BreakingChange[]): Promise<boolean> {
  const body = (
    <>
      <p class="muted">Nothing was saved yet. These depend on what you changed:</p>
      {breakingChanges.map(({ dependent, path, message }) => (
        <div key={JSON.stringify([dependent, path, message])} class="breaking-change">
          <div class="row">
            <DependentLinks dependents={[dependent]} target="_blank" /> <code class="muted">{path}</code>
          </div>
          <p>{message}</p>
        </div>
      ))}
    </>
  );
  return (
    (await showChoiceDialog("This change would break something", body, ["Save anyway"], true)) !== undefined
  );
}

/** Resolves to `undefined` if the user declines a breaking change. */
async function saveWithConfirmation(
  entries: unknown[],
  baseVersions: EntryVersion[],
  confirmation?: string,
): Promise<SavedEntry[] | undefined> {
  try {
    return await callOperation("saveEntries", { entries, seen: baseVersions, confirmation });
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "BREAKING_CHANGE")) throw error;
    const isConfirmed = await confirmBreakingChanges(error.details.breakingChanges as BreakingChange[]);
    return isConfirmed
      ? saveWithConfirmation(entries, baseVersions, String(error.details.confirmation))
      : undefined;
  }
}

/**
 * Saves `value`, which is one entry or a list. If the user discards the entries that conflict, `onDiscard` receives
 * the others, which are then saved. Resolves to "stored" if there are no others, and to `undefined` on Cancel.
 */
export async function saveEntries(
  value: unknown,
  baseVersions: EntryVersion[],
  onDiscard: (remaining: unknown[]) => void,
): Promise<SavedEntry[] | "stored" | undefined> {
  const entries = [value].flat();
  const conflictIndexes = new Set<number>();
  const result = await saveWithConflictResolution({
    baseVersion: baseVersions,
    save: (baseVersions) => saveWithConfirmation(entries, baseVersions),
    async compare({ details }, baseVersions) {
      const conflicts = details.conflicts as EntryConflict[];
      const indexes = conflicts.flatMap(({ draftIndexes }) => draftIndexes);
      conflictIndexes.clear();
      for (const index of indexes) conflictIndexes.add(index);
      const stored = conflicts.map(({ entry }) => entry);
      const isList = Array.isArray(value);
      return {
        stored: isList ? stored : stored[0],
        local: isList ? indexes.map((index) => entries[index]) : value,
        baseVersion: [
          ...conflicts.map(({ type, name, version }) => ({ type, name, version })),
          ...baseVersions,
        ],
        help:
          indexes.length < entries.length
            ? "Either choice also saves the entries that have no conflict."
            : undefined,
      };
    },
  });
  const remaining = entries.filter((_, index) => !conflictIndexes.has(index));
  if (result !== "stored" || remaining.length === 0) return result;
  onDiscard(remaining);
  return saveEntries(remaining, baseVersions, onDiscard);
}
