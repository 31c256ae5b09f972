import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { Refusal } from "../common/errors.ts";
import { splitIntoChunks } from "../common/text.ts";
import { createBatcher } from "./batch.ts";
import type { Database, Db } from "./database.ts";
import type { Tables } from "./tables.ts";
import { evictViews, MIN_VIEW_BYTES, type WrittenView } from "./view-eviction.ts";

export const VIEW_LIFETIME_MS = 7 * 24 * 3_600_000;
const PAGE_CHARACTERS = 2 ** 19;
/** `renew` writes at most this often for one view. */
const RENEWAL_INTERVAL_MS = 3_600_000;
const MAX_INTEGER = 2 ** 31 - 1;
const VIEW_ID = /^vw_[0-9a-f]{32}$/;

export interface ViewCaps {
  maxViewBytes: number;
  /** All anonymous callers count as one account. */
  maxAccountViewBytes: number;
}

/** The part of a caller's authority that decides which data its views can hold. */
export interface Permissions {
  canExecute: boolean;
  /** Absent means all. */
  modules?: readonly string[];
}

export interface ViewWriter extends Pick<ViewHead, "accountId" | "keyId"> {
  permissions: Permissions;
}

export interface ViewHead {
  id: string;
  accountId?: string;
  /** The key that rendered it. Absent if the operator or an anonymous caller did. */
  keyId?: string;
  /** Set on a derived view: the view that a filter change or refresh started from. */
  baseId?: string;
  /** What its last writer was allowed to read. Absent in a view of format 1. */
  permissions?: Permissions;
  revision: number;
  updatedAt: number;
}

/** The leading seconds keep new rows together in the index. The 96 random bits make it unguessable. */
export function generateViewId(): string {
  const seconds = Math.floor(Date.now() / 1000).toString(16);
  const uuid = randomUUID();
  return `vw_${seconds}${uuid.slice(0, 8)}${uuid.slice(9, 13)}${uuid.slice(24)}`;
}

function selectViews(db: Db) {
  return db
    .selectFrom("views")
    .select(["id", "owner", "key_id", "base_id", "permissions", "revision", "updated_at"])
    .where("updated_at", ">", Date.now() - VIEW_LIFETIME_MS);
}

function toViewHead(row: Omit<Tables["views"], "bytes" | "pages" | "first_page">): ViewHead {
  const { id, revision } = row;
  return {
    id,
    accountId: row.owner || undefined,
    keyId: row.key_id ?? undefined,
    baseId: row.base_id ?? undefined,
    permissions: row.permissions === null ? undefined : JSON.parse(row.permissions),
    revision,
    updatedAt: row.updated_at,
  };
}

async function insertPages(trx: Db, id: string, pages: string[]): Promise<void> {
  for (const [index, text] of pages.entries()) {
    await trx
      .insertInto("view_pages")
      .values({ view_id: id, page: index + 1, text })
      .execute();
  }
}

export function createViewQueries({ run, transact, transactLarge }: Database, caps: ViewCaps) {
  // Summing an account's views costs more than a render. Each eviction therefore frees `headroomBytes` extra, and
  // the next one runs when this process has written that many bytes.
  const headroomBytes = caps.maxAccountViewBytes / 16;
  const bytesSinceEviction = new LRUCache<string, number>({ max: 10_000 });

  async function enforceQuota(view: WrittenView, bytes: number): Promise<void> {
    const { owner } = view;
    const writtenBytes = (bytesSinceEviction.get(owner) ?? headroomBytes) + bytes;
    bytesSinceEviction.set(owner, writtenBytes > headroomBytes ? 0 : writtenBytes);
    if (writtenBytes <= headroomBytes) return;
    // The view is already stored, so a failed eviction, such as a deadlock between replicas, is left to the next
    // write.
    await run((db) => evictViews(db, view, caps.maxAccountViewBytes - headroomBytes)).catch(() =>
      bytesSinceEviction.delete(owner),
    );
  }

  function paginate(text: string) {
    const bytes = Math.max(MIN_VIEW_BYTES, Buffer.byteLength(text));
    const maxBytes = Math.min(caps.maxViewBytes, caps.maxAccountViewBytes);
    if (bytes > maxBytes) {
      const sizes = [bytes, maxBytes].map((size) => `${(size / 2 ** 20).toFixed(1)} MB`);
      throw new Refusal("TOO_LARGE", {
        message: `The view takes ${sizes[0]}, and a stored view may take ${sizes[1]}.`,
      });
    }
    const [first_page = "", ...extraPages] = splitIntoChunks(text, PAGE_CHARACTERS);
    return {
      columns: { bytes, pages: extraPages.length + 1, first_page, updated_at: Date.now() },
      rest: extraPages,
    };
  }

  /** Multi-page views are written one at a time, so that they neither block the event loop nor exhaust the pool. */
  function transactPages<Result>(pages: string[], work: (trx: Db) => Promise<Result>): Promise<Result> {
    return pages.length > 0 ? transactLarge(work) : transact(work);
  }

  const insertSinglePageView = createBatcher(async (rows: Tables["views"][]) => {
    await run((db) => db.insertInto("views").values(rows).execute());
    return () => {};
  });

  return {
    caps,

    /** `baseId` makes it a derived view. */
    async create(id: string, writer: ViewWriter, text: string, baseId?: string): Promise<void> {
      const { columns, rest: extraPages } = paginate(text);
      const row = {
        id,
        owner: writer.accountId ?? "",
        key_id: writer.keyId ?? null,
        base_id: baseId ?? null,
        permissions: JSON.stringify(writer.permissions),
        revision: 1,
        ...columns,
      };
      if (extraPages.length === 0) await insertSinglePageView(row);
      else {
        await transactPages(extraPages, async (trx) => {
          await trx.insertInto("views").values(row).execute();
          await insertPages(trx, id, extraPages);
        });
      }
      await enforceQuota({ id, owner: row.owner, isDerived: baseId !== undefined }, row.bytes);
    },

    /** Compare-and-swap on `revision`. Returns false if the view has another revision or was deleted. */
    async overwrite(
      { id, revision, accountId, baseId }: ViewHead,
      writer: ViewWriter,
      text: string,
    ): Promise<boolean> {
      const permissions = JSON.stringify(writer.permissions);
      const { columns, rest: extraPages } = paginate(text);
      const updateRow = async (db: Db, maxStoredPageCount = MAX_INTEGER) => {
        const { numUpdatedRows } = await db
          .updateTable("views")
          .set({ ...columns, permissions, revision: revision + 1 })
          .where((eb) => eb.and({ id, revision }))
          .where("pages", "<=", maxStoredPageCount)
          .executeTakeFirstOrThrow();
        return numUpdatedRows > 0;
      };
      const updateWithPages = async (trx: Db) => {
        if (!(await updateRow(trx))) return false;
        await trx.deleteFrom("view_pages").where("view_id", "=", id).execute();
        await insertPages(trx, id, extraPages);
        return true;
      };
      // Replacing a single page with a single page is one statement, and needs no transaction.
      const isWritten =
        (extraPages.length === 0 && (await run((db) => updateRow(db, 1)))) ||
        (await transactPages(extraPages, updateWithPages));
      if (isWritten)
        await enforceQuota({ id, owner: accountId ?? "", isDerived: baseId !== undefined }, columns.bytes);
      return isWritten;
    },

    /** Restarts the lifetime of a view that is in use but never overwritten. */
    async renew(id: string): Promise<void> {
      const now = Date.now();
      await run((db) =>
        db
          .updateTable("views")
          .set({ updated_at: now })
          .where("id", "=", id)
          .where("updated_at", "<", now - RENEWAL_INTERVAL_MS)
          .execute(),
      );
    },

    async findHead(id: string): Promise<ViewHead | undefined> {
      if (!VIEW_ID.test(id)) return undefined;
      const row = await run((db) => selectViews(db).where("id", "=", id).executeTakeFirst());
      return row && toViewHead(row);
    },

    /** One statement reads every page, so they are all of one revision. */
    async read(id: string): Promise<{ head: ViewHead; text: string } | undefined> {
      if (!VIEW_ID.test(id)) return undefined;
      const rows = await run((db) =>
        selectViews(db)
          .leftJoin("view_pages", "view_pages.view_id", "views.id")
          .select((eb) => [
            "text",
            eb.case().when("page", ">", 1).then(null).else(eb.ref("first_page")).end().as("first_page"),
          ])
          .where("id", "=", id)
          .orderBy("page")
          .execute(),
      );
      const [first] = rows;
      return (
        first && {
          head: toViewHead(first),
          text: first.first_page + rows.map((row) => row.text ?? "").join(""),
        }
      );
    },

    /** Latest first, without derived views. */
    async listRecent(accountId: string, limit: number): Promise<ViewHead[]> {
      const rows = await run((db) =>
        selectViews(db)
          .where("owner", "=", accountId)
          .where("base_id", "is", null)
          .orderBy("updated_at", "desc")
          .limit(limit)
          .execute(),
      );
      return rows.map(toViewHead);
    },

    async sweep(): Promise<void> {
      await run((db) =>
        db
          .deleteFrom("views")
          .where("updated_at", "<=", Date.now() - VIEW_LIFETIME_MS)
          .execute(),
      );
    },
  };
}
