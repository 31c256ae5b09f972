import { resolve } from "node:path";
import { expect, test } from "vitest";
import { createVitrine, type VitrineOptions } from "vitrine-mcp";
import { parseVariable, settingDescriptors } from "../../src/config/descriptors.ts";
import { parseSettings } from "../../src/config/settings.ts";

function parseNamedVariable(variableName: string, text: string) {
  const descriptor = settingDescriptors.find((candidate) => candidate.variableName === variableName);
  if (!descriptor) throw new Error(`No setting has the variable ${variableName}.`);
  return { [descriptor.name]: parseVariable(descriptor, text) };
}

test("undefined and empty values get the defaults", () => {
  const settings = parseSettings({ port: undefined, databaseUrl: "" });
  expect(settings).toMatchObject({ port: 3010, results: "auto", account: "owner", files: [] });
  expect(settings.databaseUrl).toBeUndefined();
});

test("values are normalized, and parsing is idempotent", () => {
  const settings = parseSettings({ publicUrl: "https://V.example/", files: ["."], modules: ["a.ts"] });
  expect(settings).toMatchObject({
    publicUrl: "https://v.example",
    files: [resolve(".")],
    modules: [resolve("a.ts")],
  });
  expect(parseSettings(settings)).toEqual(settings);
});

test.each([
  ["VITRINE_PORT", "0", { port: 0 }],
  ["VITRINE_ACCOUNT", "42", { account: "42" }],
  ["VITRINE_SHARE_LINKS", "0", { shareLinks: false }],
  ["VITRINE_REQUIRE_KEY", "TRUE", { requireKey: true }],
  ["VITRINE_NO_SANDBOX", "1", { sandbox: false }],
  ["VITRINE_NO_SANDBOX", "0", { sandbox: undefined }],
  ["VITRINE_TRUST_PROXY", "127.0.0.0/8, ::1", { trustProxies: ["127.0.0.0/8", "::1"] }],
  ["VITRINE_DATA", "store", { dataDir: resolve("store") }],
])("%s=%s sets %j", (variableName, text, expected) => {
  expect(parseNamedVariable(variableName, text)).toStrictEqual(expected);
});

test.each(["-1", "1e3", "0x10", "1.5", " ", "65536"])("VITRINE_PORT=%j is rejected", (text) => {
  expect(() => parseNamedVariable("VITRINE_PORT", text)).toThrow("a whole number from 0 to 65535");
});

test.each([
  [{ port: "3010" }, "port", "a whole number from 0 to 65535"],
  [{ checkConcurrency: 0 }, "checkConcurrency", "a whole number of 1 or more"],
  [{ requireKey: "false" }, "requireKey", "true or false"],
  [{ requirekey: true }, "requirekey", 'Did you mean "requireKey"?'],
  [{ metricsPort: 9000 }, "metricsPort", "There is no option"],
  [{ results: "slim" }, "results", "auto, full, lean"],
  [{ files: "." }, "files", "Give an array"],
  [{ files: [".", "missing-directory"] }, "files.1", "no such file or directory"],
  [{ trustOrigins: ["localhost"] }, "trustOrigins.0", "is not an origin"],
  [{ trustProxies: ["localhost"] }, "trustProxies.0", "an IP address"],
  [{ modules: [7] }, "modules.0", "a module definition"],
  [{ databaseUrl: "mysql://user:hunter2@127.0.0.1/db" }, "databaseUrl", "postgres://"],
])("createVitrine(%j) rejects and names the option", async (options, path, expectedText) => {
  const error = await createVitrine(options as VitrineOptions).catch((reason) => reason);
  expect(error).toMatchObject({
    code: "INVALID_OPTION",
    path,
    message: expect.stringContaining(expectedText),
  });
  expect(error.message).toContain(`"${path}"`);
  expect(error.message).not.toContain("hunter2");
});
