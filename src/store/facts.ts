import { randomBytes } from "node:crypto";
import { createBatcher } from "./batch.ts";
import type { Database } from "./database.ts";

/** `url` is the server's last URL, and `checked` is the time of the last successful write probe. */
type FactName = "url" | "checked";

export function createFactQueries({ run }: Database) {
  return {
    async get(name: FactName): Promise<string | undefined> {
      const fact = await run((db) =>
        db.selectFrom("facts").select("value").where("name", "=", name).executeTakeFirst(),
      );
      return fact?.value;
    },

    async set(name: FactName, value: string): Promise<void> {
      await run((db) =>
        db
          .insertInto("facts")
          .values({ name, value })
          .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
          .execute(),
      );
    },
  };
}

const PROBE_BYTES = 2 ** 17;

/** The readiness probe is unauthenticated, so concurrent probes are batched into one write. */
export function createPing(
  database: Database,
  facts: ReturnType<typeof createFactQueries>,
): () => Promise<void> {
  let failureCountAtLastSuccess = 0;
  return createBatcher<void, void>(async () => {
    const failureCount = database.getFailureCount();
    // A full disk still accepts a small write to an allocated page, so after a failure the probe writes a large
    // value.
    if (failureCount > failureCountAtLastSuccess)
      await facts.set("checked", randomBytes(PROBE_BYTES).toString("hex"));
    await facts.set("checked", String(Date.now()));
    failureCountAtLastSuccess = failureCount;
    return () => {};
  });
}
