import type { JsonObject } from "../common/json.ts";
import { lockAccount } from "./accounts.ts";
import { selectDashboards } from "./dashboards.ts";
import type { Database, Db } from "./database.ts";
import { type RemovalCheck, selectServerSummaries } from "./servers.ts";

export interface Project {
  id: string;
  name: string;
  /** Additional fields from the caller, such as a description. */
  details: JsonObject;
  createdAt: number;
  updatedAt: number;
}

async function selectProjects(db: Db, accountId: string): Promise<Project[]> {
  const rows = await db
    .selectFrom("projects")
    .select(["id", "name", "details", "created_at as createdAt", "updated_at as updatedAt"])
    .where("account_id", "=", accountId)
    .orderBy("created_at")
    .orderBy("id")
    .execute();
  return rows.map((row) => ({ ...row, details: JSON.parse(row.details) }));
}

export function createProjectQueries({ run, transact }: Database) {
  return {
    /** Oldest first. Every account starts with the project `default`. */
    list: (accountId: string) => run((db) => selectProjects(db, accountId)),

    /** Upserts the result of `computeProject`, which runs while the account is locked. */
    save: (
      accountId: string,
      computeProject: (current: Project[]) => Pick<Project, "id" | "name" | "details">,
    ): Promise<Project> =>
      transact(async (trx) => {
        await lockAccount(trx, accountId);
        const project = computeProject(await selectProjects(trx, accountId));
        const now = Date.now();
        const saved = { name: project.name, details: JSON.stringify(project.details), updated_at: now };
        const { created_at } = await trx
          .insertInto("projects")
          .values({ account_id: accountId, id: project.id, created_at: now, ...saved })
          .onConflict((conflict) => conflict.columns(["account_id", "id"]).doUpdateSet(saved))
          .returning("created_at")
          .executeTakeFirstOrThrow();
        return { ...project, createdAt: created_at, updatedAt: now };
      }),

    /** Also removes its servers. */
    remove: (accountId: string, id: string, validate: RemovalCheck): Promise<void> =>
      transact(async (trx) => {
        await lockAccount(trx, accountId);
        validate(await selectServerSummaries(trx, accountId, id), await selectDashboards(trx, accountId));
        await trx.deleteFrom("projects").where("account_id", "=", accountId).where("id", "=", id).execute();
      }),
  };
}
