// Use cases that run a dashboard's steps.

import { z } from "zod";
import { requireScope } from "../auth/permissions.ts";
import { getHttpStatus } from "../common/error-codes.ts";
import { type Problem, Refusal } from "../common/errors.ts";
import { type ComposedDashboard, composeDashboard, validateDashboard } from "../dashboards/compose.ts";
import { deriveDashboard, deriveDashboardFromFilters } from "../dashboards/derive.ts";
import { createDigestFormatter } from "../dashboards/digest.ts";
import type { DashboardDocument } from "../dashboards/document.ts";
import { mergeViewParams, paramFields, type ViewParams, viewParamsSchema } from "../dashboards/params.ts";
import { findDashboardParams } from "../dashboards/saved.ts";
import { createStepRegistry } from "../dashboards/step-registry.ts";
import { createPreviewScene } from "../views/scene.ts";
import type { Scene } from "../widgets/scene.ts";
import type { AppContext } from "./context.ts";
import { createJsonValueSchema, parseInput } from "./input.ts";
import { type RenderOptions, renderAndStoreView, type ViewResult } from "./internal/view-result.ts";
import { assertLinkPermits, createLinkScopeError } from "./links.ts";

const PREVIEW_DIGEST_LENGTH = 4000;

export interface DashboardResult extends ViewResult<{ dashboard: DashboardDocument }> {
  /** The keys, step outputs and notes of the run. */
  composed: ComposedDashboard;
}

export const dashboardFields = {
  ...paramFields,
  layout: createJsonValueSchema("array", "object", "string").optional(),
};

/** No single field is required, because a saved dashboard can replace the layout. An empty input is still invalid. */
const NON_EMPTY = { minProperties: 1 };

export const renderDashboardSchema = z
  .strictObject({ ...dashboardFields, dashboard: z.string().optional() })
  .meta(NON_EMPTY);

/** Returns the given parameters, merged over those of the saved `dashboard` if one is named. */
async function resolveParams(
  { services, caller }: AppContext,
  { dashboard, ...params }: z.output<typeof renderDashboardSchema>,
): Promise<ViewParams> {
  if (dashboard !== undefined) {
    const rows = await services.store.dashboards.list(requireScope(caller, "execute").id);
    return mergeViewParams(findDashboardParams(rows, dashboard), params);
  }
  const { layout } = params;
  if (layout !== undefined) return { ...params, layout };
  const message =
    '"layout" is required, as in [{"row": [{"widget": "table", "props": {"from": "<key>"}}]}], or [] to inspect the data.';
  throw new Refusal("MISSING_FIELD", { path: "layout", message });
}

async function renderBaseView(context: AppContext, params: ViewParams, options: RenderOptions) {
  const composed = await composeDashboard(context.services, context.caller, params, context);
  return { ...(await renderAndStoreView(context, { dashboard: composed.document }, options)), composed };
}

/** Runs a dashboard, and stores it as a new base view. Invalid steps throw a `PipelineRefusal`. */
export async function renderDashboard(
  context: AppContext,
  { maxFullRenderLength, ...input }: z.input<typeof renderDashboardSchema> & RenderOptions,
): Promise<DashboardResult> {
  if (context.link) throw createLinkScopeError();
  const params = await resolveParams(context, parseInput(renderDashboardSchema, input));
  return renderBaseView(context, params, { maxFullRenderLength });
}

export const refreshDashboardSchema = renderDashboardSchema
  .extend({ viewId: z.string().optional() })
  .meta(NON_EMPTY);

/** Validation errors list the account's steps, keys and widgets, which the holder of a link must not learn. */
function toReaderError(error: unknown): unknown {
  if (!(error instanceof Refusal) || getHttpStatus(error.code) !== 400) return error;
  const message = "Something that this view needs has changed or been removed. Ask for the view again.";
  return new Refusal(error.code, { message, cause: error });
}

/** Runs the view `viewId` again with `keys` replacing its own, and stores the result as a derived view. */
export async function refreshDashboard(
  context: AppContext,
  { maxFullRenderLength, ...input }: z.input<typeof refreshDashboardSchema> & RenderOptions,
): Promise<DashboardResult> {
  const { viewId, ...fields } = parseInput(refreshDashboardSchema, input);
  await assertLinkPermits(context, viewId, "interact");
  if (viewId === undefined) return renderDashboard(context, { ...fields, maxFullRenderLength });

  const { services, caller, link } = context;
  const { head, dashboard: previous } = await services.views.openDashboard(viewId, caller);
  const { dashboard: _, keys = {}, ...changes } = fields;
  // A view with other steps or another layout could not be derived again after eviction, so it is a base view.
  if (Object.keys(changes).length > 0) {
    if (link) throw createLinkScopeError();
    const params = mergeViewParams(previous.params, { ...changes, keys });
    return renderBaseView(context, params, { maxFullRenderLength });
  }

  const derive = link ? deriveDashboardFromFilters : deriveDashboard;
  const composed = await derive(services, caller, previous, keys, context).catch((error) => {
    throw link ? toReaderError(error) : error;
  });
  const document = { dashboard: composed.document };
  const version = await services.views.derive(caller, head, document);
  return { ...(await renderAndStoreView(context, document, { version, maxFullRenderLength })), composed };
}

export interface DashboardPreview {
  problems: Problem[];
  scene?: Scene;
  /** The keys, errors and notes as the model would read them. */
  digest?: string;
}

/** Returns every problem of a dashboard or, if it has none, runs it. Nothing is stored. */
export async function previewDashboard(context: AppContext, input: ViewParams): Promise<DashboardPreview> {
  const params = parseInput(viewParamsSchema, input);
  const { services, caller } = context;
  const registry = await createStepRegistry(services, caller);
  const { plan, problems } = await validateDashboard(params, registry);
  const stepProblems = plan.issues.map(
    ({ message, advice, stepIndex }): Problem => ({
      code: "INVALID_PIPELINE",
      path: `steps.${stepIndex}`,
      message: [`${message}.`, advice ?? []].flat().join(" "),
    }),
  );
  if (stepProblems.length + problems.length > 0) return { problems: [...stepProblems, ...problems] };
  const composed = await composeDashboard(services, caller, params, context);
  const scene = createPreviewScene(
    { dashboard: composed.document },
    registry.catalog.kinds,
    services.settings,
  );
  // The digest omits the title, for which the builder sends a placeholder.
  const document = { ...composed.document, params: { ...params, title: undefined } };
  return { problems, scene, digest: createDigestFormatter({ ...composed, document })(PREVIEW_DIGEST_LENGTH) };
}
