import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createTempDirectory } from "../../support/cleanup.ts";
import { runCli } from "../../support/server.ts";
import "../../../examples/check/app.test.ts";

const cwd = fileURLToPath(new URL("../../../examples/check", import.meta.url));

test("the workflow's command passes on the example, and writes what the workflow uploads", async () => {
  const { steps } = parse(readFileSync(join(cwd, "github-actions.yml"), "utf8")).jobs.check;
  const [, , ...args] = steps.find((step: any) => step.name === "Check").run.split(" ");
  const outputDirectory = createTempDirectory();
  const uploadPath = `${steps.at(-1).with.path}/`;
  const redirectedArgs = args.map((argument: string) =>
    argument.startsWith(uploadPath) ? join(outputDirectory, argument.slice(uploadPath.length)) : argument,
  );
  const { code, stdout } = await runCli(redirectedArgs, { cwd });
  expect(stdout).toContain("0 errors, 0 warnings");
  expect(code).toBe(0);
  expect(readdirSync(outputDirectory)).toEqual(
    expect.arrayContaining(["junit.xml", "app.png", "app.dark.png"]),
  );
});
