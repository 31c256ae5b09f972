import { expect, test } from "vitest";
import { findImportViolations } from "../../scripts/check-imports.js";

const checkFile = (file: string, source: string) => findImportViolations({ [`src/${file}`]: source });

test.each([
  ["interfaces/cli/a.ts", 'import { b } from "../../store/b.ts";'],
  ["interfaces/rest/a.ts", 'import { b } from "../http/b.ts";'],
  ["dashboards/a.ts", 'import { b } from "../views/b.ts";'],
  ["check/a.ts", 'import { b } from "../browser/host/b.ts";'],
  ["browser/frame/a.ts", 'import { b } from "../../widgets/b.ts";'],
  ["browser/designer/a.ts", 'import type { B } from "../../app/b.ts";'],
  ["store/a.ts", 'import { join } from "node:path";'],
  ["values/a.ts", 'export const prefix = "node:";'],
  ["index.ts", 'export * from "./app/b.ts";'],
])("%s may contain %s", (file, source) => {
  expect(checkFile(file, source)).toEqual([]);
});

test.each([
  ["store/a.ts", 'import {\n  b,\n  type C,\n} from "../app/b.ts";'],
  ["store/a.ts", 'import type { B } from "../app/b.ts";'],
  ["store/a.ts", 'export { b } from "../app/b.ts";'],
  ["store/a.ts", 'export * as b from "../app/b.ts";'],
  ["store/a.ts", 'import "../app/b.ts";'],
  ["store/a.ts", 'const b = await import("../app/b.ts");'],
  ["app/a.ts", 'import { b } from "../index.ts";'],
  ["app/a.ts", 'import { b } from "../browser/frame/b.ts";'],
  ["views/a.ts", 'import { b } from "../browser/host/b.ts";'],
  ["check/a.ts", 'import { b } from "../widgets/b.ts";'],
  ["widgets/a.ts", 'import { b } from "../config/b.ts";'],
  ["widgets/a.ts", 'import { join } from "node:path";'],
  ["values/a.ts", 'import { join } from "node:path";'],
  ["browser/frame/a.ts", 'import type { B } from "../../app/b.ts";'],
  ["browser/designer/a.ts", 'import { b } from "../../app/b.ts";'],
])("%s may not contain %s", (file, source) => {
  expect(checkFile(file, source)).toEqual([expect.stringContaining("may not import")]);
});

test.each(["a.ts", "utilities/a.ts"])("%s is outside every tier", (file) => {
  expect(checkFile(file, "")).toEqual([`src/${file} is outside every tier.`]);
});

test("reports a file cycle that a type import closes", () => {
  expect(
    findImportViolations({
      "src/app/a.ts": 'import { b } from "./b.ts";',
      "src/app/b.ts": 'import { c } from "./c.ts";',
      "src/app/c.ts": 'import type { B } from "./b.ts";',
    }),
  ).toEqual(["File cycle: src/app/b.ts → src/app/c.ts → src/app/b.ts"]);
});

test.each([
  ["views", "dashboards"],
  ["interfaces/mcp", "interfaces/http"],
])("reports a cycle between %s and %s that is no file cycle", (first, second) => {
  const createImport = (directory: string) => `import { b } from "../${directory.split("/").at(-1)}/b.ts";`;
  expect(
    findImportViolations({
      [`src/${first}/a.ts`]: createImport(second),
      [`src/${second}/a.ts`]: createImport(first),
    }),
  ).toEqual([
    `Directory cycle: src/${first}/a.ts imports src/${second}/b.ts; src/${second}/a.ts imports src/${first}/b.ts`,
  ]);
});
