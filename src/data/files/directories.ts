// Which files `file:read` may open: data files under a `--files` directory, with links resolved.
import type { Dirent } from "node:fs";
import { opendir, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { Refusal } from "../../common/errors.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import { pluralizeCount, quoteValues } from "../../common/text.ts";
import { getFileFormat } from "./formats.ts";

export interface ListedFile {
  /** The `path` for `file:read`. */
  path: string;
  bytes: number;
}

export const MAX_LISTED_COUNT = 100;
const MAX_LISTING_ENTRY_COUNT = 5000;
const MAX_MATCH_COUNT = 1000;
const MAX_GLOB_ENTRY_COUNT = 100_000;
const GRANT_ADVICE = "To allow a directory, start Vitrine with --files DIR, or --files ACCOUNT=DIR.";
const WILDCARD = /[*?]/;

/** Hidden files and directories count as outside, because programs keep their secrets there. */
function isInsideDirectory(directory: string, path: string): boolean {
  const relativePath = relative(directory, path);
  return !isAbsolute(relativePath) && !relativePath.split(sep).some((part) => part.startsWith("."));
}

const findRealPath = (path: string) => realpath(path).catch(() => undefined);
/** Excel keeps a lock file `~$name.xlsx` beside an open workbook. */
const isSkipped = ({ name }: Dirent) => /^(?:\.|~\$|node_modules$)/.test(name);

async function* readEntries(directory: string): AsyncGenerator<Dirent> {
  yield* await opendir(directory).catch(() => []);
}

/** `*` is any text and `?` any character. It takes at most the product of the two lengths in steps. */
function matchesWildcards(name: string, pattern: string): boolean {
  let [nameIndex, patternIndex, starIndex, retryIndex] = [0, 0, -1, 0];
  while (nameIndex < name.length) {
    const symbol = pattern[patternIndex];
    if (symbol === "*") [starIndex, retryIndex] = [patternIndex++, nameIndex];
    else if (symbol === "?" || symbol === name[nameIndex])
      [nameIndex, patternIndex] = [nameIndex + 1, patternIndex + 1];
    else if (starIndex === -1) return false;
    else [nameIndex, patternIndex] = [++retryIndex, starIndex + 1];
  }
  return !/[^*]/.test(pattern.slice(patternIndex));
}

/** Returns the data files under `baseDirectory` that match `segments`. It enters no linked or hidden directory. */
async function expandGlob(baseDirectory: string, segments: readonly string[]): Promise<string[]> {
  const matches: string[] = [];
  /** `**` also matches no directory. */
  const skipGlobstars = (index: number): number[] =>
    segments[index] === "**" && index < segments.length - 1 ? [index, ...skipGlobstars(index + 1)] : [index];
  const queue = [{ directory: baseDirectory, indexes: skipGlobstars(0) }];
  let entryCount = 0;
  for (const { directory, indexes } of queue) {
    for await (const entry of readEntries(directory)) {
      if (++entryCount > MAX_GLOB_ENTRY_COUNT || matches.length > MAX_MATCH_COUNT) {
        const message = `A pattern may match ${pluralizeCount(MAX_MATCH_COUNT, "file")}, in directories of ${pluralizeCount(MAX_GLOB_ENTRY_COUNT, "item")}. Narrow it.`;
        throw new Refusal("TOO_LARGE", { path: "path", message });
      }
      if (isSkipped(entry)) continue;
      const path = join(directory, entry.name);
      const matched = indexes.filter((index) => matchesWildcards(entry.name, segments[index] ?? ""));
      if (entry.isDirectory()) {
        const next = matched.flatMap((index) => skipGlobstars(segments[index] === "**" ? index : index + 1));
        const remaining = [...new Set(next)].filter((index) => index < segments.length);
        if (remaining.length > 0) queue.push({ directory: path, indexes: remaining });
      } else if (matched.includes(segments.length - 1) && getFileFormat(path)) matches.push(path);
    }
  }
  return matches.sort(new Intl.Collator("en", { numeric: true }).compare);
}

/** Returns the real paths that `path` names: one file, or a glob's matches. Each directory is tried in turn. */
export async function locateFiles(path: string, directories: readonly string[]): Promise<string[]> {
  if (directories.length === 0) {
    const message = `This account may read no directory. ${GRANT_ADVICE}`;
    throw new Refusal("FILE_NOT_ALLOWED", { path: "path", message });
  }
  const realDirectories = (await Promise.all(directories.map(findRealPath))).filter(
    (real) => real !== undefined,
  );
  const roots = [...directories.map((directory) => resolve(directory)), ...realDirectories];
  const createOutsideError = (subject: string) =>
    new Refusal("FILE_NOT_ALLOWED", {
      path: "path",
      message: `${subject} is hidden, or outside the directories that may be read (${directories.join(", ")}). ${GRANT_ADVICE}`,
    });

  async function resolveLinks(candidate: string, subject = `"${path}"`): Promise<string | undefined> {
    const real = await findRealPath(candidate);
    if (!real || realDirectories.some((directory) => isInsideDirectory(directory, real))) return real;
    throw createOutsideError(subject);
  }

  async function findMatches(candidate: string, root: string): Promise<string[]> {
    const segments = relative(root, candidate).split(sep);
    const wildcardIndex = segments.findIndex((segment) => WILDCARD.test(segment));
    const base =
      wildcardIndex !== -1 && (await resolveLinks(join(root, ...segments.slice(0, wildcardIndex))));
    if (!base) return [];
    const matches = await expandGlob(base, segments.slice(wildcardIndex));
    const realPaths = await Promise.all(
      matches.map((match) => resolveLinks(match, `The match "${relative(base, match)}"`)),
    );
    // A link such as `latest.csv` would otherwise count its target's rows twice.
    return [...new Set(realPaths)].filter((real) => real !== undefined);
  }

  // Nothing outside is accessed, so that a refusal does not reveal what exists there.
  const candidates = directories.flatMap((directory) => {
    const candidate = resolve(directory, path);
    const root = roots.find((other) => isInsideDirectory(other, candidate));
    return root ? { candidate, root } : [];
  });
  if (candidates.length === 0) throw createOutsideError(`"${path}"`);
  for (const { candidate, root } of candidates) {
    const real = await resolveLinks(candidate);
    const realPaths = real ? [real] : await findMatches(candidate, root);
    if (realPaths.length > 0) return realPaths;
  }
  const knownPaths = (await listFiles(directories)).map((file) => file.path);
  const available =
    knownPaths.length > 0
      ? `The files are ${quoteValues(knownPaths)}.`
      : `${directories.join(", ")} has no data files.`;
  throw new Refusal("FILE_NOT_FOUND", {
    path: "path",
    message: `There is no file "${path}".${formatSuggestion(path, knownPaths)} ${available}`,
  });
}

/** Lists up to 100 data files, breadth first. It follows no links. */
export async function listFiles(directories: readonly string[]): Promise<ListedFile[]> {
  const sizesByPath = new Map<string, number>();
  const queue = directories.map((root) => ({ root, prefix: "" }));
  let entryCount = 0;
  search: for (const { root, prefix } of queue) {
    for await (const entry of readEntries(join(root, prefix))) {
      if (++entryCount > MAX_LISTING_ENTRY_COUNT || sizesByPath.size === MAX_LISTED_COUNT) break search;
      if (isSkipped(entry)) continue;
      const path = prefix + entry.name;
      if (entry.isDirectory()) queue.push({ root, prefix: `${path}/` });
      if (!entry.isFile() || !getFileFormat(path)) continue;
      const stats = await stat(join(root, path)).catch(() => undefined);
      // A relative path that an earlier directory also has would name that directory's file.
      if (stats) sizesByPath.set(sizesByPath.has(path) ? resolve(root, path) : path, stats.size);
    }
  }
  return [...sizesByPath]
    .map(([path, bytes]) => ({ path, bytes }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}
