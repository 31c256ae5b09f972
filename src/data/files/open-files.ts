// From real paths to the value of a key. The engine reads the files.
import { basename } from "node:path";
import { Refusal } from "../../common/errors.ts";
import type { Note } from "../../common/notes.ts";
import { formatMegabytes } from "../../common/text.ts";
import type { EngineLimits } from "../engine/protocol.ts";
import { type EngineCall, openRelation } from "../open-relation.ts";
import { createPlan, type FileVersion } from "../plan.ts";
import { getFileVersion, toSnapshotVersion } from "./file-version.ts";
import { EXTENSIONS, getFileFormat } from "./formats.ts";
import type { ReadOptions } from "./options.ts";

/** Files that change during this many loads are loaded from copies. */
const MAX_VERSIONED_ATTEMPT_COUNT = 2;

function assertReadable({ path, size }: FileVersion, limits: EngineLimits): void {
  const name = basename(path);
  const format = getFileFormat(path);
  if (!format) {
    const message = `"${name}" is no data file. Its name must end in ${EXTENSIONS.join(", ")}, or in .gz after a text format. Save another spreadsheet as .xlsx first.`;
    throw new Refusal("UNREADABLE_FILE", { path: "path", message });
  }
  const [maxBytes, flag] =
    format === "workbook"
      ? [limits.workbookBytes, "--max-workbook-bytes"]
      : [limits.fileBytes, "--max-file-bytes"];
  if (size > maxBytes) {
    const message = `"${name}" has ${size.toLocaleString("en-US")} bytes, and exceeds the size limit of ${formatMegabytes(maxBytes)} (${flag}).`;
    throw new Refusal("TOO_LARGE", { path: "path", message });
  }
}

/** The value is a relation, or JSON that is no list of records. */
export async function openFiles(
  call: EngineCall,
  realPaths: readonly string[],
  options: ReadOptions,
): Promise<{ value: unknown; notes: Note[] }> {
  const { limits } = call.engine;
  for (let attempt = 1; ; attempt++) {
    const versions = await Promise.all(realPaths.map(getFileVersion));
    for (const file of versions) assertReadable(file, limits);
    if (versions.length > 1 && versions.reduce((total, { size }) => total + size, 0) > limits.fileBytes) {
      const message = `Together, the matching files exceed the size limit of ${formatMegabytes(limits.fileBytes)} (--max-file-bytes).`;
      throw new Refusal("TOO_LARGE", { path: "path", message });
    }
    const isLastAttempt = attempt > MAX_VERSIONED_ATTEMPT_COUNT;
    const files = versions.map((file) =>
      isLastAttempt && getFileFormat(file.path) !== "parquet" ? toSnapshotVersion(file) : file,
    );
    try {
      const { relation, notes, jsonText } = await openRelation(
        call,
        createPlan({ type: "file", files, options }),
      );
      return { value: jsonText === undefined ? relation : JSON.parse(jsonText), notes };
    } catch (error) {
      if (isLastAttempt || !(error instanceof Refusal && error.code === "SOURCE_CHANGED")) throw error;
    }
  }
}
