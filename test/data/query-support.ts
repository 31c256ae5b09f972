import type { Note } from "../../src/common/notes.ts";
import type { EngineSession } from "../../src/data/engine/client.ts";
import { dataQueryStep } from "../../src/data/index.ts";
import type { Relation } from "../../src/data/relation.ts";
import type { StepCall } from "../../src/data/step.ts";
import { startEngine } from "./engine-support.ts";

/** Call it at the top level of a test file. */
export function createQueryRunner(engine: EngineSession = startEngine().engine) {
  /** Runs `data:query` over `keys`. `from` defaults to `rows`. */
  async function runQuery(keys: object, args: object, overrides: Partial<StepCall> = {}) {
    const noteRecords: Note[] = [];
    const relation = (await dataQueryStep.run(dataQueryStep.args.parse({ from: "rows", ...args }), {
      keys: new Map(Object.entries(keys)),
      signal: new AbortController().signal,
      account: "owner",
      engine,
      timeZone: "UTC",
      onProgress() {},
      note: (note) => noteRecords.push(note),
      ...overrides,
    })) as Relation;
    return { relation, noteRecords, notes: noteRecords.map(({ modelText }) => modelText) };
  }

  async function queryRows(rows: unknown, args: object, otherKeys: object = {}): Promise<any[]> {
    return (await runQuery({ rows, ...otherKeys }, args)).relation.toRecords();
  }

  return { engine, runQuery, queryRows };
}
