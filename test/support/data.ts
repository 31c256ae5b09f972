import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Note } from "../../src/common/notes.ts";
import type { BuiltInStep } from "../../src/data/step.ts";

export function createTestDirectory(): string {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "vitrine-data-")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export async function runStep(step: BuiltInStep<any>, args: unknown, call: object = {}) {
  const noteRecords: Note[] = [];
  const base = { keys: new Map(), signal: new AbortController().signal, account: "owner" };
  const value: any = await step.run(step.args.parse(args), {
    ...base,
    note: (note: Note) => noteRecords.push(note),
    ...call,
  });
  return { value, noteRecords, notes: noteRecords.map(({ modelText }) => modelText) };
}
