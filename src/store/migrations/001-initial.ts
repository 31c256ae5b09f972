import type { ColumnDefinitionBuilder, CreateTableBuilder, Kysely } from "kysely";

const requireValue = (column: ColumnDefinitionBuilder) => column.notNull();
const markPrimaryKey = (column: ColumnDefinitionBuilder) => column.notNull().primaryKey();
const markUnique = (column: ColumnDefinitionBuilder) => column.notNull().unique();
const referenceAccount = (column: ColumnDefinitionBuilder) =>
  column.notNull().references("accounts.id").onDelete("cascade");

function addCommonColumns<Name extends string, Column extends string>(
  table: CreateTableBuilder<Name, Column>,
) {
  return table
    .addColumn("account_id", "text", referenceAccount)
    .addColumn("name", "text", requireValue)
    .addColumn("created_at", "bigint", requireValue)
    .addColumn("updated_at", "bigint", requireValue);
}

export async function createInitialTables<Tables>({ schema }: Kysely<Tables>): Promise<void> {
  const statements = [
    schema
      .createTable("accounts")
      .addColumn("id", "text", markPrimaryKey)
      .addColumn("name", "text", markUnique)
      .addColumn("catalog_version", "integer", requireValue)
      .addColumn("created_at", "bigint", requireValue),
    schema
      .createTable("keys")
      .addColumn("id", "text", markPrimaryKey)
      .addColumn("account_id", "text", referenceAccount)
      .addColumn("hash", "text", markUnique)
      .addColumn("label", "text", requireValue)
      .addColumn("scopes", "text", requireValue)
      .addColumn("modules", "text")
      .addColumn("created_at", "bigint", requireValue)
      .addColumn("last_used_at", "bigint"),
    schema
      .createTable("sign_ins")
      .addColumn("hash", "text", markPrimaryKey)
      .addColumn("account_id", "text", referenceAccount)
      .addColumn("kind", "text", requireValue)
      .addColumn("expires_at", "bigint", requireValue),
    schema
      .createTable("views")
      .addColumn("id", "text", markPrimaryKey)
      .addColumn("owner", "text", requireValue)
      .addColumn("key_id", "text")
      .addColumn("revision", "integer", requireValue)
      .addColumn("bytes", "integer", requireValue)
      .addColumn("pages", "integer", requireValue)
      .addColumn("updated_at", "bigint", requireValue)
      .addColumn("first_page", "text", requireValue),
    // It covers `bytes`, so that summing an owner's views reads none of their text.
    schema.createIndex("views_by_age").on("views").columns(["owner", "updated_at", "id", "bytes"]),
    schema
      .createTable("view_pages")
      .addColumn("view_id", "text", (column) => column.notNull().references("views.id").onDelete("cascade"))
      .addColumn("page", "integer", requireValue)
      .addColumn("text", "text", requireValue)
      .addPrimaryKeyConstraint("view_pages_key", ["view_id", "page"]),
    addCommonColumns(schema.createTable("entries"))
      .addColumn("type", "text", requireValue)
      .addColumn("version", "integer", requireValue)
      .addColumn("body", "text", requireValue)
      .addPrimaryKeyConstraint("entries_key", ["account_id", "type", "name"]),
    addCommonColumns(schema.createTable("dashboards"))
      .addColumn("id", "text", requireValue)
      .addColumn("version", "integer", requireValue)
      .addColumn("body", "text", requireValue)
      .addColumn("previous", "text")
      .addPrimaryKeyConstraint("dashboards_key", ["account_id", "id"]),
    addCommonColumns(schema.createTable("projects"))
      .addColumn("id", "text", requireValue)
      .addColumn("details", "text", requireValue)
      .addPrimaryKeyConstraint("projects_key", ["account_id", "id"]),
    addCommonColumns(schema.createTable("servers"))
      .addColumn("project_id", "text", requireValue)
      .addColumn("id", "text", requireValue)
      .addColumn("enabled", "integer", requireValue)
      .addColumn("sealed_target", "text", requireValue)
      .addColumn("allowed_tools", "text", requireValue)
      .addColumn("timeout_ms", "integer")
      .addPrimaryKeyConstraint("servers_key", ["account_id", "project_id", "id"])
      .addForeignKeyConstraint(
        "servers_project",
        ["account_id", "project_id"],
        "projects",
        ["account_id", "id"],
        (key) => key.onDelete("cascade"),
      ),
    schema
      .createTable("rates")
      .addColumn("name", "text", markPrimaryKey)
      .addColumn("full_at", "bigint", requireValue),
  ];
  for (const statement of statements) await statement.execute();
}
