import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTempDirectory } from "../support/cleanup.ts";
import { callTool, runCli, spawnServer } from "../support/server.ts";

test("processes that open a new store concurrently all commit their write", async () => {
  const env = { VITRINE_DATA: join(createTempDirectory(), "new") };
  const runs = await Promise.all(Array.from({ length: 6 }, () => runCli(["key", "create"], { env })));
  expect(runs.map(({ code, stderr }) => (code === 0 ? "" : stderr))).toEqual(Array(6).fill(""));
  expect((await runCli(["key", "list"], { env })).stdout.match(/^key_/gm)).toHaveLength(6);
});

test("two servers write views concurrently, and each reads the other's", async () => {
  const env = { VITRINE_DATA: createTempDirectory() };
  const servers = await Promise.all([spawnServer([], { env }), spawnServer([], { env })]);
  const key = await servers[0].createKey();
  const clients = await Promise.all(servers.map((server) => server.client({ key })));
  const notes = Array.from({ length: 120 }, (_, index) =>
    `note ${index}`.padEnd(index % 20 ? 10 : 700_000, "."),
  );
  const results = await Promise.all(
    notes.map((note, index) =>
      callTool(clients[index % 2], "render_widget", { widget: "card", data: { note } }),
    ),
  );
  for (const [index, { structuredContent }] of results.entries()) {
    const view = await callTool(clients[(index + 1) % 2], "get_view", { viewId: structuredContent.viewId });
    expect(view.structuredContent.text).toContain(`note ${index}.`);
  }
});

test.skipIf(process.platform === "win32")(
  "the data directory and its files have owner-only permissions",
  async () => {
    const directory = join(createTempDirectory(), "new");
    await runCli(["server", "add", "tickets", "--url", "https://tickets.example/mcp", "--data", directory]);
    const modes = ["", "vitrine.db", "master.key"].map(
      (name) => statSync(join(directory, name)).mode & 0o777,
    );
    expect(modes).toEqual([0o700, 0o600, 0o600]);
  },
);
