import { z } from "zod";
import { previewDashboard, renderDashboard } from "../../../app/dashboards.ts";
import { getBuilderManifest } from "../../../app/listings.ts";
import {
  dashboardIdSchema,
  deleteDashboard,
  listDashboards,
  restoreDashboard,
  saveDashboard,
} from "../../../app/saved-dashboards.ts";
import { getViewParams, listRecentViews } from "../../../app/views.ts";
import { Refusal } from "../../../common/errors.ts";
import { PipelineRefusal } from "../../../dashboards/compose.ts";
import { viewParamsSchema } from "../../../dashboards/params.ts";
import { defineOperation } from "./operation.ts";

/** The page displays only an error's message, so a pipeline's advice is appended to it. */
function throwWithAdvice(error: unknown): never {
  if (!(error instanceof PipelineRefusal)) throw error;
  const message = [error.message, ...error.advice].join("\n");
  throw new Refusal(error.code, { path: error.path, message, cause: error });
}

export const dashboardOperations = {
  dashboards: defineOperation(z.object({}), (_, context) => listDashboards(context)),

  manifest: defineOperation(z.object({}), (_, context) => getBuilderManifest(context)),

  previewDashboard: defineOperation(viewParamsSchema, (input, context) => previewDashboard(context, input)),

  saveDashboard: defineOperation(
    viewParamsSchema.extend({
      name: z.string(),
      description: z.string().optional(),
      id: z.string().optional(),
      loadedAt: z.string().optional(),
    }),
    ({ loadedAt, ...input }, context) =>
      saveDashboard(context, { ...input, replace: { expectedUpdatedAt: loadedAt } }),
  ),

  restoreDashboard: defineOperation(dashboardIdSchema, (input, context) => restoreDashboard(context, input)),

  deleteDashboard: defineOperation(dashboardIdSchema, (input, context) => deleteDashboard(context, input)),

  /** Runs a saved dashboard as a view, whose link is its full page. */
  openDashboard: defineOperation(dashboardIdSchema, async ({ id }, context) => {
    const { version } = await renderDashboard(context, { dashboard: id }).catch(throwWithAdvice);
    if (version) return { viewId: version.id };
    throw new Refusal("TOO_LARGE", { message: "The dashboard ran, but its view could not be stored." });
  }),

  recentViews: defineOperation(z.object({}), (_, context) => listRecentViews(context)),

  viewParams: defineOperation(z.object({ id: z.string() }), ({ id }, context) =>
    getViewParams(context, { viewId: id }),
  ),
};
