import { readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { Kysely, sql } from "kysely";
import { expect, test } from "vitest";
import { restoreFromBackup } from "../../src/app/backup.ts";
import { createStoreContext } from "../../src/app/context.ts";
import { authenticateKey, revokeApiKey } from "../../src/auth/keys.ts";
import { createInitialTables } from "../../src/store/migrations/001-initial.ts";
import { createPostgresEngine } from "../../src/store/postgres.ts";
import { createSqliteEngine } from "../../src/store/sqlite.ts";
import type { StoreOptions } from "../../src/store/store.ts";
import { resolveProjectPath } from "../support/dashboards.ts";
import { fetchToolResult, startServerOnStore, writeTempFile } from "../support/deployment.ts";
import { describeEachEngine, openTestStore } from "../support/store.ts";

const BACKUP_FILE = resolveProjectPath("test/fixtures/store-1/backup.jsonl.gz");
const { key, masterKey, dashboard, views } = JSON.parse(
  readFileSync(resolveProjectPath("test/fixtures/store-1/known.json"), "utf8"),
);
const records = String(gunzipSync(readFileSync(BACKUP_FILE)))
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .filter((record) => record.table);

/** Creates the format 1 schema, and inserts `storedRecords`, which default to those of the format 1 backup. */
async function createFormat1Store({ databaseUrl, dataDir }: StoreOptions, storedRecords = records) {
  const { dialect } = databaseUrl ? createPostgresEngine(databaseUrl) : createSqliteEngine(dataDir);
  await using db = new Kysely<any>({ dialect });
  await sql`create table facts (name text not null primary key, value text not null)`.execute(db);
  await createInitialTables(db);
  await db.insertInto("facts").values({ name: "format", value: "1" }).execute();
  for (const { table, row } of storedRecords) await db.insertInto(table).values(row).execute();
}

/** A dashboard whose query uses aliases of format 1. Its table shows the first month in `direction`. */
const createAliasedParams = (direction: string) => ({
  keys: {
    orders: [
      { day: "2024-01-05", amount: 311 },
      { day: "2024-01-20", amount: 422 },
      { day: "2024-04-02", amount: 544 },
    ],
  },
  steps: [
    {
      id: "monthly",
      step: "data:query",
      args: {
        from: "orders",
        groupBy: "month(day)",
        aggregate: ["sum(amount)"],
        sort: { day: direction },
        limit: 1,
      },
    },
  ],
  layout: [{ row: [{ widget: "table", props: { from: "monthly" } }] }],
});

const aliasedRecords = records.map(({ table, row }) => {
  if (table === "dashboards" && row.id === dashboard) {
    const [body, previous] = ["asc", "desc"].map((direction) =>
      JSON.stringify({ name: row.name, ...createAliasedParams(direction) }),
    );
    return { table, row: { ...row, body, previous } };
  }
  if (table !== "views" || row.id !== views.dashboard) return { table, row };
  const document = { ...JSON.parse(row.first_page).dashboard, params: createAliasedParams("asc") };
  return { table, row: { ...row, first_page: JSON.stringify({ dashboard: document }) } };
});

async function restoreAliasedBackup(location: StoreOptions, format = 1) {
  const tables = Object.entries(Object.groupBy(aliasedRecords, ({ table }) => table));
  const counts = Object.fromEntries(tables.map(([table, rows]) => [table, rows.length]));
  const lines = [{ vitrineBackup: format }, ...aliasedRecords, { counts }].map((line) =>
    JSON.stringify(line),
  );
  const file = writeTempFile("backup.jsonl.gz", gzipSync(lines.join("\n")));
  await restoreFromBackup(createStoreContext(openTestStore(location)), { file });
}

describeEachEngine((newLocation) => {
  test.each([
    ["store", (location: StoreOptions) => createFormat1Store(location, aliasedRecords)],
    ["backup", restoreAliasedBackup],
  ])(
    "queries with aliases in a format 1 %s still run, and new calls reject them",
    async (_, populateStore) => {
      const location = { ...(await newLocation()), secretKey: masterKey };
      await populateStore(location);
      const { url } = await startServerOnStore(location);
      const fetchResultText = async (name: string, args: object) =>
        JSON.stringify((await fetchToolResult(url, key, name, args)).content);

      expect(await fetchResultText("render-view", { dashboard })).toMatch(/2024-01\D+733/);
      const { structuredContent } = await fetchToolResult(url, key, "refresh-view", {
        viewId: views.dashboard,
      });
      expect(JSON.stringify(structuredContent)).toMatch(/\b733\b/);
      const store = openTestStore(location);
      const rows = await store.dashboards.list((await store.accounts.getByName("owner")).id);
      const { name: __, ...previousParams } = JSON.parse(rows.find(({ id }) => id === dashboard).previous);
      expect(await fetchResultText("render-view", previousParams)).toMatch(/2024-04\D+544/);
      expect(await fetchResultText("render-view", createAliasedParams("asc"))).toContain("cannot take");
    },
  );

  test("the dashboards of a format 2 backup are restored unchanged", async () => {
    const location = await newLocation();
    await restoreAliasedBackup(location, 2);
    const rows = await openTestStore(location).database.run((db) =>
      db.selectFrom("dashboards").selectAll().execute(),
    );
    expect(rows).toEqual(aliasedRecords.filter(({ table }) => table === "dashboards").map(({ row }) => row));
  });

  test("concurrent migrations from format 1 to 2 keep every row", async () => {
    const location = await newLocation();
    await createFormat1Store(location);
    const stores = [openTestStore(location), openTestStore(location), openTestStore(location)];
    await Promise.all(stores.map((store) => store.accounts.list()));

    const recordsByTable = Map.groupBy(records, ({ table }) => table);
    expect(recordsByTable.size).toBe(9);
    for (const [table, tableRecords] of recordsByTable) {
      const expectedRows = tableRecords.map(({ row }) =>
        table === "views" ? { ...row, base_id: null, permissions: null } : row,
      );
      if (table === "facts") expectedRows.push({ name: "format", value: "2" });
      const rows = await stores[0].database.run((db) => db.selectFrom(table).selectAll().execute());
      expect(rows, table).toHaveLength(expectedRows.length);
      expect(rows, table).toEqual(expect.arrayContaining(expectedRows));
    }
  });

  test("a format 1 key that is revoked after the migration is not restored from a format 1 backup", async () => {
    const location = await newLocation();
    await createFormat1Store(location);
    const store = openTestStore(location);
    const { account, keyId } = await authenticateKey(store, key);
    await revokeApiKey(store, account.id, keyId);

    const result = await restoreFromBackup(createStoreContext(store), { file: BACKUP_FILE, replace: true });
    expect(result).toMatchObject({ revokedKeys: [{ id: keyId }], addedKeys: [] });
    expect(await authenticateKey(store, key)).toBeUndefined();
  });
});
