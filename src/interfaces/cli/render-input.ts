// Reads the file argument of `vitrine render`: a view, a widget's payload, or data.

import { realpath } from "node:fs/promises";
import { basename, dirname, extname } from "node:path";
import { assertMaxDepth } from "../../app/input.ts";
import type { PageSource } from "../../app/static-page.ts";
import { Refusal } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import type { Note } from "../../common/notes.ts";
import { isViewDefinition, parseViewDefinition, readViewFile } from "../../dashboards/view-file.ts";
import type { Engine, EngineSession } from "../../data/engine/client.ts";
import { openFiles } from "../../data/files/open-files.ts";
import type { ReadOptions } from "../../data/files/options.ts";
import { acceptsGrid, toKindData } from "../../data/keys.ts";
import { Relation } from "../../data/relation.ts";
import { completeValue, MAX_PLAIN_ROW_COUNT } from "../../data/to-relation.ts";
import { isGrid } from "../../widgets/rows.ts";
import { readText } from "./io.ts";

/** Reads a file that the operator named, in any directory. */
async function readDataFile(engine: Engine, file: string, options: ReadOptions) {
  const realPath = await realpath(file).catch(() => {
    throw new Refusal("FILE_NOT_FOUND", { path: "path", message: `There is no file "${file}".` });
  });
  const call = { engine: engine.createSession({ id: "operator", directories: [dirname(realPath)] }) };
  return { ...(await openFiles(call, [realPath], options)), call };
}

function inferKind(data: unknown): string {
  if (typeof data === "string") return "markdown";
  if (!isRecord(data)) return Array.isArray(data) ? "table" : "card";
  if (isGrid(data)) return "table";
  return Array.isArray(data.children) ? "tree" : "card";
}

/** If `kind` is given, the file's content is the data of that kind. */
export async function readRenderInput(
  engine: Engine,
  file: string,
  kind: string | undefined,
  options: ReadOptions,
): Promise<{ source: PageSource; dataNotes: Note[]; engine?: EngineSession }> {
  const extension = extname(file).toLowerCase();
  if (extension === ".yaml" || extension === ".yml")
    return { source: await readViewFile(file), dataNotes: [] };
  if (extension === ".md")
    return { source: { kind: kind ?? "markdown", data: await readText(file) }, dataNotes: [] };
  const { value, notes, call } = await readDataFile(engine, file, options);
  const rowsKind = kind ?? "table";
  if (value instanceof Relation && !value.isComplete && acceptsGrid(rowsKind))
    return { source: { kind: rowsKind, data: value }, dataNotes: notes, engine: call.engine };
  const data = toKindData(
    rowsKind,
    await completeValue(call, value, `The widget "${rowsKind}"`, MAX_PLAIN_ROW_COUNT),
  );
  assertMaxDepth(data, basename(file));

  if (!kind && isViewDefinition(data)) return { source: parseViewDefinition(data, file), dataNotes: notes };
  const payloadKind = isRecord(data) && "data" in data && (data.widget ?? data.kind);
  if (isRecord(data) && typeof payloadKind === "string" && (!kind || kind === payloadKind)) {
    return { source: { ...data, kind: payloadKind }, dataNotes: notes };
  }
  return { source: { kind: kind ?? inferKind(data), data }, dataNotes: notes };
}
