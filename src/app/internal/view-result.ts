// The last step of every use case that displays a view: render its document, and store it.
import { getPermissions } from "../../auth/permissions.ts";
import { createTimeSlicer } from "../../common/concurrency.ts";
import { type Problem, Refusal } from "../../common/errors.ts";
import { isWithinJsonLength } from "../../common/json-length.ts";
import { type RenderedView, renderViewDocument } from "../../views/render.ts";
import type { ViewDocument, ViewVersion } from "../../views/repository.ts";
import type { KindRegistry } from "../../widgets/kind.ts";
import type { AppContext } from "../context.ts";

export interface RenderOptions {
  /** A document with a longer JSON text renders only the first page of each table. The default is 0. */
  maxFullRenderLength?: number;
}

export interface ViewResult<Document extends ViewDocument = ViewDocument> {
  document: Document;
  kinds: KindRegistry;
  rendering: RenderedView;
  /** Whether `rendering` has only the first page of each table. */
  isFirstPage: boolean;
  /** Absent if the view could not be stored. */
  version?: ViewVersion;
  /** Why the view could not be stored. */
  storeError?: Problem;
}

/** Returns a refusal of the store instead of throwing it, because the data can still be displayed. */
async function tryStoreView(
  { services, caller, storeFault, requestId }: AppContext,
  document: ViewDocument,
): Promise<Pick<ViewResult, "version" | "storeError">> {
  try {
    if (storeFault) throw storeFault;
    return { version: await services.views.create(caller, document) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    services.log.warn({ requestId, code: error.code }, error.message);
    return { storeError: error.toJSON() };
  }
}

/** Renders `document`, and stores it as a new base view unless it has a `version` already. */
export async function renderAndStoreView<Document extends ViewDocument>(
  context: AppContext,
  document: Document,
  { version, maxFullRenderLength = 0 }: RenderOptions & { version?: ViewVersion },
): Promise<ViewResult<Document>> {
  const { kinds } = await context.services.catalogs.for(context.caller);
  const { canExecute } = getPermissions(context.caller);
  const yieldIfDue = createTimeSlicer();
  const isFirstPage = !isWithinJsonLength(document, maxFullRenderLength);
  await yieldIfDue();
  // Rendering comes first, so that a document that fails to render is not stored.
  const rendering = renderViewDocument(document, { kinds, canExecute, firstPage: isFirstPage });
  await yieldIfDue();
  const storage = version ? { version } : await tryStoreView(context, document);
  await yieldIfDue();
  return { document, kinds, rendering, isFirstPage, ...storage };
}
