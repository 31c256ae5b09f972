// Use cases that back up and restore the whole store. A backup file is gzipped JSON Lines.
import { once } from "node:events";
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { z } from "zod";
import { requireOperator } from "../auth/permissions.ts";
import { getErrorMessage, Refusal } from "../common/errors.ts";
import { parseRequest } from "../common/validation.ts";
import {
  createInvalidBackupError,
  type RestoreResult,
  type RowCounts,
  restoreBackup,
  writeBackup,
} from "../store/backup.ts";
import type { StoreContext } from "./context.ts";

const createBackupSchema = z.object({ file: z.string() });
const restoreSchema = createBackupSchema.extend({ replace: z.boolean().optional() });

/** `JSON.stringify` does not escape U+2028 and U+2029, but `readline` treats them as line terminators. */
const escapeLineSeparators = (json: string) =>
  json.replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");

/** Writes `file` atomically. It fails if `file` exists. */
export async function createBackup(
  context: StoreContext,
  input: z.input<typeof createBackupSchema>,
): Promise<RowCounts> {
  requireOperator(context, "back up the store");
  const { file } = parseRequest(createBackupSchema, input);
  const { database } = context.services.store;
  if (existsSync(file))
    throw new Refusal("CONFLICT", { message: `${file} exists already. Choose another name.` });
  const temporaryFile = `${file}.${process.pid}.partial`;
  const gzip = createGzip({ level: 3 });
  const written = pipeline(gzip, createWriteStream(temporaryFile, { mode: 0o600, flush: true })).catch(
    (error) => {
      const reason = getErrorMessage(error).replace(temporaryFile, file);
      throw new Refusal("INVALID_FILE", { message: `${file} could not be written: ${reason}`, cause: error });
    },
  );
  const write = async (line: string) => {
    if (!gzip.write(`${escapeLineSeparators(line)}\n`))
      await Promise.race([written, once(gzip, "drain").catch(() => written)]);
  };
  try {
    const [counts] = await Promise.all([writeBackup(database, write).finally(() => gzip.end()), written]);
    await rename(temporaryFile, file);
    return counts;
  } finally {
    // A cleanup error must not replace the error that failed the backup.
    await written.catch(() => {});
    await rm(temporaryFile).catch(() => {});
  }
}

async function* readRecords(file: string): AsyncGenerator<unknown> {
  // `stream.compose` removes its error listener once the input has been written, but a truncated file fails later.
  const input = createGunzip().on("error", () => {});
  pipeline(createReadStream(file), input).catch(() => {});
  try {
    for await (const line of createInterface({ input })) yield JSON.parse(line);
  } catch (error) {
    throw createInvalidBackupError(`${file} could not be read as one (${getErrorMessage(error)})`);
  } finally {
    input.destroy();
  }
}

/** Fills the store from `file` in one transaction. A store that is not empty needs `replace`. */
export async function restoreFromBackup(
  context: StoreContext,
  input: z.input<typeof restoreSchema>,
): Promise<RestoreResult> {
  requireOperator(context, "restore the store");
  const { file, replace } = parseRequest(restoreSchema, input);
  // Checked first, or a mistyped `file` would get the advice to pass --replace.
  if (!existsSync(file)) throw createInvalidBackupError(`there is no file ${file}`);
  return restoreBackup(context.services.store.database, readRecords(file), { replace });
}
