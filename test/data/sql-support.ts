import type { Note } from "../../src/common/notes.ts";
import type { EngineSession } from "../../src/data/engine/client.ts";
import type { Relation } from "../../src/data/relation.ts";
import { createSqlStep } from "../../src/data/sql/step.ts";

/** Returns functions that run `data:sql` on `engine`, with `defaultKeys` and each call's further keys. */
export function createSqlRunner(engine: EngineSession, defaultKeys: object = {}) {
  const step = createSqlStep(() => engine);

  async function runSql(
    sql: string,
    keys: object = {},
    callOptions: { timeZone?: string; signal?: AbortSignal } = {},
  ) {
    const notes: Note[] = [];
    const call = {
      keys: new Map(Object.entries({ ...defaultKeys, ...keys })),
      signal: new AbortController().signal,
      account: "owner",
      engine,
      timeZone: "UTC",
      onProgress() {},
      note: (note: Note) => notes.push(note),
      ...callOptions,
    };
    return { relation: (await step.run({ sql }, call)) as Relation, notes };
  }

  return {
    step,
    runSql,
    queryRows: async (...input: Parameters<typeof runSql>) => (await runSql(...input)).relation.rows,
    getSqlError: (...input: Parameters<typeof runSql>) =>
      runSql(...input).then(
        () => "no error",
        (error: Error) => error.message,
      ),
  };
}
