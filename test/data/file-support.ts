import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import type { Note } from "../../src/common/notes.ts";
import type { ReadOptions } from "../../src/data/files/options.ts";
import { createFileReadStep } from "../../src/data/files/step.ts";
import { createQueryPlan, openRelation } from "../../src/data/open-relation.ts";
import { Relation } from "../../src/data/relation.ts";
import { startEngine } from "./engine-support.ts";

/** Runs `file:read` on an engine that may read one temporary directory. Call it at the top level of a test file. */
export function createFileReader(limits = {}) {
  const parentDirectory = realpathSync(mkdtempSync(join(tmpdir(), "vitrine-files-")));
  const directory = join(parentDirectory, "files");
  mkdirSync(directory);
  const { engine, createSession } = startEngine(limits, [directory]);
  afterAll(() => rmSync(parentDirectory, { recursive: true, force: true }));

  function writeFile(name: string, content: string | Buffer): string {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  async function readFile(path: string, options: ReadOptions = {}) {
    const notes: Note[] = [];
    const step = createFileReadStep([directory]);
    const value: any = await step.run(step.args.parse({ path, ...options }), {
      engine,
      keys: new Map(),
      account: "owner",
      timeZone: "UTC",
      signal: new AbortController().signal,
      note: (note) => notes.push(note),
      onProgress() {},
    });
    const isRelation = value instanceof Relation;
    return {
      value,
      notes,
      codes: notes.map(({ code }) => code),
      rows: (isRelation ? value.toRecords(value.rows.length) : value) as any,
      types: isRelation ? Object.fromEntries(value.columns.map(({ name, sqlType }) => [name, sqlType])) : {},
    };
  }

  function readContent(content: string | Buffer, extension: string, options: ReadOptions = {}) {
    return readFile(writeFile(`${randomUUID()}.${extension}`, content), options);
  }

  /** `relation` is the table `t` of `sql`. */
  async function runSql(relation: Relation, sql: string, withHiddenColumns = false) {
    const plan = createQueryPlan({ sql, parameters: {} }, { t: { plan: relation.plan, withHiddenColumns } });
    return (await openRelation({ engine }, plan)).relation.rows;
  }

  return { parentDirectory, directory, engine, createSession, writeFile, readFile, readContent, runSql };
}
