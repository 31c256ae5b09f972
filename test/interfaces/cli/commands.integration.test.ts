import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, test } from "vitest";
import { createTempDirectory } from "../../support/cleanup.ts";
import { callTool, runCli, spawnServer, stopProcess } from "../../support/server.ts";

function createTempFile(name: string, content: unknown) {
  const file = join(createTempDirectory(), name);
  writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  return file;
}

test.each([
  [["paint"], {}, "unknown command"],
  [["serve", "--port", "http"], {}, "whole number"],
  [["serve"], { VITRINE_PORT: "-1" }, "VITRINE_PORT"],
  [["serve"], { VITRINE_REQUIRE_KEY: "maybe" }, "VITRINE_REQUIRE_KEY"],
  [["serve", "--trust-origin", "localhost"], {}, "origin"],
  [["serve", "--files", "no-such-directory"], {}, "no such file or directory"],
  [["connect", "cursor", "--files", process.execPath], {}, "Give the directory"],
  [["serve", "--public-url", "https://v.example/vitrine"], {}, "leave out the path: https://v.example"],
  [["key", "list"], { VITRINE_DATABASE_URL: "vitrine.db" }, "For SQLite, use --data"],
  [["key", "create", "--scopes", "write"], {}, "read, execute, check, manage"],
  [["connect", "emacs"], {}, "claude-desktop"],
])("a usage error exits with 2: %j %j", async (args, env, expectedText) => {
  expect(await runCli(args, { env })).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(expectedText),
  });
});

describe("serve", () => {
  test("a port in use is reported in one line", async () => {
    const { port } = new URL((await spawnServer()).url);
    const { code, stderr } = await runCli(["serve", "--port", port]);
    expect(code).toBe(1);
    expect(stderr).toMatch(new RegExp(`^vitrine: Port ${port} is in use.*--port\\.\\n$`));
  });

  test.each(["serve", "stdio"])("%s reports an unwritable data directory in one line", async (command) => {
    const { code, stderr } = await runCli([command, "--data", join(createTempFile("file", ""), "below")]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/^vitrine: Cannot write to the data directory .*--data DIR\.\n$/);
  });

  test.skipIf(process.platform === "win32")("the demo's commands work as printed", async () => {
    const server = await spawnServer(["--demo"]);
    await expect.poll(server.output).toContain(" check ");
    const [show, compose, check] = (server.output().match(/^ {2}\S.*$/gm) ?? []).map((line) =>
      execSync(line, { encoding: "utf8", stdio: "pipe" }),
    );
    for (const response of [show, compose]) {
      expect((await fetch(JSON.parse(response).result.structuredContent.viewUrl)).status).toBe(200);
    }
    expect(check).toContain("render_widget");
    expect((await server.cli(["server", "list"])).stdout).toContain(`${server.url}/mcp`);
    expect(await stopProcess(server.process)).toBe(0);
  });
});

test("keys and accounts are created, listed and removed", async () => {
  const env = { VITRINE_DATA: createTempDirectory() };
  const runOnStore = (...args: string[]) => runCli(args, { env });
  expect((await runOnStore("key", "create", "--account", "team")).stderr).toContain(
    "vitrine account add team",
  );
  await runOnStore("account", "add", "team");
  const { stdout } = await runOnStore(
    "key",
    "create",
    "--account",
    "team",
    "--scopes",
    "check,execute",
    "--label",
    "CI",
  );
  expect(stdout).toMatch(/^wgk_[0-9a-f]{64}\n$/);

  const listing = (await runOnStore("key", "list", "--account", "team")).stdout;
  expect(listing).toMatch(/read,execute,check .* never +CI/);
  expect(listing).not.toContain(stdout.trim());
  const id = listing.match(/key_\w+/)?.[0] ?? "";
  expect((await runOnStore("key", "revoke", id)).code).toBe(1);
  expect((await runOnStore("key", "revoke", id, "--account", "team")).code).toBe(0);

  await runOnStore("account", "remove", "team");
  expect((await runOnStore("account", "list")).stdout).not.toContain("team");
  expect((await runOnStore("account", "remove", "team")).stderr).toContain("See: vitrine account list");
  expect((await runOnStore("restore", "mistyped.gz")).stderr).toContain("there is no file mistyped.gz");
});

describe("connect", () => {
  test("its config starts a server from any directory and with no PATH", async () => {
    const cwd = createTempDirectory();
    const { stdout } = await runCli(["connect", "claude-code", "--data", "store", "--demo", "--files", "."], {
      cwd,
    });
    const { command, args } = JSON.parse(stdout).mcpServers.vitrine;
    expect(
      [command, args[0], args[args.indexOf("--data") + 1], args[args.indexOf("--files") + 1]].every(
        isAbsolute,
      ),
    ).toBe(true);

    const client = new Client({ name: "test", version: "1" });
    await client.connect(
      new StdioClientTransport({ command, args, env: { PATH: "" }, cwd: createTempDirectory() }),
    );
    const { structuredContent } = await callTool(client, "render_widget", { widget: "card", data: {} });
    await client.close();
    expect(structuredContent).toHaveProperty("digest");
  });

  test.each([
    [["claude.ai", "--files", "."], {}, "A URL cannot carry --files"],
    [["chatgpt", "--public-url", "http://localhost:3010"], {}, "needs a public https address"],
    [["claude-desktop", "--public-url", "https://v.example"], {}, "Add custom connector"],
    [["cursor", "--key", "wgk_1"], {}, "The key is left out"],
    [["cursor"], { VITRINE_SECRET_KEY: "sealed" }, "VITRINE_SECRET_KEY"],
  ])("it reports what the config omits: %j %j", async (args, env, expectedText) => {
    const { stdout, stderr } = await runCli(["connect", ...args], { env });
    expect(stderr).toContain(expectedText);
    expect(stdout).not.toMatch(/wgk_1|sealed/);
  });

  test("each host gets its own config format", async () => {
    const getConfig = async (...args: string[]) => (await runCli(["connect", ...args])).stdout.trim();
    const remote = ["--public-url", "https://v.example", "--key", "wgk_1"];
    expect(JSON.parse(await getConfig("VS Code")).servers.vitrine.type).toBe("stdio");
    expect(JSON.parse(await getConfig("claude-desktop")).mcpServers.vitrine.args).toContain("lean");
    expect(JSON.parse(await getConfig("cursor", ...remote)).mcpServers.vitrine).toMatchObject({
      url: "https://v.example/mcp?results=lean",
      headers: { "x-api-key": `\${env:VITRINE_API_KEY}` },
    });
    expect(await getConfig("claude.ai", ...remote)).toBe("https://v.example/mcp?results=lean&key=wgk_1");
    expect(await getConfig("chatgpt", ...remote)).toBe("https://v.example/mcp?results=lean&key=wgk_1");
  });
});

describe("render", () => {
  test("takes the options that the reader's messages name", async () => {
    const file = createTempFile("releases.csv", "version,bugs\n1.10,-999\n1.20,4\n");
    const { stdout } = await runCli(["render", "--text", "version", "--missing", "-999", file]);
    expect(stdout).toContain(">1.10<");
    expect(stdout).not.toContain("-999");
  });

  const rows = Array.from({ length: 3000 }, (_, index) => ({ part: `P${index}`, price: index }));

  test.each([
    ["rows.json", rows, [], "wg-table"],
    ["rows.json", rows.slice(0, 5), ["--widget", "chart", "--hints", '{"type":"donut"}'], "wg-chart"],
    ["thing.json", { weight: 3 }, [], "wg-card"],
    ["payload.json", { kind: "tree", data: { label: "root" } }, [], "wg-tree"],
    ["call.json", { widget: "custom", data: [1] }, [], "wg-custom"],
    ["notes.md", "# Notes", [], "wg-markdown"],
    ["sales.csv", "region;amount\nNorth;1.234,50\n", [], "wg-table"],
  ])("%s becomes a page", async (name, content, args, className) => {
    const { stdout, stderr, code } = await runCli(["render", createTempFile(name, content), ...args]);
    expect(code, stderr).toBe(0);
    expect(stdout.slice(stdout.indexOf("<body"))).toContain(className);
  });

  test("the page holds every row", async () => {
    const outputFile = join(createTempDirectory(), "parts.html");
    expect(
      await runCli(["render", createTempFile("rows.json", rows), "--out", outputFile, "--title", "Parts"]),
    ).toMatchObject({ code: 0, stdout: "" });
    expect(readFileSync(outputFile, "utf8")).toMatch(/<title>Parts<.*P2999/s);
  });

  test("a cell that cannot be shown fails the command, and the rest is still rendered", async () => {
    const row = [
      { widget: "group", props: { from: "count" } },
      { widget: "markdown", props: { data: "Still here" } },
    ];
    const { code, stdout } = await runCli([
      "render",
      createTempFile("view.json", { keys: { count: 3 }, layout: [{ row }] }),
    ]);
    expect(code).toBe(1);
    expect(stdout).toContain("Still here");
  });

  test("a .png is an image of the requested width", async () => {
    const outputFile = join(createTempDirectory(), "parts.png");
    await runCli([
      "render",
      createTempFile("rows.json", rows.slice(0, 5)),
      "--out",
      outputFile,
      "--width",
      "500",
    ]);
    const image = readFileSync(outputFile);
    expect(image.toString("latin1", 1, 4)).toBe("PNG");
    expect(image.readUInt32BE(16) % 500).toBe(0);
  });

  test.each([
    ["missing.json", undefined, [], "missing.json"],
    ["broken.json", '{"a": ', [], "not valid JSON"],
    ["rows.json", [{ a: 1 }], ["--widget", "tabel"], 'Did you mean "table"'],
  ])("%s fails with its cause", async (name, content, args, expectedText) => {
    const file = content === undefined ? join(createTempDirectory(), name) : createTempFile(name, content);
    expect(await runCli(["render", file, ...args])).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(expectedText),
    });
  });
});
