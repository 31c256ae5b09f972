// Data lineage between steps and keys, which determines the cells that show a step's notes or depend on a filter.
import type { Note } from "../../common/notes.ts";
import { suggestKeyPath } from "../references.ts";
import type { Outcome, Run } from "./run.ts";

/** Returns the outcomes of the steps that `keyNames` are computed from, directly or through other steps. */
export function findUpstreamOutcomes(keyNames: readonly string[], { outcomes }: Run): Outcome[] {
  const indexes = new Set(
    outcomes.flatMap(({ task }, index) =>
      task.produces.some((key) => keyNames.includes(key)) ? [index, ...task.after] : [],
    ),
  );
  return outcomes.filter((_, index) => indexes.has(index));
}

function getOwnNotes(outcome: Outcome): Note[] {
  if ("output" in outcome) return outcome.notes;
  // The failure of a required step is in `errors`, and a step that lacked its keys has no failure of its own.
  if (!outcome.task.ref.optional || outcome.missing.length > 0) return [];
  return [
    {
      code: "OPTIONAL_STEP_FAILED",
      severity: "warning",
      modelText: `This optional step failed, and was skipped: ${outcome.reason}`,
      readerText: `Part of the data could not be loaded or processed. ${outcome.readerReason}`,
    },
  ];
}

/** Warns of each key of the step at `index` that a later step overwrites before any step has read it. */
function createOverwriteNotes(outcomes: readonly Outcome[], index: number): Note[] {
  const outcome = outcomes[index];
  if (!outcome || !("output" in outcome)) return [];
  return [...outcome.output.keys].flatMap(([key, value]): Note[] => {
    const readsKey = ({ task }: Outcome) => task.requires.includes(key) || task.optionalKeys.includes(key);
    const next = outcomes
      .slice(index + 1)
      .find((later) => readsKey(later) || ("output" in later && later.output.keys.has(key)));
    if (!next || readsKey(next) || !("output" in next) || next.output.keys.get(key) === value) return [];
    const remedy = next.task.isBuiltIn
      ? "give each its own id"
      : `copy it in a step between them, such as {"id": "<new key>", "step": "data:query", "args": {"from": "${key}"}}`;
    const modelText = `Its key "${key}" is overwritten by the later step "${next.task.ref.id}", whose value the cells show. To keep both, ${remedy}.`;
    return [{ code: "KEY_OVERWRITTEN", severity: "warning", modelText }];
  });
}

/** An optional step that lacks a key is skipped without a note, unless the key's name contains a path. */
function createMissingKeyNotes(outcome: Outcome, { keys, outcomes }: Run): Note[] {
  if ("output" in outcome || !outcome.task.ref.optional) return [];
  const undeclaredKeys = outcome.missing.filter(
    (key) => !outcomes.some(({ task }) => task.produces.includes(key)),
  );
  return undeclaredKeys.flatMap((key): Note[] => {
    const advice = suggestKeyPath(key, keys.keys());
    const modelText = `This optional step was skipped, because there is no key "${key}".${advice}`;
    return advice ? [{ code: "OPTIONAL_STEP_FAILED", severity: "warning", modelText }] : [];
  });
}

/** Returns the notes of all steps, each with the keys that its step and the steps downstream produce. */
export function collectStepNotes(run: Run): Note[] {
  const { outcomes } = run;
  return outcomes.flatMap((outcome, index) => {
    const affected = outcomes.filter(
      ({ task }, otherIndex) => otherIndex === index || task.after.includes(index),
    );
    const keys = [...new Set(affected.flatMap(({ task }) => task.produces))];
    const { id } = outcome.task.ref;
    const notes = [
      ...getOwnNotes(outcome),
      ...createOverwriteNotes(outcomes, index),
      ...createMissingKeyNotes(outcome, run),
    ];
    return notes.map((note) => ({ ...note, keys, modelText: `${id}: ${note.modelText}` }));
  });
}
