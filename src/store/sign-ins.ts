import { type Account, selectAccounts } from "./accounts.ts";
import type { Database, Db } from "./database.ts";

export interface SignInToken {
  hash: string;
  expiresAt: number;
}

async function insertToken(
  trx: Db,
  accountId: string,
  kind: "link" | "session",
  { hash, expiresAt }: SignInToken,
): Promise<void> {
  await trx
    .insertInto("sign_ins")
    .values({ hash, account_id: accountId, kind, expires_at: expiresAt })
    .execute();
}

/** Queries on the token hashes of one-time links and of sessions. */
export function createSignInQueries({ run, transact }: Database) {
  return {
    insertLink: (accountId: string, link: SignInToken) =>
      transact((trx) => insertToken(trx, accountId, "link", link)),

    /** Atomically replaces the link `linkHash` with `session`. Returns false if the link is unknown or expired. */
    replaceLink: (linkHash: string, session: SignInToken): Promise<boolean> =>
      transact(async (trx) => {
        const link = await trx
          .deleteFrom("sign_ins")
          .where("hash", "=", linkHash)
          .where("kind", "=", "link")
          .where("expires_at", ">", Date.now())
          .returning("account_id")
          .executeTakeFirst();
        if (link) await insertToken(trx, link.account_id, "session", session);
        return link !== undefined;
      }),

    findSessionAccount: (hash: string): Promise<Account | undefined> =>
      run((db) =>
        selectAccounts(db)
          .innerJoin("sign_ins", "sign_ins.account_id", "accounts.id")
          .where("hash", "=", hash)
          .where("kind", "=", "session")
          .where("expires_at", ">", Date.now())
          .executeTakeFirst(),
      ),

    async remove(hash: string): Promise<void> {
      await transact((trx) => trx.deleteFrom("sign_ins").where("hash", "=", hash).execute());
    },

    async sweep(): Promise<void> {
      await run((db) => db.deleteFrom("sign_ins").where("expires_at", "<=", Date.now()).execute());
    },
  };
}
