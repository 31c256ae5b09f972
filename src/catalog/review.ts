// Validates a set of drafts against each other and against the stored entries, without writing.

import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Note } from "../common/notes.ts";
import { formatSuggestion } from "../common/suggestions.ts";
import { findUnknownVariables } from "../widgets/theme/theme.ts";
import { buildCatalog, type StoredEntry } from "./build-catalog.ts";
import type { Catalog } from "./catalog.ts";
import {
  createNameMatcher,
  type EntryProblem,
  findLimitProblem,
  formatEntryLabel,
  type Inspection,
} from "./entry.ts";
import { inspectEntry } from "./inspect.ts";
import { findBindingErrors, findUnsentControls } from "./inspect-action.ts";
import { findSchemaProblems } from "./json-schema.ts";
import { formatSecretAdvice } from "./secrets.ts";

/** Identifies a draft by its index and, if it has a type, by a label such as `widget "orders"`. */
export interface DraftLocation {
  index: number;
  entry?: string;
}

export interface DraftNote extends Note {
  /** With the code `SECRET_NOT_SET`, the secret's name. */
  secretName?: string;
}

export interface Review {
  drafts: Inspection[];
  problems: (DraftLocation & EntryProblem)[];
  notes: (DraftLocation & DraftNote)[];
  /** The account's catalog as it would be with the drafts saved. */
  catalog: Catalog;
}

/** Returns `storedEntries` with `drafts` upserted by type and name. */
export function mergeDrafts(storedEntries: StoredEntry[], drafts: Inspection[]): StoredEntry[] {
  const draftRows = drafts.flatMap(({ type, name, source }) =>
    type ? [{ type, name, body: JSON.stringify(source) }] : [],
  );
  return [...new Map([...storedEntries, ...draftRows].map((row) => [formatEntryLabel(row), row])).values()];
}

function findReferenceProblems(draft: Inspection, rows: StoredEntry[], catalog: Catalog): EntryProblem[] {
  return draft.references.flatMap(({ type, name, path }): EntryProblem[] => {
    if (type !== "schema" && type !== "theme") return [];
    const code: Pick<EntryProblem, "code" | "reason"> =
      type === "schema" ? { code: "UNKNOWN_SCHEMA" } : { code: "INVALID_THEME", reason: "UNKNOWN_THEME" };
    if (!rows.some(createNameMatcher({ type, name }))) {
      const knownNames = (type === "schema" ? catalog.schemas : catalog.themes).keys();
      return [
        {
          ...code,
          path,
          message: `There is no ${formatEntryLabel({ type, name })}.${formatSuggestion(name, knownNames)}`,
        },
      ];
    }
    if (type === "schema" || catalog.themes.has(name) || draft.problems.length > 0) return [];
    const message = `The theme "${name}" is not valid, or the themes extend one another in a cycle.`;
    return [{ code: "INVALID_THEME", path, message }];
  });
}

function getDraftLocation({ type, name }: Inspection, index: number): DraftLocation {
  return { index, ...(type && { entry: formatEntryLabel({ type, name }) }) };
}

/** Finds the problems that depend on other entries. This is cheap, so it is repeated inside the save transaction. */
export function checkReferences(
  drafts: Inspection[],
  storedEntries: StoredEntry[],
): Pick<Review, "problems" | "catalog"> {
  const rows = mergeDrafts(storedEntries, drafts);
  const catalog = buildCatalog(rows);
  const problems = drafts.flatMap((draft, index) => {
    const { type, name } = draft;
    if (!type) return [];
    const draftProblems = findReferenceProblems(draft, rows, catalog);
    const limitProblem = findLimitProblem({ type, name }, storedEntries, rows);
    if (limitProblem) draftProblems.push(limitProblem);
    const duplicate = drafts.slice(0, index).find(createNameMatcher(draft));
    if (duplicate && name !== "" && !isDeepStrictEqual(duplicate.source, draft.source)) {
      draftProblems.push({
        code: "INVALID_SHAPE",
        path: "",
        message: "The entry is given twice, with different content.",
      });
    }
    return draftProblems.map((problem) => ({ ...getDraftLocation(draft, index), ...problem }));
  });
  return { problems, catalog };
}

const createWarning = (code: string, modelText: string): Note => ({ code, severity: "warning", modelText });

/** A missing action or secret is only a note, because it disables one control and may be saved next. */
function findDraftNotes(draft: Inspection, catalog: Catalog): DraftNote[] {
  const notes = draft.references.flatMap(({ type, name, path }): DraftNote[] => {
    if (type === "secret" && !catalog.secrets.has(name)) {
      const modelText = `${path} needs a secret that is not set yet. ${formatSecretAdvice(name)}`;
      return [{ ...createWarning("SECRET_NOT_SET", modelText), secretName: name }];
    }
    if (type !== "action" || catalog.actions.has(name)) return [];
    const suggestion = formatSuggestion(name, catalog.actions.keys());
    return [
      createWarning(
        "ACTION_NOT_SAVED",
        `${path} stays disabled until the action "${name}" is saved.${suggestion}`,
      ),
    ];
  });
  const bindings =
    draft.type === "widget" && draft.problems.length === 0 ? catalog.listBindings(draft.name) : [];
  notes.push(
    ...bindings
      .flatMap(findBindingErrors)
      .map(({ path, message }) => createWarning("BINDING_WILL_FAIL", `${path} will fail. ${message}`)),
    ...findUnsentControls(bindings).map(({ code, path, message }) =>
      createWarning(code, `${path}: ${message}`),
    ),
    ...findUnknownVariables(JSON.stringify(draft.entry)).map((text) =>
      createWarning("UNKNOWN_CSS_VARIABLE", text),
    ),
  );
  const kind =
    draft.type === "widget" && draft.problems.length === 0 ? catalog.kinds.get(draft.name) : undefined;
  const example = kind?.descriptor.dataExample;
  const validationError = example === undefined ? undefined : kind?.validate?.(example, catalog.kinds);
  if (validationError)
    notes.push(
      createWarning(
        "INVALID_DATA_EXAMPLE",
        `descriptor.dataExample does not fit the schema: ${validationError.message}`,
      ),
    );
  return notes;
}

export async function reviewDrafts(inputs: unknown[], storedEntries: StoredEntry[]): Promise<Review> {
  const drafts: Inspection[] = [];
  for (const entry of inputs) {
    const draft = inspectEntry(entry);
    draft.problems.push(
      ...draft.schemas.flatMap(({ schema, path, code }) => findSchemaProblems(schema, path, code)),
    );
    drafts.push(draft);
    // Schema compilation is slow, so yield to the event loop after each draft.
    await setImmediate();
  }
  const { problems, catalog } = checkReferences(drafts, storedEntries);
  const notes: Review["notes"] = [];
  for (const [index, draft] of drafts.entries()) {
    const location = getDraftLocation(draft, index);
    problems.push(...draft.problems.map((problem) => ({ ...location, ...problem })));
    notes.push(
      ...[...draft.notes, ...findDraftNotes(draft, catalog)].map((note) => ({ ...location, ...note })),
    );
    await setImmediate();
  }
  return { drafts, problems: problems.sort((a, b) => a.index - b.index), notes, catalog };
}
