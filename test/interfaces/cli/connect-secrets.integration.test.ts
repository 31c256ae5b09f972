import { expect, test } from "vitest";
import { runCli } from "../../support/server.ts";

const DATABASE_URL = "postgres://app:hunter2@127.0.0.1/vitrine";
const env = { VITRINE_SECRET_KEY: "hunter3" };

const projectHosts = [
  ["claude-code", "mcpServers", ""],
  ["cursor", "mcpServers", "env:"],
  ["vscode", "servers", "input:"],
];

test.each(projectHosts)("%s gets a reference to the API key", async (host, section, prefix) => {
  const { stdout, stderr } = await runCli([
    "connect",
    host,
    "--public-url",
    "https://v.example",
    "--key",
    "wgk_1",
  ]);
  expect(JSON.parse(stdout)[section].vitrine).toEqual({
    type: "http",
    url: "https://v.example/mcp?results=lean",
    headers: { "x-api-key": `\${${prefix}VITRINE_API_KEY}` },
  });
  expect(stderr).toContain("VITRINE_API_KEY");
  expect(stdout + stderr).not.toContain("wgk_1");
});

test.each(projectHosts)(
  "%s gets references to the database URL and the master key",
  async (host, section, prefix) => {
    const { stdout, stderr } = await runCli(["connect", host, "--database-url", DATABASE_URL], { env });
    const config = JSON.parse(stdout);
    const variableNames = ["VITRINE_DATABASE_URL", "VITRINE_SECRET_KEY"];
    expect(config[section].vitrine.env).toEqual(
      Object.fromEntries(variableNames.map((name) => [name, `\${${prefix}${name}}`])),
    );
    const inputs = variableNames.map((id) => ({ type: "promptString", id, description: id, password: true }));
    expect(config.inputs).toEqual(host === "vscode" ? inputs : undefined);
    for (const name of variableNames) expect(stderr).toContain(name);
    expect(stdout + stderr).not.toContain("hunter");
  },
);

test("Claude Desktop's per-user file gets the database URL in env, not in args", async () => {
  const { stdout, stderr } = await runCli(["connect", "claude-desktop", "--database-url", DATABASE_URL], {
    env,
  });
  const server = JSON.parse(stdout).mcpServers.vitrine;
  expect(server.env).toEqual({ VITRINE_DATABASE_URL: DATABASE_URL });
  expect(server.args.join(" ")).not.toContain("hunter");
  expect(stderr).toContain("Add VITRINE_SECRET_KEY");
});

test("an explicit result mode and switches are passed on", async () => {
  const options = { env: { VITRINE_DEMO: "0", VITRINE_NO_SANDBOX: "1" } };
  const { stdout } = await runCli(["connect", "cursor", "--results", "full", "--assume-ui"], options);
  const commandLine = JSON.parse(stdout).mcpServers.vitrine.args.join(" ");
  expect(commandLine).toContain("--no-sandbox --assume-ui --results full");
  expect(commandLine).not.toContain("--demo");
});
