import { cachedDataVersionTag } from "node:v8";
import { expect, test } from "vitest";
import { DEPOT_PATH } from "../support/depot-server.ts";
import { callTool, startServer } from "../support/server.ts";

test("check_app sets no V8 flag in a program that embeds the server", async () => {
  // The tag is a hash of the V8 version and flags.
  const initialTag = cachedDataVersionTag();
  const server = await startServer();
  await server.addServer("depot", DEPOT_PATH);
  const client = await server.client({ key: await server.createKey("check") });
  const result = await callTool(client, "check_app", { serverId: "depot", toolName: "stock" });
  expect(result.content[0].text).toMatch(/^Passed/);
  expect(cachedDataVersionTag()).toBe(initialTag);
});
