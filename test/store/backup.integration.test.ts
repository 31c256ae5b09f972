import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import type { StoreOptions } from "../../src/store/store.ts";
import { createTempDirectory } from "../support/cleanup.ts";
import {
  createCardInput,
  createFullScopeKey,
  fetchToolResult,
  runCliOnStore,
  startServerOnStore,
  writeTempFile,
} from "../support/deployment.ts";
import { runCli } from "../support/server.ts";
import {
  createPostgresOptions,
  createSqliteOptions,
  describeEachEngine,
  hasPostgres,
  MASTER_KEY,
  openTestStore,
  toStoreEnvironment,
} from "../support/store.ts";

const SPECIAL_CHARACTERS = "Zoë's \u2028 \u2029 \r\n 港 🚢 \\ \"";

async function createBackup(location: StoreOptions) {
  const file = join(createTempDirectory(), "store.jsonl.gz");
  await runCliOnStore(location, ["backup", file]);
  return { file, text: gunzipSync(readFileSync(file)).toString() };
}

/** Engines sort text differently, and a restore raises each catalog's version. */
const readBackupRows = (text: string) =>
  text
    .replace(/"catalog_version":\d+/g, "")
    .split("\n")
    .sort();

test.skipIf(!hasPostgres)(
  "a store round-trips from SQLite to PostgreSQL with every row, and secrets stay encrypted",
  async () => {
    const [first, second, third] = [
      await createSqliteOptions(),
      await createPostgresOptions(),
      await createSqliteOptions(),
    ];
    const key = await createFullScopeKey(first);
    await runCliOnStore(first, ["secret", "set", "token"], "plain-secret");
    await runCliOnStore(first, [
      "server",
      "add",
      "crm",
      "--url",
      "https://crm.example/mcp?t=plain-query",
      "--header",
      "X-Key: plain-header",
    ]);
    const { url } = await startServerOnStore(first);
    await fetchToolResult(url, key, "save-dashboard", {
      name: "Ports",
      title: SPECIAL_CHARACTERS,
      layout: [],
    });
    await Promise.all(
      Array.from({ length: 130 }, (_, index) =>
        fetchToolResult(url, key, "render_widget", createCardInput(`${index}`)),
      ),
    );
    const large = {
      widget: "card",
      data: { title: SPECIAL_CHARACTERS, note: SPECIAL_CHARACTERS.repeat(60_000) },
    };
    const { viewId } = (await fetchToolResult(url, key, "render_widget", large)).structuredContent;

    const original = await createBackup(first);
    for (const secret of ["plain-", key, MASTER_KEY]) expect(original.text).not.toContain(secret);
    expect(original.text).not.toMatch(/[\u2028\u2029]/);
    if (process.platform !== "win32") expect(statSync(original.file).mode & 0o777).toBe(0o600);
    await runCliOnStore(second, ["restore", original.file]);
    await runCliOnStore(third, ["restore", (await createBackup(second)).file]);
    expect(readBackupRows((await createBackup(third)).text)).toEqual(readBackupRows(original.text));

    const moved = await startServerOnStore(second);
    expect((await fetchToolResult(moved.url, key, "get_view", { viewId })).structuredContent.text).toContain(
      "港 🚢",
    );
    expect(await runCliOnStore(second, ["server", "list"])).toContain("crm.example");
  },
);

describeEachEngine((newLocation) => {
  test("a backup taken during writes is a consistent snapshot, and a running server sees its restore", async () => {
    const location = await newLocation();
    const key = await createFullScopeKey(location);
    const { url } = await startServerOnStore(location);
    const importTheme = (name: string) =>
      runCliOnStore(location, [
        "import",
        writeTempFile("theme.json", JSON.stringify({ name, tokens: { accent: "#0a5" } })),
      ]);
    const themes = async () => (await fetchToolResult(url, key, "list_themes")).content[0].text;
    await importTheme("harbour");

    let isBackingUp = true;
    async function writeConcurrently() {
      for (let iteration = 0; isBackingUp && iteration < 200; iteration++) {
        await fetchToolResult(url, key, "render_widget", {
          widget: "card",
          data: { note: "x".repeat(600_000) },
        });
      }
    }
    const [{ file, text }] = await Promise.all([
      createBackup(location).finally(() => (isBackingUp = false)),
      writeConcurrently(),
    ]);
    const { counts } = JSON.parse(text.trim().split("\n").at(-1));
    expect(counts.view_pages).toBe(counts.views);

    await importTheme("meadow");
    expect(await themes()).toContain("meadow");
    await runCliOnStore(location, ["restore", file, "--replace"]);
    expect(await themes()).toContain("harbour");
    expect(await themes()).not.toContain("meadow");
  });

  test("an invalid or truncated backup changes nothing", async () => {
    const location = await newLocation();
    await createFullScopeKey(location);
    const { file, text } = await createBackup(location);
    const lines = text.trim().split("\n");
    const zipped = (text: string) => writeTempFile("backup.gz", gzipSync(text));
    const cases = [
      [writeTempFile("cut.gz", readFileSync(file).subarray(0, -12)), "unexpected end of file"],
      [writeTempFile("notes.txt", "Dear diary"), "could not be read as one"],
      [join(createTempDirectory(), "missing.gz"), "there is no file"],
      [zipped('{"name": "other"}'), "not written by `vitrine backup`"],
      [zipped(lines.slice(0, -1).join("\n")), "incomplete"],
      [zipped(text.replace('"label"', '"colour"')), "row 1 of keys"],
      [zipped(text.replace('"vitrineBackup":', '"vitrineBackup":9')), "newer Vitrine"],
    ];
    for (const [bad, cause] of cases) {
      const { code, stderr } = await runCli(["restore", bad, "--replace"], {
        env: toStoreEnvironment(location),
      });
      expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
      expect(stderr).toMatch(/^vitrine: .* Nothing was changed\.\n$/);
    }
    expect((await createBackup(location)).text).toBe(text);
  });
});

test("existing data is not overwritten by default, and a failed backup leaves no file", async () => {
  const location = await createSqliteOptions();
  await openTestStore(location).accounts.add("finance");
  const { file } = await createBackup(location);
  await expect(runCliOnStore(location, ["restore", file])).rejects.toThrow("holds accounts already");
  await expect(runCliOnStore(location, ["backup", file])).rejects.toThrow("exists already");
  await expect(runCliOnStore(location, ["backup", join(file, "below")])).rejects.toThrow(
    /^vitrine: .*could not be written/,
  );
  expect(readdirSync(dirname(file))).toEqual(["store.jsonl.gz"]);
});

test("a mistyped data directory is not backed up as an empty store", async () => {
  const [dataDir, file] = [
    join(createTempDirectory(), "mistyped"),
    join(createTempDirectory(), "store.jsonl.gz"),
  ];
  await expect(runCliOnStore({ dataDir }, ["backup", file])).rejects.toThrow("nothing to back up");
  expect(existsSync(file)).toBe(false);
});
