// Enforces an account's view quota. Derived views are evicted first, starting with the key that stores the most
// bytes.
import type { Db } from "./database.ts";

/** The minimum size charged for a view, which bounds an account's view count. */
export const MIN_VIEW_BYTES = 4096;

/** The view whose write triggered the eviction. It is never evicted by that write. */
export interface WrittenView {
  id: string;
  owner: string;
  isDerived: boolean;
}

/** The base views, or the derived views, of one key. */
interface ViewGroup {
  keyId: string | null;
  isDerived: boolean;
  bytes: number;
}

async function listViewGroups(db: Db, owner: string): Promise<ViewGroup[]> {
  const rows = await db
    .selectFrom("views")
    .where("owner", "=", owner)
    .groupBy("key_id")
    .select((eb) => [
      "key_id",
      eb.fn.sum<number | null>("bytes").filterWhere("base_id", "is", null).as("baseBytes"),
      eb.fn.sum<number | null>("bytes").filterWhere("base_id", "is not", null).as("derivedBytes"),
    ])
    .execute();
  return rows.flatMap(({ key_id: keyId, baseBytes, derivedBytes }) => [
    { keyId, isDerived: false, bytes: baseBytes ?? 0 },
    { keyId, isDerived: true, bytes: derivedBytes ?? 0 },
  ]);
}

/** Deletes the oldest views of `group` until `targetBytes` are freed or none is left. Returns the bytes freed. */
async function deleteOldestViews(db: Db, written: WrittenView, group: ViewGroup, targetBytes: number) {
  const oldest = db
    .selectFrom("views")
    .where("owner", "=", written.owner)
    .where("key_id", group.keyId === null ? "is" : "=", group.keyId)
    .where("base_id", group.isDerived ? "is not" : "is", null)
    .where("id", "<>", written.id)
    .orderBy("updated_at")
    .orderBy("id");
  const candidates = await oldest
    .select("bytes")
    .limit(Math.ceil(targetBytes / MIN_VIEW_BYTES))
    .execute();
  let freedBytes = 0;
  let viewCount = 0;
  for (const { bytes } of candidates) {
    if (freedBytes >= targetBytes) break;
    freedBytes += bytes;
    viewCount++;
  }
  await db.deleteFrom("views").where("id", "in", oldest.select("id").limit(viewCount)).execute();
  return freedBytes;
}

/** Frees `excessBytes` from the largest of `groups`, one at a time. Returns the excess that remains. */
async function evictFromLargest(db: Db, written: WrittenView, groups: ViewGroup[], excessBytes: number) {
  let remaining = excessBytes;
  while (remaining > 0) {
    const [largest, second] = groups.sort((a, b) => b.bytes - a.bytes);
    if (!largest) break;
    const lead = largest.bytes - (second?.bytes ?? 0);
    // Equally large groups share the excess, so that the loop does not delete one view per statement.
    const targetBytes = Math.min(remaining, lead || remaining / groups.length);
    const freedBytes = await deleteOldestViews(db, written, largest, targetBytes);
    largest.bytes -= freedBytes;
    remaining -= freedBytes;
    if (freedBytes < targetBytes) groups.shift();
  }
  return remaining;
}

/** Evicts views of `written.owner` until they fit in `maxBytes`. A derived view evicts only derived views. */
export async function evictViews(db: Db, written: WrittenView, maxBytes: number): Promise<void> {
  const groups = (await listViewGroups(db, written.owner)).filter(({ bytes }) => bytes > 0);
  const excessBytes = groups.reduce((total, { bytes }) => total + bytes, 0) - maxBytes;
  const derivedGroups = groups.filter(({ isDerived }) => isDerived);
  const remaining = await evictFromLargest(db, written, derivedGroups, excessBytes);
  if (written.isDerived) return;
  const baseGroups = groups.filter(({ isDerived }) => !isDerived);
  await evictFromLargest(db, written, baseGroups, remaining);
}
