// Reviews and renders unsaved entries. It loads the validators, so import it with `await import()`.
import { authorizeCheck } from "../../auth/rate-limits.ts";
import { findEmptyPaths } from "../../catalog/empty-paths.ts";
import { compileSchema } from "../../catalog/json-schema.ts";
import { createPreviewPayload } from "../../catalog/preview.ts";
import { type Review, reviewDrafts } from "../../catalog/review.ts";
import type { CheckResult } from "../../check/result.ts";
import { createLocalApp } from "../../check/server.ts";
import { createFrameResource } from "../../views/frame-resource.ts";
import { type RenderedView, renderViewDocument } from "../../views/render.ts";
import { assignLiveSources, createStaticScene } from "../../views/scene.ts";
import type { KindRegistry, Payload } from "../../widgets/kind.ts";
import { builtInKinds } from "../../widgets/kinds/index.ts";
import { diagnosePayload } from "../../widgets/render.ts";
import type { AppContext } from "../context.ts";
import { listExamplePayloads, parseWidgetData } from "../payload.ts";

/** Reviews `entries` together with the stored entries of the caller's account. */
export async function validateDrafts({ services, caller: { account } }: AppContext, entries: unknown[]) {
  return reviewDrafts(entries, account ? await services.store.entries.list(account.id) : []);
}

/** Without a widget draft, a theme is applied to every built-in kind, and a schema only validates `data`. */
export function createDesignerPayload(review: Review, data: unknown) {
  const payload = createPreviewPayload(review, data);
  if (review.drafts.some(({ type }) => type === "widget")) return payload;
  const items = listExamplePayloads(builtInKinds).filter(({ kind }) => kind !== "group");
  if (payload) return { ...payload, data: { items } };

  const schema = review.catalog.schemas.get(review.drafts[0]?.name ?? "")?.schema;
  const violation = schema && data !== undefined && compileSchema(schema)(data, "data");
  if (violation) throw violation;
  return undefined;
}

interface RenderedDraft {
  payload: Payload;
  rendering: RenderedView;
  kinds: KindRegistry;
  /** Defects that only rendering reveals. */
  notes: string[];
}

/** Returns `undefined` if the drafts display nothing, as a schema or an action does not. */
export function renderDraft(review: Review, data: unknown): RenderedDraft | undefined {
  const { kinds } = review.catalog;
  const draft = review.drafts.find(({ type }) => type === "widget");
  const widget = draft && kinds.get(draft.name);
  const payload = createPreviewPayload(review, parseWidgetData(widget, data));
  if (!payload) return undefined;
  const rendering = renderViewDocument({ payload }, { kinds, canExecute: true, firstPage: false });
  const notes = rendering.report.sources.flatMap(({ payload: embedded }) =>
    diagnosePayload(embedded, kinds).map(
      ({ hint, message }) => `The embedded ${embedded.kind}'s hint ${hint}: ${message}`,
    ),
  );
  if (rendering.tree.attrs?.["data-truncated"])
    notes.push("The render ran past its budget and was cut short.");
  if (widget && data === undefined && widget.descriptor.dataExample === undefined) {
    notes.push(
      "There is no descriptor.dataExample, so it was rendered without data. Agents imitate that example.",
    );
  } else if (draft) notes.push(...findEmptyPaths(draft.entry, payload, review.catalog));
  return { payload, rendering, kinds, notes };
}

/** Mounts a draft in the real frame, with no server behind it. */
export async function checkInBrowser(
  { services, caller, signal }: AppContext,
  { payload, rendering, kinds }: RenderedDraft,
  includeScreenshot: boolean,
): Promise<CheckResult> {
  const { checks, settings } = services;
  await authorizeCheck(services, caller);
  const scene = createStaticScene({ payload }, rendering, settings);
  const sources = assignLiveSources(rendering, kinds, {
    fields: { payload },
    sources: Number.POSITIVE_INFINITY,
  });
  const app = createLocalApp({
    html: createFrameResource(settings).text,
    csp: { resourceDomains: [...settings.imageOrigins] },
    result: {
      content: [{ type: "text", text: "A draft." }],
      structuredContent: { ...scene, payload, sources },
    },
  });
  // The frame's full-screen button would make an empty draft pass as visible content.
  const host = { hostContext: { availableDisplayModes: ["inline"] } };
  return (await checks.getChecker()).check(app, {
    ...host,
    toolName: "app",
    tenantId: caller.account?.id,
    // About the width of a chat column.
    viewport: { width: 720, height: 720 },
    profiles: ["dark", "narrow"],
    audit: true,
    includeScreenshot,
    signal,
  });
}
