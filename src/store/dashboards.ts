import { lockAccount } from "./accounts.ts";
import type { Database, Db } from "./database.ts";

export interface DashboardRow {
  id: string;
  name: string;
  /** JSON text. */
  body: string;
  /** The body before the last save. */
  previous: string | null;
  version: number;
  createdAt: number;
  updatedAt: number;
}

export interface DashboardChange extends Pick<DashboardRow, "id" | "name" | "body"> {
  /** Whether `body` describes the same dashboard as the stored one. If so, `previous` is kept. */
  isEquivalent?: boolean;
}

export function selectDashboards(db: Db, accountId: string): Promise<DashboardRow[]> {
  return db
    .selectFrom("dashboards")
    .select([
      "id",
      "name",
      "body",
      "previous",
      "version",
      "created_at as createdAt",
      "updated_at as updatedAt",
    ])
    .where("account_id", "=", accountId)
    .orderBy("updated_at", "desc")
    .execute();
}

export function createDashboardQueries({ run, transact }: Database) {
  return {
    /** Latest update first. */
    list: (accountId: string) => run((db) => selectDashboards(db, accountId)),

    /**
     * Saves the result of `computeChange`, keeping the replaced body in `previous`. `computeChange` runs while the
     * account is locked, and throws to cancel the write.
     */
    save: (
      accountId: string,
      computeChange: (current: DashboardRow[]) => DashboardChange,
    ): Promise<DashboardRow> =>
      transact(async (trx) => {
        await lockAccount(trx, accountId);
        const current = await selectDashboards(trx, accountId);
        const { id, name, body, isEquivalent } = computeChange(current);
        const stored = current.find((dashboard) => dashboard.id === id);
        // Two saves in one millisecond must still list in order.
        const updatedAt = Math.max(Date.now(), (current[0]?.updatedAt ?? 0) + 1);
        const createdAt = stored?.createdAt ?? updatedAt;
        const previous = (isEquivalent || stored?.body === body ? stored?.previous : stored?.body) ?? null;
        const saved = { name, body, previous, version: (stored?.version ?? 0) + 1 };
        await trx
          .insertInto("dashboards")
          .values({ account_id: accountId, id, ...saved, created_at: createdAt, updated_at: updatedAt })
          .onConflict((conflict) =>
            conflict.columns(["account_id", "id"]).doUpdateSet({ ...saved, updated_at: updatedAt }),
          )
          .execute();
        return { id, ...saved, createdAt, updatedAt };
      }),

    /** Returns whether the dashboard existed. */
    async remove(accountId: string, id: string): Promise<boolean> {
      const { numDeletedRows } = await transact((trx) =>
        trx
          .deleteFrom("dashboards")
          .where("account_id", "=", accountId)
          .where("id", "=", id)
          .executeTakeFirst(),
      );
      return numDeletedRows > 0;
    },
  };
}
