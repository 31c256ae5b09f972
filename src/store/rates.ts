import { Refusal } from "../common/errors.ts";
import type { Database, Db } from "./database.ts";

export interface Rate {
  perMinute: number;
  /** The bucket's capacity. Defaults to `perMinute`. */
  burst?: number;
}

/** Adds `costMs` to the bucket `name`. Affects no row if its `full_at` is later than `maxFullAt`. */
function debitBucket(
  db: Db,
  name: string,
  { now, costMs, maxFullAt }: Record<"now" | "costMs" | "maxFullAt", number>,
) {
  return db
    .insertInto("rates")
    .values({ name, full_at: now + costMs })
    .onConflict((conflict) =>
      conflict
        .column("name")
        .doUpdateSet((eb) => ({
          full_at: eb
            .case()
            .when("rates.full_at", ">", now)
            .then(eb("rates.full_at", "+", costMs))
            .else(eb.ref("excluded.full_at"))
            .end(),
        }))
        .where("rates.full_at", "<=", maxFullAt),
    )
    .executeTakeFirstOrThrow();
}

/** Token buckets shared by all processes. A bucket is stored as `full_at`, the time at which it is refilled. */
export function createRateQueries({ run, waitUnlessLocked }: Database) {
  /** By bucket name, the cost in ms of admitted calls whose writes still wait for SQLite's write lock. */
  const pendingCosts = new Map<string, number>();

  function addPendingCost(name: string, costMs: number): void {
    const total = (pendingCosts.get(name) ?? 0) + costMs;
    if (total > 0) pendingCosts.set(name, total);
    else pendingCosts.delete(name);
  }

  /** Consumes a token and returns 0, or returns the seconds until one is available, rounded up. */
  async function tryAcquire(name: string, { perMinute, burst = perMinute }: Rate): Promise<number> {
    const now = Date.now();
    const costMs = Math.floor(60_000 / perMinute);
    // Above 60,000 per minute `costMs` is 0. The 1 ms minimum tolerates clock skew between processes.
    const maxFullAt = now + (burst - 1) * Math.max(costMs, 1);
    const write = run((db) => debitBucket(db, name, { now, costMs, maxFullAt }));
    const hasSettled = await waitUnlessLocked(write);
    if (hasSettled && (await write).numInsertedOrUpdatedRows) return 0;

    const bucket = await run((db) =>
      db.selectFrom("rates").select("full_at").where("name", "=", name).executeTakeFirst(),
    );
    const fullAt = Math.max(bucket?.full_at ?? now, now) + (pendingCosts.get(name) ?? 0);
    if (hasSettled || fullAt > maxFullAt) return Math.max(1, Math.ceil((fullAt - maxFullAt) / 1000));

    // The call may only read, so it does not wait for the lock. Its cost is counted here until `write` settles.
    addPendingCost(name, costMs);
    write.catch(() => {}).finally(() => addPendingCost(name, -costMs));
    return 0;
  }

  return {
    tryAcquire,

    /** Consumes a token, or throws `RATE_LIMITED`. `unitName` is the plural noun for the counted calls. */
    async acquire(name: string, rate: Rate, unitName: string): Promise<void> {
      const retryAfter = await tryAcquire(name, rate);
      if (retryAfter === 0) return;
      const message = `The limit is ${rate.perMinute} ${unitName} a minute. Try again in ${retryAfter} s.`;
      throw new Refusal("RATE_LIMITED", { message, details: { retryAfter } });
    },

    async sweep(): Promise<void> {
      await run((db) => db.deleteFrom("rates").where("full_at", "<", Date.now()).execute());
    },
  };
}
