// Use cases for an account's entries. This loads the validators, so import it with `await import()`.

import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { requireUser } from "../auth/permissions.ts";
import { parseBody, type StoredEntry } from "../catalog/build-catalog.ts";
import {
  createNameMatcher,
  type EntryProblem,
  type EntryReference,
  formatEntryLabel,
  type Inspection,
  MAX_ENTRIES,
} from "../catalog/entry.ts";
import { inspectEntry } from "../catalog/inspect.ts";
import { checkReferences, mergeDrafts, type Review, reviewDrafts } from "../catalog/review.ts";
import { Refusal } from "../common/errors.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { parseRequest } from "../common/validation.ts";
import type { DashboardRow } from "../store/dashboards.ts";
import type { EntryName, EntryRow } from "../store/entries.ts";
import type { StoreContext } from "./context.ts";
import { type BreakingChange, findBreakingChanges } from "./internal/breaking-changes.ts";
import {
  type Dependent,
  findDependentDashboards,
  formatInUseMessage,
  readDashboardUsage,
} from "./internal/dashboard-usage.ts";

/** No import that could succeed has more, even with some entries given twice. */
const MAX_DRAFTS = 2 * Object.values(MAX_ENTRIES).reduce((sum, limit) => sum + limit);

export const entryNameSchema = z.object({
  type: z.enum(["widget", "theme", "schema", "action", "secret"]),
  name: z.string(),
});

export const saveEntriesSchema = z.object({
  entries: z.array(z.unknown()),
  /** If given, a stored entry is replaced only if it is listed here with its current version. */
  expectedVersions: z.array(entryNameSchema.extend({ version: z.int() })).optional(),
  /** `true` accepts any breaking change. The `confirmation` of a `BREAKING_CHANGE` error accepts those that it listed. */
  confirmation: z.union([z.string(), z.literal(true)]).optional(),
});
export type SaveEntriesInput = z.input<typeof saveEntriesSchema>;

const requireAuthor = ({ caller }: StoreContext) => requireUser(caller, "manage entries").id;

/** Throws the first problem, with all of them in `details.problems`. */
function assertNoProblems(problems: Review["problems"]): void {
  const [first] = problems;
  if (first)
    throw new Refusal(first.code, { path: first.path, message: first.message, details: { problems } });
}

export interface EntryVersion extends EntryName {
  version: number;
}

/** The `details` of a `CONFLICT` error list these under `conflicts`. */
export interface EntryConflict extends EntryVersion {
  /** The stored entry. */
  entry: unknown;
  /** The indexes of the drafts that would replace it. */
  draftIndexes: number[];
}

export interface SavedEntry extends EntryVersion {
  outcome: "added" | "changed" | "unchanged";
}

function assertExpectedVersions(
  replaced: EntryRow[],
  expectedVersions: EntryVersion[],
  drafts: Inspection[],
): void {
  const conflicts = replaced
    .filter((row) => expectedVersions.find(createNameMatcher(row))?.version !== row.version)
    .map(({ type, name, version, body }): EntryConflict => {
      const draftIndexes = drafts.flatMap((draft, index) =>
        createNameMatcher(draft)({ type, name }) ? [index] : [],
      );
      return { type, name, version, entry: parseBody(body), draftIndexes };
    });
  if (conflicts.length === 0) return;
  const message = `There is another saved version of the ${conflicts.map(formatEntryLabel).join(", ")}.`;
  throw new Refusal("CONFLICT", { message, details: { conflicts } });
}

function assertConfirmed(
  breakingChanges: BreakingChange[],
  providedConfirmation: SaveEntriesInput["confirmation"],
): void {
  const confirmation = hash("sha256", JSON.stringify(breakingChanges));
  if (breakingChanges.length === 0 || providedConfirmation === true || providedConfirmation === confirmation)
    return;
  const labels = new Set(breakingChanges.map(({ dependent }) => formatEntryLabel(dependent)));
  const message = `This change would break the ${[...labels].join(", ")}.`;
  throw new Refusal("BREAKING_CHANGE", { message, details: { breakingChanges, confirmation } });
}

/** Saves entries, which may refer to one another in any order, in one transaction. */
export async function saveEntries(context: StoreContext, { entries, ...options }: SaveEntriesInput) {
  const accountId = requireAuthor(context);
  // `reviewDrafts` validates `entries`, and reports the problems of each.
  const { expectedVersions, confirmation } = parseRequest(saveEntriesSchema.omit({ entries: true }), options);
  const { store } = context.services;
  if (entries.length > MAX_DRAFTS) {
    throw new Refusal("LIMIT_EXCEEDED", {
      message: `${entries.length} entries are more than an account may have.`,
    });
  }
  const { drafts, problems, notes } = await reviewDrafts(entries, await store.entries.list(accountId));
  assertNoProblems(problems);

  let saved: SavedEntry[] = [];
  let breakingChanges: BreakingChange[] = [];
  await store.entries.change(accountId, async (current, { nextVersion, listDashboards }) => {
    assertNoProblems(checkReferences(drafts, current).problems);
    const rows = mergeDrafts([], drafts).map((row) => {
      const stored = current.find(createNameMatcher(row));
      // A different key order is stored, because it orders columns and style rules, but is not a new version.
      return {
        ...row,
        stored,
        isEquivalent: !!stored && isDeepStrictEqual(parseBody(stored.body), parseBody(row.body)),
      };
    });
    const changed = rows.filter(({ isEquivalent }) => !isEquivalent);
    const replaced = changed.flatMap(({ stored }) => stored ?? []);
    if (expectedVersions) assertExpectedVersions(replaced, expectedVersions, drafts);
    if (replaced.some(({ type }) => type !== "theme")) {
      breakingChanges = findBreakingChanges(current, changed, readDashboardUsage(await listDashboards()));
      assertConfirmed(breakingChanges, confirmation);
    }
    saved = rows.map(({ type, name, stored, isEquivalent }) =>
      stored && isEquivalent
        ? { type, name, version: stored.version, outcome: "unchanged" }
        : { type, name, version: nextVersion, outcome: stored ? "changed" : "added" },
    );
    return { put: rows.filter(({ body, stored }) => body !== stored?.body) };
  });
  return { saved, notes, breakingChanges };
}

export interface ListedEntry extends Omit<EntryRow, "body"> {
  /** Absent for a secret, and for a row that is not JSON. */
  entry?: unknown;
  /** Why the catalog skips it, if it does. */
  problems: EntryProblem[];
  uses: EntryReference[];
  /** The entries that name it, then the dashboards that use it directly or through those entries. */
  usedBy: Dependent[];
}

function addUsage<Stored extends StoredEntry>(rows: Stored[], dashboards: DashboardRow[]) {
  const usage = readDashboardUsage(dashboards);
  const entries = rows.map(({ body, ...row }) => {
    const entry = row.type === "secret" ? undefined : (parseBody(body) ?? undefined);
    const { problems, references } =
      row.type === "secret" ? { problems: [], references: [] } : inspectEntry(entry);
    return { ...row, entry, problems, uses: references };
  });
  const findDependentEntries = (target: EntryName) =>
    entries.filter(({ uses }) => uses.some(createNameMatcher(target)));
  return entries.map((entry) => {
    // Iterating a Set also visits the items that are added meanwhile.
    const transitive = new Set([entry]);
    for (const each of transitive)
      for (const dependent of findDependentEntries(each)) transitive.add(dependent);
    const usedBy: Dependent[] = [
      ...findDependentEntries(entry).map(({ type, name }) => ({ type, name })),
      ...findDependentDashboards(usage, [...transitive]),
    ];
    return { ...entry, usedBy };
  });
}

export async function listEntries(context: StoreContext): Promise<ListedEntry[]> {
  const accountId = requireAuthor(context);
  const { entries, dashboards } = context.services.store;
  return addUsage(await entries.list(accountId), await dashboards.list(accountId));
}

/** Removes entries in one transaction. It fails if a saved dashboard or a remaining entry uses one of them. */
export async function removeEntries(context: StoreContext, input: EntryName[]): Promise<void> {
  const accountId = requireAuthor(context);
  const targets = parseRequest(z.array(entryNameSchema), input);
  await context.services.store.entries.change(accountId, async (current, { listDashboards }) => {
    const entries = addUsage(current, await listDashboards());
    for (const target of targets) {
      const found = entries.find(createNameMatcher(target));
      if (!found) {
        const names = entries.filter(({ type }) => type === target.type).map(({ name }) => name);
        throw new Refusal("NOT_FOUND", {
          path: "name",
          message: `There is no ${formatEntryLabel(target)}.${formatSuggestion(target.name, names)}`,
        });
      }
      const usedBy = found.usedBy.filter(
        (dependent) => dependent.type === "dashboard" || !targets.some(createNameMatcher(dependent)),
      );
      if (usedBy.length === 0) continue;
      throw new Refusal(`${target.type.toUpperCase() as Uppercase<typeof target.type>}_IN_USE`, {
        path: "name",
        message: formatInUseMessage(target, usedBy),
        details: { usedBy },
      });
    }
    return { remove: targets };
  });
}
