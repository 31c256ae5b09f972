import { LRUCache } from "lru-cache";
import { type Caller, toViewWriter } from "../auth/permissions.ts";
import { Refusal } from "../common/errors.ts";
import type { DashboardDocument } from "../dashboards/document.ts";
import { migrateQuerySyntax } from "../store/migrations/002-query-syntax.ts";
import type { Store } from "../store/store.ts";
import { generateViewId, type ViewHead } from "../store/views.ts";
import type { Payload } from "../widgets/kind.ts";
import { assertCanRead, assertCanWrite, assertSameAccount, createUnknownViewError } from "./access.ts";

export interface ThemedPayload extends Payload {
  theme?: Record<string, string>;
}

/** The stored content of a view: the input of a render, and none of its output. */
export type ViewDocument = { payload: ThemedPayload } | { dashboard: DashboardDocument };

export interface View {
  head: ViewHead;
  /** Shared between callers, so it must not be mutated. */
  document: ViewDocument;
}

/** Identifies one stored state of a view. */
export type ViewVersion = Pick<ViewHead, "id" | "baseId" | "revision">;

const MAX_CACHE_LENGTH = 96 * 2 ** 20;
/** Reading a smaller view costs no more than checking its head. */
const MIN_CACHED_LENGTH = 4096;
const CACHE_IDLE_MS = 5 * 60_000;
const MAX_ATTEMPTS = 20;

/** A view of format 1 has no `permissions`. It is migrated here, so that no store migration rewrites its pages. */
function parseViewDocument({ permissions }: ViewHead, text: string): ViewDocument {
  const document: ViewDocument = JSON.parse(text);
  if (permissions || !("dashboard" in document)) return document;
  return { dashboard: { ...document.dashboard, params: migrateQuerySyntax(document.dashboard.params) } };
}

export function createViewRepository(store: Store) {
  // Each page of a table opens its view again.
  const viewCache = new LRUCache<string, View>({
    maxSize: MAX_CACHE_LENGTH,
    ttl: CACHE_IDLE_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });

  function assertReadable<Head extends ViewHead>(
    head: Head | undefined,
    caller: Caller,
  ): asserts head is Head {
    if (!head) throw createUnknownViewError(store.views.caps);
    assertCanRead(caller, head, store.views.caps);
  }

  async function open(id: string, caller: Caller): Promise<View> {
    const cached = viewCache.get(id);
    if (cached) {
      const head = await store.views.findHead(id);
      assertReadable(head, caller);
      if (cached.head.revision === head.revision && cached.head.updatedAt === head.updatedAt) return cached;
    }
    const { head, text = "" } = (await store.views.read(id)) ?? {};
    assertReadable(head, caller);
    const view: View = { head, document: parseViewDocument(head, text) };
    if (text.length >= MIN_CACHED_LENGTH) viewCache.set(id, view, { size: text.length });
    return view;
  }

  /** Opens a view that `caller` may overwrite. */
  async function openForWrite(id: string, caller: Caller): Promise<View> {
    const view = await open(id, caller);
    assertCanWrite(caller, view.head, store.views.caps);
    return view;
  }

  return {
    open,
    openForWrite,

    /** Opens a dashboard whose steps `caller` may run again. */
    async openDashboard(id: string, caller: Caller) {
      const { head, document } = await open(id, caller);
      assertSameAccount(caller, head, store.views.caps);
      if ("dashboard" in document) return { head, dashboard: document.dashboard };
      const message = "That view is a single widget, and has no steps or layout.";
      throw new Refusal("INVALID_TYPE", { path: "viewId", message });
    },

    async create(caller: Caller, document: ViewDocument): Promise<ViewVersion> {
      const id = generateViewId();
      await store.views.create(id, toViewWriter(caller), JSON.stringify(document));
      return { id, revision: 1 };
    },

    /** Stores the result of a filter change or refresh of `source` as a new view. `source` is not changed. */
    async derive(caller: Caller, source: ViewHead, document: ViewDocument): Promise<ViewVersion> {
      const id = generateViewId();
      const baseId = source.baseId ?? source.id;
      await Promise.all([
        store.views.create(id, toViewWriter(caller), JSON.stringify(document), baseId),
        store.views.renew(baseId),
      ]);
      return { id, baseId, revision: 1 };
    },

    /**
     * Overwrites `view`, which must come from `openForWrite`. `transform` runs again after a concurrent write, so it
     * must have no side effects.
     */
    async update(
      view: View,
      caller: Caller,
      transform: (document: ViewDocument) => ViewDocument,
    ): Promise<View> {
      for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        const { head, document } = attempt === 0 ? view : await openForWrite(view.head.id, caller);
        const transformed = transform(document);
        const isWritten = await store.views.overwrite(
          head,
          toViewWriter(caller),
          JSON.stringify(transformed),
        );
        viewCache.delete(head.id);
        if (isWritten) return { head: { ...head, revision: head.revision + 1 }, document: transformed };
      }
      throw new Refusal("CONFLICT", {
        path: "viewId",
        message: "Too many calls are changing this view at once. Try again.",
      });
    },
  };
}
