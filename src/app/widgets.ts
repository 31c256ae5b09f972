// Use cases that render one widget.
import { z } from "zod";
import { getPermissions } from "../auth/permissions.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { Refusal } from "../common/errors.ts";
import { isRecord } from "../common/json.ts";
import { renderViewDocument } from "../views/render.ts";
import { assignLiveSources, createPreviewScene } from "../views/scene.ts";
import { describeTreeTruncation, truncateTree } from "../views/truncate-tree.ts";
import type { AppContext } from "./context.ts";
import { parseInput } from "./input.ts";
import { type RenderOptions, renderAndStoreView } from "./internal/view-result.ts";
import {
  listExamplePayloads,
  parsePayload,
  parseWidgetData,
  payloadFields,
  resolveThemeTokens,
} from "./payload.ts";

const MAX_PREVIEW_TREE_LENGTH = 35_000;
const MAX_PREVIEW_SLICES_LENGTH = 30_000;

export const renderWidgetSchema = z.strictObject(payloadFields);

/** Renders a widget of the caller's catalog, and stores it as a view. A built-in kind renders without the store. */
export async function renderWidget(
  context: AppContext,
  { maxFullRenderLength, ...input }: z.input<typeof renderWidgetSchema> & RenderOptions,
) {
  const { widget: kind, ...fields } = parseInput(renderWidgetSchema, input);
  try {
    const payload = parsePayload({ kind, ...fields }, await context.services.catalogs.for(context.caller));
    return await renderAndStoreView(context, { payload }, { maxFullRenderLength });
  } catch (error) {
    // The input may name a widget or a theme that exists only in the unavailable store.
    throw context.storeFault ?? error;
  }
}

export const previewWidgetSchema = renderWidgetSchema.extend({ data: payloadFields.data.optional() });

/** Ignores an invalid `theme`, because streamed input may end in the middle of its name. */
function tryResolveThemeTokens(theme: unknown, themes: Catalog["themes"]) {
  try {
    return resolveThemeTokens(theme, themes);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** Renders input that is still being streamed. It validates no data schema, and stores nothing. */
export async function previewWidget(
  { services: { store, settings, catalogs }, caller }: AppContext,
  input: z.input<typeof previewWidgetSchema>,
) {
  const { widget, data = {}, hints, meta, theme } = parseInput(previewWidgetSchema, input);
  const rate = { perMinute: settings.previewsPerMinute };
  await store.rates.acquire(`previews ${caller.account?.id ?? ""}`, rate, "previews");
  const { kinds, themes } = await catalogs.for(caller);
  const payload = {
    kind: widget,
    data: parseWidgetData(kinds.get(widget), data),
    hints: isRecord(hints) ? hints : undefined,
    meta: isRecord(meta) ? meta : undefined,
    theme: tryResolveThemeTokens(theme, themes),
  };
  // A frame that never receives the tool result keeps this preview, so its buttons must work.
  const { canExecute } = getPermissions(caller);
  const rendering = renderViewDocument({ payload }, { kinds, canExecute, firstPage: true });
  const sources = assignLiveSources(rendering, kinds, { slices: MAX_PREVIEW_SLICES_LENGTH });
  const tree = truncateTree(rendering.tree, MAX_PREVIEW_TREE_LENGTH);
  const truncation = describeTreeTruncation(rendering.tree, tree);
  const truncated = truncation.kept < truncation.total ? [truncation] : undefined;
  return { tree, css: rendering.css, sources, truncated };
}

/** Returns each kind of the caller's catalog with its example data and the scene of that data. */
export async function listWidgetExamples({ services, caller }: AppContext) {
  const { kinds } = await services.catalogs.for(caller);
  return listExamplePayloads(kinds).map((payload) => ({
    ...payload,
    description: kinds.get(payload.kind)?.descriptor.description,
    scene: createPreviewScene({ payload }, kinds, services.settings),
  }));
}
