import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { publint } from "publint";
import { beforeAll, describe, expect, test } from "vitest";
import { registerCleanup } from "../support/cleanup.ts";
import { resolveProjectPath } from "../support/dashboards.ts";
import {
  createEmptyProject,
  createGitRepository,
  env,
  packTarball,
  runShellCommand,
} from "../support/package.ts";
import { callTool, connectHttpClient, stopProcess } from "../support/server.ts";

/** An install is mostly downloading and unpacking, which is slow on a loaded machine. */
const timeout = 600_000;
const VITRINE = "npm exec --no -- vitrine";

const CONSUMER = `
import { createVitrine, defineWidget, renderHtml } from "vitrine-mcp";
import { findChromium, type ServerTarget } from "vitrine-mcp/check";

const widget = defineWidget({ id: "my:note", description: "A note.", requires: [], size: "half", render: () => <p>Ghent</p> });
// @ts-expect-error A kind is named by text.
const misuse = () => renderHtml({ kind: 1, data: {} });
// @ts-expect-error There is no such transport.
const target: ServerTarget = { transport: "pigeon" };
// @ts-expect-error An element is a tree.
const count: number = <p />;

console.log(JSON.stringify([typeof createVitrine, typeof findChromium, <b>Ghent</b>, renderHtml({ kind: "card", data: { title: "Ghent" } })]));
`;

async function expectCheckToPass(directory: string) {
  cpSync(resolveProjectPath("examples/check"), join(directory, "app"), { recursive: true });
  expect(
    await runShellCommand(directory, `${VITRINE} check --tool show-stock --json -- node app/server.js`),
  ).toContain("12 crates in stock");
}

async function expectToServeAndRender(directory: string) {
  writeFileSync(join(directory, "ports.csv"), `port,crates\n${"Ghent,12\n".repeat(20_000)}`);
  await runShellCommand(directory, `${VITRINE} render ports.csv --out ports.html`);
  expect(readFileSync(join(directory, "ports.html"), "utf8")).toContain("Ghent");

  const cli = join(directory, "node_modules/vitrine-mcp/dist/cli.js");
  const server = spawn(process.execPath, [cli, "serve", "--port", "0"], { cwd: directory, env });
  registerCleanup(() => stopProcess(server));
  const [url] = String(await once(server.stdout, "data")).match(/http:\/\/[^/]+/);
  const result = await callTool(await connectHttpClient(url), "render_widget", {
    widget: "card",
    data: { title: "Ghent" },
  });
  expect((await fetch(result.structuredContent.viewUrl)).status).toBe(200);
}

async function expectLibraryToImport(directory: string) {
  const compilerOptions = {
    module: "nodenext",
    target: "esnext",
    strict: true,
    skipLibCheck: true,
    jsx: "react-jsx",
    jsxImportSource: "vitrine-mcp",
    types: ["node"],
    typeRoots: [resolveProjectPath("node_modules/@types")],
  };
  writeFileSync(join(directory, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["use.tsx"] }));
  writeFileSync(join(directory, "use.tsx"), CONSUMER);
  await runShellCommand(directory, `node "${resolveProjectPath("node_modules/typescript/bin/tsc")}"`);
  const output = JSON.parse(await runShellCommand(directory, "node use.js"));
  expect(output).toMatchObject(["function", "function", { tag: "b" }, expect.stringContaining("Ghent")]);
}

describe("from the tarball, with install scripts blocked", { timeout }, () => {
  let [tarballPath, directory] = ["", ""];
  beforeAll(async () => {
    tarballPath = await packTarball();
    directory = createEmptyProject();
    await runShellCommand(directory, `npm install --ignore-scripts "${tarballPath}"`);
  }, timeout);

  test("publint finds nothing", async () => {
    const { messages } = await publint({
      pack: { tarball: new Uint8Array(readFileSync(tarballPath)).buffer },
      strict: true,
    });
    expect(messages).toEqual([]);
  });

  test("the files add up to under 220 MB", () => {
    const modules = join(directory, "node_modules");
    const files = readdirSync(modules, { recursive: true, encoding: "utf8" });
    const bytes = files
      .map((path) => statSync(join(modules, path)))
      .reduce((sum, stat) => sum + (stat.isFile() ? stat.size : 0), 0);
    expect(bytes).toBeLessThan(220e6);
  });

  test("check works", () => expectCheckToPass(directory));

  test("both entry points and the JSX runtime import, with their types", () =>
    expectLibraryToImport(directory));

  test("it serves and renders", () => expectToServeAndRender(directory));

  test("no dependency has an install script", () => {
    const { packages } = JSON.parse(readFileSync(join(directory, "package-lock.json"), "utf8"));
    expect(Object.keys(packages)).toContain("node_modules/kysely");
    expect(Object.keys(packages).filter((name) => packages[name].hasInstallScript)).toEqual([]);
  });
});

test("from a git URL, it serves, renders, checks and imports", { timeout }, async () => {
  const directory = createEmptyProject();
  await runShellCommand(directory, `npm install "${await createGitRepository()}"`);
  await expectToServeAndRender(directory);
  await expectCheckToPass(directory);
  await expectLibraryToImport(directory);
});
