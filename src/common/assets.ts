import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const assetCache = new Map<string, string>();

export const version: string = require("#package").version;

/** Resolves `name`, a path below `dist/`. The result is the same from the source and from a bundle. */
export function resolveAssetPath(name: string): string {
  return require.resolve(`#dist/${name}`);
}

export function readAsset(name: string): string {
  const text = assetCache.get(name) ?? readFileSync(resolveAssetPath(name), "utf8");
  assetCache.set(name, text);
  return text;
}
