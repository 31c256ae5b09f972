// Enforces the import rules of docs/architecture.md. Type imports and dynamic imports count.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { listFiles, projectRoot } from "./project.js";

/** A directory of src/ may import its own tier and later tiers. */
const TIERS = [
  ["interfaces"],
  ["app"],
  ["dashboards", "views", "check", "auth"],
  ["data", "actions", "catalog"],
  ["widgets", "store", "network"],
  ["values", "config", "common"],
];

/** Directories that may import only the listed ones, whatever their tier. */
const ALLOWLISTS = new Map([
  ["browser", ["browser/host", "widgets", "values", "common"]],
  ["widgets", ["values", "common"]],
  ["values", ["common"]],
  ["check", ["browser/host", "network", "values", "config", "common"]],
]);

/** These run in browsers, so they import no `node:` module. */
const PORTABLE_DIRECTORIES = ["browser", "widgets", "values"];

const ENTRY_POINT_DIRECTORIES = new Map([
  ["src/index.ts", "interfaces/library"],
  ["src/jsx-runtime.ts", "dashboards"],
]);

const IMPORT_PATTERN =
  /^(?:import|export)( type)?\s(?:[\w\s{},*$]*?from\s)?"([^"]+)"|\bimport\(\s*"([^"]+)"\s*\)/gm;

/** @typedef {{ file: string, target: string, isTypeOnly: boolean }} Import `target` is a project path or a package. */

/** @type {(file: string, source: string) => Import[]} */
function parseImports(file, source) {
  return [...source.matchAll(IMPORT_PATTERN)].map(([, typeKeyword, staticSpecifier, dynamicSpecifier]) => {
    const specifier = staticSpecifier ?? dynamicSpecifier ?? "";
    const target = specifier.startsWith(".") ? posix.join(posix.dirname(file), specifier) : specifier;
    return { file, target, isTypeOnly: typeKeyword !== undefined };
  });
}

/**
 * Returns the directory that the rules apply to: the first level of src/, or the second in interfaces/ and browser/.
 * @param {string} file
 */
function getDirectory(file) {
  return (
    ENTRY_POINT_DIRECTORIES.get(file) ??
    file.match(/^src\/((?:(?:interfaces|browser)\/)?[^/]+)\//)?.[1] ??
    file
  );
}

/** @param {string} directory */
const getTopLevel = (directory) => directory.replace(/\/.*/, "");

/** @param {string} directory */
const getTierIndex = (directory) => TIERS.findIndex((tier) => tier.includes(getTopLevel(directory)));

/** @param {Import} entry */
function isImportAllowed({ file, target, isTypeOnly }) {
  const from = getDirectory(file);
  if (target.startsWith("node:")) return !PORTABLE_DIRECTORIES.includes(getTopLevel(from));
  if (!target.startsWith("src/")) return true;
  const to = getDirectory(target);
  // The designer is a client of the server, and imports the types of its responses.
  if (from === to || (from === "browser/designer" && isTypeOnly)) return true;
  const allowlist = ALLOWLISTS.get(getTopLevel(from));
  if (allowlist) return allowlist.includes(to);
  if (to === "browser/host") return getTierIndex(from) < getTierIndex("check");
  return getTierIndex(from) <= getTierIndex(to);
}

/**
 * Returns one cycle for each back edge of a depth-first search, as the imports that form it.
 * @param {Import[]} imports
 * @param {(file: string) => string} getNode Maps a file to its node in the graph.
 */
function findCycles(imports, getNode) {
  const importsByNode = Map.groupBy(imports, ({ file }) => getNode(file));
  /** @type {Import[][]} */
  const cycles = [];
  const visited = new Set();
  /** @type {(node: string, path: Import[]) => void} */
  function visitNode(node, path) {
    const startIndex = path.findIndex(({ file }) => getNode(file) === node);
    if (startIndex >= 0) cycles.push(path.slice(startIndex));
    if (visited.has(node)) return;
    visited.add(node);
    const edges = new Map(importsByNode.get(node)?.map((entry) => [getNode(entry.target), entry]));
    edges.delete(node);
    for (const [next, entry] of edges) visitNode(next, [...path, entry]);
  }
  for (const node of importsByNode.keys()) visitNode(node, []);
  return cycles;
}

/**
 * Returns a message for each violation of the rules.
 * @param {Record<string, string>} sources Source text by project path.
 */
export function findImportViolations(sources) {
  const imports = Object.entries(sources).flatMap(([file, source]) => parseImports(file, source));
  const internalImports = imports.filter(({ target }) => target.startsWith("src/"));
  /** @param {Import} entry */
  const formatImport = ({ file, target }) => `${file} imports ${target}`;
  return [
    ...Object.keys(sources)
      .filter((file) => getTierIndex(getDirectory(file)) < 0 && !file.startsWith("src/browser/"))
      .map((file) => `${file} is outside every tier.`),
    ...imports
      .filter((entry) => !isImportAllowed(entry))
      .map((entry) => `${formatImport(entry)}, which ${getDirectory(entry.file)} may not import.`),
    ...findCycles(internalImports, (file) => file).map(
      (cycle) => `File cycle: ${[...cycle, ...cycle.slice(0, 1)].map(({ file }) => file).join(" → ")}`,
    ),
    // A forbidden import is already reported, and would close many cycles.
    ...findCycles(internalImports.filter(isImportAllowed), getDirectory).map(
      (cycle) => `Directory cycle: ${cycle.map(formatImport).join("; ")}`,
    ),
  ];
}

if (import.meta.main) {
  const files = listFiles("src", /\.tsx?$/);
  const violations = findImportViolations(
    Object.fromEntries(files.map((file) => [file, readFileSync(join(projectRoot, file), "utf8")])),
  );
  console.log(violations.join("\n") || `The imports of ${files.length} files follow the rules.`);
  process.exitCode = violations.length > 0 ? 1 : 0;
}
