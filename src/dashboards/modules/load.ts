import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { resolveAssetPath } from "../../common/assets.ts";
import { getErrorMessage, Refusal } from "../../common/errors.ts";
import type { ModuleDefinition } from "./define.ts";
import { assertModule, assertUniqueNames } from "./validate.ts";

interface ModuleSources {
  demo: boolean;
  /** Modules, or the files whose default export is a module or a list of them. */
  modules: readonly (object | string)[];
}

export async function loadModules({ demo, modules }: ModuleSources): Promise<ModuleDefinition[]> {
  const definitions: ModuleDefinition[] = demo ? [...(await import("../demo/index.ts")).demoModules] : [];
  for (const [index, source] of modules.entries()) {
    const isFile = typeof source === "string";
    for (const module of [isFile ? await importDefaultExport(source) : source].flat()) {
      assertModule(module, isFile ? `The default export of ${source}` : `modules[${index}]`);
      definitions.push(module);
    }
  }
  assertUniqueNames(
    definitions.map(({ name }) => name),
    "The module",
  );
  return definitions;
}

async function importDefaultExport(file: string): Promise<unknown> {
  const path = resolve(file);
  if (!existsSync(path))
    throw new Refusal("NOT_FOUND", { path: "module", message: `There is no module file at ${path}.` });
  const { createJiti } = await import("jiti");
  const jiti = createJiti(path, {
    // The file may be in a directory from which this package does not resolve.
    alias: {
      "vitrine-mcp/jsx-runtime": resolveAssetPath("jsx-runtime.js"),
      "vitrine-mcp/check": resolveAssetPath("check.js"),
      "vitrine-mcp": resolveAssetPath("index.js"),
    },
    jsx: { runtime: "automatic", importSource: "vitrine-mcp" },
    // The cache would fall back to the shared temporary directory, where another user could plant code.
    fsCache: false,
  });
  try {
    return await jiti.import(path, { default: true });
  } catch (error) {
    throw new Refusal("INVALID_MODULE", {
      path: "module",
      message: `The module ${file} did not load: ${getErrorMessage(error)}`,
      cause: error,
    });
  }
}
