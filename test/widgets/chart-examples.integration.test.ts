import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { runCli } from "../support/server.ts";

const path = (name: string) => fileURLToPath(new URL(`../../${name}`, import.meta.url));

test.each([
  ["revenue", "€93,700"],
  ["metrics", "17.0%"],
])("the %s example in the docs renders", async (name, expected) => {
  const file = path(`examples/charts/${name}.json`);
  expect(readFileSync(path("docs/charts.md"), "utf8")).toContain(readFileSync(file, "utf8"));
  const { stdout, code } = await runCli(["render", file]);
  expect(code).toBe(0);
  expect(stdout).toContain(expected);
});
