// The tools that run and save dashboards.
import type { CallToolResult } from "@modelcontextprotocol/server";
import {
  refreshDashboard,
  refreshDashboardSchema,
  renderDashboard,
  renderDashboardSchema,
} from "../../../app/dashboards.ts";
import { getManifest } from "../../../app/listings.ts";
import {
  dashboardIdSchema,
  deleteDashboard,
  listDashboards,
  loadDashboard,
  loadDashboardSchema,
  saveDashboard,
  saveDashboardSchema,
} from "../../../app/saved-dashboards.ts";
import { hasErrorCode } from "../../../common/errors.ts";
import type { Settings } from "../../../config/settings.ts";
import { createRunResult } from "../results/dashboard.ts";
import { getRenderOptions } from "../results/view.ts";
import {
  createJsonResult,
  createPlainErrorResult,
  defineTool,
  NO_INPUT,
  READ_ONLY,
  READ_ONLY_OPEN_WORLD,
  type Tool,
} from "../tool.ts";

const RENDER_VIEW_EXAMPLE = {
  steps: [
    { id: "orders", step: "file:read", args: { path: "orders.csv" } },
    {
      id: "monthly",
      step: "data:sql",
      args: {
        sql: "SELECT strftime(date, '%Y-%m') AS month, sum(amount) AS revenue FROM orders WHERE ($region IS NULL OR region = $region) GROUP BY 1 ORDER BY 1",
      },
    },
  ],
  layout: [
    {
      row: [
        {
          widget: "form",
          props: { data: { fields: [{ name: "region", options: { from: "orders", field: "region" } }] } },
        },
      ],
    },
    { row: [{ widget: "chart", span: 12, props: { from: "monthly", hints: { x: "month", y: "revenue" } } }] },
  ],
};

const RENDER_VIEW_DESCRIPTION = `Shows a live dashboard of data from files, MCP servers, APIs or modules. Call describe_data for the columns, then this once, and compute every figure in SQL. The rows never pass through you: you get back each key's columns, or its value if small.

steps: each built-in step's result is the key named by its id. In args and props, {"$key":"name"} reads a key, and {"$key":"name","path":"0.total"} one value.
- file:read {path, sheet?}: CSV, TSV, JSON, JSON Lines, Parquet, xlsx, .gz, or a glob such as sales/*.csv
- mcp:call {server, tool, arguments?, path?, csv?: true}
- action:run {action, input?, path?}
- data:sql {sql}: one DuckDB SELECT, with joins, windows and CTEs. Keys that hold rows are its tables, and $name binds a key.
get-framework-manifest has their other arguments, data:query and modules' steps.

layout: [{row:[cell]}] or {tabs:[{label, rows:[{row:[cell]}]}]}. A cell is {widget, span?: 1-12, props}. Any kind of render_widget takes props {from: key | data, hints?, meta?: {title}}. A form is a filter bar: each field sets the key of its name, which is NULL when empty.

Example:
${JSON.stringify(RENDER_VIEW_EXAMPLE)}

dashboard: opens a saved one by name, in place of steps and layout.`;

function createStructuredResult(value: object): CallToolResult {
  return { ...createJsonResult(value), structuredContent: value };
}

function formatNotFoundError(error: unknown): CallToolResult {
  if (hasErrorCode(error, "NOT_FOUND")) return createPlainErrorResult(error.message);
  throw error;
}

const savedDashboardTools = [
  defineTool({
    name: "save-dashboard",
    title: "Save Dashboard",
    description:
      "Saves a view under a name, from its viewId or from render-view's arguments. " +
      "With id it updates that dashboard, and keeps the version before.",
    input: saveDashboardSchema,
    annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
    scope: "execute",
    async run(input, context) {
      const saved = await saveDashboard(context, input);
      const { id, name, createdAt, updatedAt } = saved.dashboard;
      const unknownWidgets = saved.unknownWidgets.length > 0 ? saved.unknownWidgets : undefined;
      const widgetWarnings = unknownWidgets
        ? [`It cannot render while these widgets are unknown: ${unknownWidgets.join(", ")}.`]
        : [];
      const warnings = [...widgetWarnings, ...saved.warnings].map((warning) => `Warning: ${warning}`);
      return {
        content: [{ type: "text", text: [`Saved dashboard "${name}" (${id}).`, ...warnings].join("\n") }],
        structuredContent: { id, name, createdAt, updatedAt, unknownWidgets },
      };
    },
  }),

  defineTool({
    name: "list-dashboards",
    title: "List Dashboards",
    description: "Lists saved dashboards.",
    input: NO_INPUT,
    annotations: READ_ONLY,
    scope: "execute",
    async run(_, context) {
      const items = (await listDashboards(context)).map(({ id, name, description, title, updatedAt }) => ({
        id,
        name,
        description,
        title,
        updatedAt,
      }));
      return createStructuredResult({ items });
    },
  }),

  defineTool({
    name: "load-dashboard",
    title: "Load Dashboard",
    description: "Gives a saved dashboard's arguments, or its previous ones. render-view shows it.",
    input: loadDashboardSchema,
    annotations: READ_ONLY,
    scope: "execute",
    run: (input, context) => loadDashboard(context, input).then(createStructuredResult, formatNotFoundError),
  }),

  defineTool({
    name: "delete-dashboard",
    title: "Delete Dashboard",
    description: "Deletes a saved dashboard.",
    input: dashboardIdSchema,
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
    scope: "execute",
    run: (input, context) =>
      deleteDashboard(context, input).then(
        (): CallToolResult => ({
          content: [{ type: "text", text: `Deleted dashboard "${input.id}"` }],
          structuredContent: { deleted: true },
        }),
        formatNotFoundError,
      ),
  }),
];

export function createComposeTools({ refreshToolName }: Pick<Settings, "refreshToolName">): Tool[] {
  return [
    defineTool({
      name: "render-view",
      title: "Render View",
      description: RENDER_VIEW_DESCRIPTION,
      input: renderDashboardSchema,
      annotations: READ_ONLY_OPEN_WORLD,
      rendersInFrame: true,
      meta: {
        "openai/toolInvocation/invoking": "Rendering view...",
        "openai/toolInvocation/invoked": "View rendered",
        "openai/resultCanProduceWidget": true,
        "openai/widgetDescription": "A live dashboard that the user can filter and refresh.",
        // A frame that never receives the tool result reads this name from the tool's definition.
        "vitrine/refreshTool": refreshToolName,
      },
      run: (input, context) =>
        createRunResult(context, renderDashboard(context, { ...input, ...getRenderOptions(context) })),
    }),

    defineTool({
      name: refreshToolName,
      title: "Refresh View",
      description:
        "Runs a dashboard again, from the arguments of render-view or from its viewId. With a viewId, keys " +
        "replace the view's own one by one. The result is a new view, and the given one stays as it is.",
      input: refreshDashboardSchema,
      annotations: READ_ONLY_OPEN_WORLD,
      rendersInFrame: true,
      appOnly: true,
      run: (input, context) =>
        createRunResult(context, refreshDashboard(context, { ...input, ...getRenderOptions(context) })),
    }),

    defineTool({
      name: "get-framework-manifest",
      title: "Get Framework Manifest",
      description:
        "Lists every step of render-view with all of its arguments, and the modules' widgets. For data, describe_data is enough.",
      input: NO_INPUT,
      annotations: READ_ONLY_OPEN_WORLD,
      run: async (_, context) => createJsonResult(await getManifest(context)),
    }),

    ...savedDashboardTools,
  ];
}
