import type { Kysely } from "kysely";
import type { Tables } from "../tables.ts";
import { migrateQuerySyntax } from "./002-query-syntax.ts";

/** Adds derived views, the permissions that each view was rendered with, and the list of revoked keys. */
async function addViewOwnership({ schema }: Kysely<Tables>): Promise<void> {
  const statements = [
    schema.alterTable("views").addColumn("base_id", "text"),
    schema.alterTable("views").addColumn("permissions", "text"),
    schema.dropIndex("views_by_age"),
    // A covering index, so that eviction reads no view's text.
    schema
      .createIndex("views_by_age")
      .on("views")
      .columns(["owner", "updated_at", "id", "bytes", "key_id", "base_id"]),
    schema
      .createTable("revoked_keys")
      .addColumn("hash", "text", (column) => column.notNull().primaryKey())
      .addColumn("revoked_at", "bigint", (column) => column.notNull()),
  ];
  for (const statement of statements) await statement.execute();
}

function migrateDashboardBody(body: string): string {
  try {
    return JSON.stringify(migrateQuerySyntax(JSON.parse(body)));
  } catch {
    // One corrupt body must not prevent the store from opening.
    return body;
  }
}

/** Rewrites the queries of saved dashboards of format 1. A view's queries are rewritten when it is opened. */
export async function migrateSavedDashboards(db: Kysely<Tables>): Promise<void> {
  for (const primaryKey of await db.selectFrom("dashboards").select(["account_id", "id"]).execute()) {
    const stored = await db
      .selectFrom("dashboards")
      .select(["body", "previous"])
      .where((eb) => eb.and(primaryKey))
      .executeTakeFirst();
    if (!stored) continue;
    const body = migrateDashboardBody(stored.body);
    const previous = stored.previous && migrateDashboardBody(stored.previous);
    if (body === stored.body && previous === stored.previous) continue;
    await db
      .updateTable("dashboards")
      .set({ body, previous })
      .where((eb) => eb.and(primaryKey))
      .execute();
  }
}

export async function migrateToFormat2(db: Kysely<Tables>): Promise<void> {
  await addViewOwnership(db);
  await migrateSavedDashboards(db);
}
