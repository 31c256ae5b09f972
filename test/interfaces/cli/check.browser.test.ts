import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTempDirectory } from "../../support/cleanup.ts";
import { DEPOT_PATH, isRunning, startHttpDepot } from "../../support/depot-server.ts";
import { createSelfSignedCertificate } from "../../support/loopback.ts";
import { CLI_PATH, runCli, stopProcess } from "../../support/server.ts";

const getDepotArguments = (...tools: string[]) => ["--", process.execPath, DEPOT_PATH, ...tools];
const runCheck = (args: string[], options?: object) => runCli(["check", ...args], options);

test("a whole server: read-only apps are rendered, the others are listed, and no store is created", async () => {
  const [cwd, server] = [createTempDirectory(), await startHttpDepot()];
  const args = ["--junit", "out/junit.xml", "--screenshot", "out/app.png", server.url];
  const { code, stdout, stderr } = await runCheck(args, { cwd, env: { VITRINE_DATA: join(cwd, "store") } });
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /✓ stock.*○ ship {2}not run.*✗ throws.*uncaught-error.*✗ lost.*ui-resources-readable.*Failed/s,
  );
  expect(stderr.match(/Connecting/g)).toHaveLength(1);
  expect(server.calls).toEqual(["stock", "throws"]);
  expect(readdirSync(cwd)).toEqual(["out"]);
  expect(readdirSync(join(cwd, "out")).sort()).toEqual(["app.stock.png", "app.throws.png", "junit.xml"]);
  expect(readFileSync(join(cwd, "out", "junit.xml"), "utf8")).toContain(
    'tests="6" failures="2" errors="0" skipped="2"',
  );
});

test.each([
  [["stock", "ship"], 0, "Passed"],
  [["ship"], 1, "nothing was rendered"],
  [["count"], 1, "ui-tools-present"],
])("a server with %j exits with %i", async (tools, code, expectedText) => {
  expect(await runCheck(getDepotArguments(...tools))).toMatchObject({
    code,
    stdout: expect.stringContaining(expectedText),
  });
});

test.each(["utf8", "utf16le"] as const)(
  "--json prints the endpoint's result, with arguments from a %s file",
  async (encoding) => {
    const file = join(createTempDirectory(), "args.json");
    writeFileSync(file, '\ufeff{"city": "Łódź"}\r\n', encoding);
    const { code, stdout } = await runCheck([
      "--json",
      "--tool",
      "ship",
      "--args",
      `@${file}`,
      ...getDepotArguments(),
    ]);
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      status: "rendered",
      snapshot: { tree: expect.stringContaining("Shipped to Łódź") },
    });
  },
);

test("an HTTPS server gets the headers, and without them the run says what it needs", async () => {
  const [cwd, tls] = [createTempDirectory(), createSelfSignedCertificate()];
  writeFileSync(join(cwd, "ca.pem"), tls.cert);
  const { url } = await startHttpDepot({ tls, token: "quay-4711", only: ["stock"] });
  const options = { cwd, env: { NODE_EXTRA_CA_CERTS: join(cwd, "ca.pem") } };
  expect((await runCheck(["--header", "Authorization: Bearer quay-4711", url], options)).code).toBe(0);
  const { code, stdout } = await runCheck(["--json", "--junit", "junit.xml", url], options);
  expect([code, JSON.parse(stdout).code]).toEqual([1, "OAUTH_REQUIRED"]);
  expect(readFileSync(join(cwd, "junit.xml"), "utf8")).toContain('<error type="OAUTH_REQUIRED"');
});

test.each([
  [[], "name the server"],
  [["localhost:3001/mcp"], "http://"],
  [["--args", "{}", ...getDepotArguments()], "--tool"],
  [["--tool", "ship", "--args", "{city: Oslo}", ...getDepotArguments()], "--args could not be read as JSON"],
  [["--tool", "ship", "--args", "[]", ...getDepotArguments()], "--args: Expected"],
  [["--profile", "dark,tiny", ...getDepotArguments()], "Choose from"],
  [["--header", "Bearer hush", "https://depot.test"], '"Name: value"'],
])("usage error %# exits with 2", async (args, message) => {
  const { code, stdout, stderr } = await runCheck(args);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain("hush");
});

test("an interrupted check leaves no server running", async () => {
  const file = join(createTempDirectory(), "pid");
  const unresponsiveScript =
    "require('fs').writeFileSync(process.argv[1], String(process.pid)); setInterval(() => {}, 1000)";
  const child = spawn(process.execPath, [
    CLI_PATH,
    "check",
    "--",
    process.execPath,
    "-e",
    unresponsiveScript,
    file,
  ]);
  await expect.poll(() => existsSync(file) && readFileSync(file, "utf8")).toBeTruthy();
  expect(await stopProcess(child, "SIGINT")).toBe(1);
  expect(isRunning(Number(readFileSync(file, "utf8")))).toBe(false);
});
