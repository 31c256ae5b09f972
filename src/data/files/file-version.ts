// Identifies the content of a file by its metadata, so that a cached table is never served for a changed file.
import { randomUUID } from "node:crypto";
import type { BigIntStats } from "node:fs";
import { lstat } from "node:fs/promises";
import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { getErrorMessage, Refusal } from "../../common/errors.ts";
import type { FileVersion } from "../plan.ts";

/** File times come from a clock that ticks every 16 ms or faster. */
const CLOCK_TICK_MS = 25;
/** The tick of a file system that stores whole seconds. FAT's is two seconds. */
const COARSE_CLOCK_TICK_MS = 2100;
const SNAPSHOT_PREFIX = "snapshot ";
/** Covers the start of the engine and a wait in its queue. */
const SNAPSHOT_VALIDITY_MS = 30_000;

const formatVersion = ({ dev, ino, size, mtimeNs, ctimeNs }: BigIntStats) =>
  [dev, ino, size, mtimeNs, ctimeNs].join();

/**
 * Returns the version of the file at the real path `path`. It waits until the clock tick of the last change is over,
 * so that any change after the content is read gives another version.
 */
export async function getFileVersion(path: string): Promise<FileVersion> {
  const checkedAt = Date.now();
  const stats = await lstat(path, { bigint: true }).catch((error) => {
    const message = `Cannot open the file: ${getErrorMessage(error)}.`;
    throw new Refusal("UNREADABLE_FILE", { path: "path", message, cause: error });
  });
  if (!stats.isFile()) {
    const message = `"${basename(path)}" is not an ordinary file.`;
    throw new Refusal("UNREADABLE_FILE", { path: "path", message });
  }
  const changedAtNs = stats[stats.mtimeNs > stats.ctimeNs ? "mtimeNs" : "ctimeNs"];
  const tickMs = changedAtNs % 1_000_000_000n === 0n ? COARSE_CLOCK_TICK_MS : CLOCK_TICK_MS;
  const ageMs = checkedAt - Number(changedAtNs / 1_000_000n);
  if (ageMs < tickMs) await setTimeout(tickMs - Math.max(0, ageMs));
  return { path, version: formatVersion(stats), size: Number(stats.size) };
}

/** For a file that changes faster than it loads, such as a log. The loader reads a copy, and only now. */
export function toSnapshotVersion(file: FileVersion): FileVersion {
  return { ...file, version: `${SNAPSHOT_PREFIX}${Date.now()} ${randomUUID()}` };
}

export function isLoadableSnapshot({ version }: FileVersion): boolean {
  return (
    version.startsWith(SNAPSHOT_PREFIX) && Date.now() - Number(version.split(" ")[1]) < SNAPSHOT_VALIDITY_MS
  );
}

/** Throws `SOURCE_CHANGED` if one of `files` no longer has its version. */
export async function assertFilesUnchanged(files: readonly FileVersion[]): Promise<void> {
  async function assertUnchanged({ path, version }: FileVersion): Promise<void> {
    const stats = await lstat(path, { bigint: true }).catch(() => undefined);
    if (!stats || formatVersion(stats) !== version)
      throw new Refusal("SOURCE_CHANGED", {
        message: "The data file has changed. Refresh to read it again.",
      });
  }
  await Promise.all(files.map(assertUnchanged));
}
