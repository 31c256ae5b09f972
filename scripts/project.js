import { readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("..", import.meta.url));

/**
 * Returns the files in `directory` whose path matches `pattern`: sorted, relative to the root, with forward slashes.
 * @param {string} directory
 * @param {RegExp} pattern
 */
export function listFiles(directory, pattern) {
  return readdirSync(join(projectRoot, directory), { recursive: true, encoding: "utf8" })
    .map((file) => `${directory}/${file.split(sep).join("/")}`)
    .filter((file) => pattern.test(file))
    .sort();
}
