import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { toHtml } from "../../src/widgets/html.ts";
import {
  callRenderView,
  createDirectoryWithFiles,
  createRowLayout,
  findElements,
  getCellElements,
  getTextContent,
  LAB_MODULE,
  resolveProjectPath,
} from "../support/dashboards.ts";
import {
  callTool,
  connectStdioClient,
  parseResultJson,
  runCli,
  startServer,
  type TestServer,
} from "../support/server.ts";

let server: TestServer;
let client: any;

beforeAll(async () => {
  server = await startServer(["--demo", "--module", LAB_MODULE]);
  client = await server.client({ key: await server.createKey() });
});

const getHtml = (result: any) => toHtml(getCellElements(result)[0].children[0]);

describe("a module widget", () => {
  test("gets the keys and its cell's props, in which keys may be read", async () => {
    const layout = createRowLayout({ widget: "lab:value", props: { unit: { $key: "unit" } } });
    const result = await callRenderView(client, { keys: { "lab:value": 0, unit: "K" }, layout });
    expect(getHtml(result)).toBe("<div><b>0</b> K</div>");
    expect(getCellElements(result)[0].attrs.style).toBe("--wg-span:4");
  });

  test("keeps data from becoming markup, script or style", async () => {
    const props = {
      url: "java\tscript:alert(1)",
      label: { tag: "h1", children: ["<b>"] },
      colour: "red;position:fixed",
    };
    expect(
      getHtml(await callRenderView(client, { layout: createRowLayout({ widget: "lab:link", props }) })),
    ).toBe(
      '<p style="font-weight:600"><a>{&quot;tag&quot;:&quot;h1&quot;,&quot;children&quot;:[&quot;&lt;b&gt;&quot;]}</a><img alt=""></p>',
    );
    const safe = { url: "https://example.com/", label: "Home", colour: "red" };
    expect(
      getHtml(await callRenderView(client, { layout: createRowLayout({ widget: "lab:link", props: safe }) })),
    ).toContain('<p style="color:red;font-weight:600"><a href="https://example.com/">');
  });

  test("embeds a table that stays live, on the data that the result already holds", async () => {
    const { structuredContent } = await callRenderView(client, {
      keys: { rows: [{ n: 1 }] },
      layout: createRowLayout({ widget: "lab:nested" }),
    });
    const [table] = findElements(structuredContent.tree, (element) => element.live);
    expect(table.live.kind).toBe("table");
    expect(table.live.at.slice(-2)).toEqual(["keys", "rows"]);
  });
});

describe("access", () => {
  const getAccessibleParts = async (client: any) => ({
    apps: parseResultJson(await callTool(client, "get-framework-manifest")).activeApps,
    step: !(await callRenderView(client, { steps: [{ id: "a", step: "lab:echo" }], layout: [] })).isError,
    widget: !(await callRenderView(client, { layout: createRowLayout({ widget: "lab:link" }) })).isError,
  });

  test("a module needs a key unless it is public, and a key may be limited to some", async () => {
    const limited = await server.client({ key: await server.createKey("read", { modules: ["annex"] }) });
    expect(await getAccessibleParts(client)).toEqual({
      apps: ["articles", "orders", "lab", "annex"],
      step: true,
      widget: true,
    });
    expect(await getAccessibleParts(limited)).toEqual({
      apps: ["articles", "orders", "annex"],
      step: false,
      widget: false,
    });
    expect(await getAccessibleParts(await server.client())).toEqual({
      apps: ["articles", "orders"],
      step: false,
      widget: false,
    });
  });

  test("no suggestion discloses a hidden module, and no manifest its configuration", async () => {
    const result = await callRenderView(await server.client(), {
      steps: [{ id: "a", step: "lab:ech" }],
      layout: createRowLayout({ widget: "x" }),
    });
    expect(JSON.stringify(result)).not.toMatch(/lab:(echo|link)/);
    expect(JSON.stringify(await callTool(client, "get-framework-manifest"))).not.toContain("not-for-callers");
  });

  test.each([
    { step: "lab:private" },
    { step: "file:read", args: { path: "a.csv" } },
    { step: "mcp:call", args: { server: "a", tool: "b" } },
    { step: "action:run", args: { action: "a" } },
  ])("$step needs the scope execute", async (step) => {
    const { isError, content } = await callRenderView(client, { steps: [{ id: "a", ...step }], layout: [] });
    expect([isError, content[0].text]).toEqual([
      true,
      expect.stringContaining('needs a key with the "execute" scope'),
    ]);
  });
});

describe("loading", () => {
  const createModuleSource = (name: string) =>
    `defineModule({ name: "${name}", widgets: [{ id: "${name}:hi", requires: [], size: "full", render: () => "Hi from ${name}" }] })`;
  const imports = 'import { defineModule } from "vitrine-mcp";';

  test("takes JavaScript, TypeScript and JSX from a directory that has no copy of the package", async () => {
    const directory = createDirectoryWithFiles({
      "esm.mjs": `${imports} export default ${createModuleSource("esm")};`,
      "cjs.cjs": `const { defineModule } = require("vitrine-mcp"); module.exports = ${createModuleSource("cjs")};`,
      "typed.ts": `${imports} const module: object = ${createModuleSource("typed")}; export default module;`,
    });
    copyFileSync(resolveProjectPath("examples/modules/disk.tsx"), join(directory, "disk.tsx"));
    const files = ["esm.mjs", "cjs.cjs", "typed.ts", "disk.tsx"];
    const result = await callRenderView(
      await connectStdioClient(files.flatMap((file) => ["--module", join(directory, file)])),
      {
        steps: [{ id: "disk", step: "disk:measure" }],
        layout: createRowLayout(...["esm", "cjs", "typed"].map((name) => ({ widget: `${name}:hi` })), {
          widget: "disk:space",
          props: { warnBelowGb: 1e9 },
        }),
      },
    );
    expect(getCellElements(result).map(getTextContent)).toEqual([
      "Hi from esm",
      "Hi from cjs",
      "Hi from typed",
      expect.stringMatching(/work is nearly full.*Disk space/),
    ]);
  });

  test.each([
    ["export const other = 1;", "is not a module"],
    ["export default {", "did not load"],
    ['export default { name: "data" };', "These names are taken"],
    ['export default { name: "orders" };', 'The module "orders" is defined twice'],
    [
      'export default { name: "a", widgets: [{ id: "b:c", requires: [], size: "full", render() {} }] };',
      'must start with "a:"',
    ],
  ])("stops start-up and says why: %s", async (text, words) => {
    const file = join(createDirectoryWithFiles({ "module.ts": text }), "module.ts");
    const { code, stderr } = await runCli(["stdio", "--demo", "--module", file]);
    expect([code, stderr]).toEqual([1, expect.stringContaining(words)]);
  });
});
