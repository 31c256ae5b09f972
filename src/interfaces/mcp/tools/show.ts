// The tools that render one widget, and read a stored view.

import { z } from "zod";
import { listSchemas, listThemes, listThemeTokens, listWidgets } from "../../../app/listings.ts";
import { readView, readViewSchema } from "../../../app/views.ts";
import {
  previewWidget,
  previewWidgetSchema,
  renderWidget,
  renderWidgetSchema,
} from "../../../app/widgets.ts";
import { hasErrorCode, Refusal } from "../../../common/errors.ts";
import { VIEW_TOOL } from "../../../widgets/scene.ts";
import { getRenderOptions } from "../results/view.ts";
import { createWidgetResult, FORMATS } from "../results/widget.ts";
import { createJsonResult, defineTool, NO_INPUT, READ_ONLY } from "../tool.ts";

const RENDER_WIDGET_DESCRIPTION = `Shows data that you hold to the user as an interactive widget. Prefer it to a Markdown table or a long list. For data in a file or on another server, use render-view, so that the rows never pass through you.

Kinds and their data:
- table: [{column: value}], or {columns: [name], rows: [[value]]}, which is shorter. The user can sort, search and export it. Hints: columns, labels, formats, links.
- chart: the same rows. Hints: type (bar, line, area, scatter, donut), x, y (a field or a list), series, stacked, horizontal, formats. Without hints it picks a chart.
- metrics: [{label, value, change?: "+12%", trend?: [number]}]
- card: {title?, subtitle?, fields: {name: value}}
- tree: {label, children: [...]}
- markdown: a string
- group: {items: [{kind, data, hints?, meta?}]}, up to 20 widgets in one call. Hints: layout (stack, row, grid), columns.

Pass raw numbers and ISO dates, and format them with a hint: "formats": {"price": "currency", "share": "percent"} (0.12 is 12%). list_widgets has every kind and hint, and the user's own widgets.`;

const THEME_RULES =
  "Pass a theme to render_widget by name, so that the user's later edits apply. With no theme, a widget follows the host's colours and its light or dark mode.";

const SCHEMA_RULES =
  "To use one in a widget draft, set descriptor.dataSchemaRef to its name. A copy would not follow later edits. A descriptor has dataSchema or dataSchemaRef, never both.";

export const showTools = [
  defineTool({
    name: "render_widget",
    title: "Render widget",
    description: RENDER_WIDGET_DESCRIPTION,
    input: renderWidgetSchema.extend({
      format: z.enum(FORMATS).optional().describe("Omit it to show the widget. html and page return markup."),
    }),
    annotations: READ_ONLY,
    rendersInFrame: true,
    worksWithoutStore: true,
    async run({ format, ...input }, context) {
      const view = await renderWidget(context, {
        ...input,
        ...getRenderOptions(context, format !== undefined),
      });
      return createWidgetResult(context, view, format);
    },
  }),

  defineTool({
    name: "list_widgets",
    title: "List widgets",
    description:
      "Lists the widget kinds with each one's data shape, example and hints. It includes the user's own widgets, which can change between calls.",
    input: NO_INPUT,
    annotations: READ_ONLY,
    run: async (_, context) => createJsonResult(await listWidgets(context)),
  }),

  defineTool({
    name: "list_themes",
    title: "List themes",
    description: "Lists the themes that render_widget takes by name, the user's own included.",
    input: NO_INPUT,
    annotations: READ_ONLY,
    run: async (_, context) => createJsonResult({ themes: await listThemes(context), rules: THEME_RULES }),
  }),

  defineTool({
    name: "list_theme_tokens",
    title: "List theme tokens",
    description: "Lists the tokens that a theme can set, with their defaults and the rules for their values.",
    input: NO_INPUT,
    annotations: READ_ONLY,
    run: () => createJsonResult(listThemeTokens()),
  }),

  defineTool({
    name: "list_schemas",
    title: "List schemas",
    description: "Lists the user's saved data schemas, which a widget draft can refer to by name.",
    input: NO_INPUT,
    annotations: READ_ONLY,
    run: async (_, context) => createJsonResult({ schemas: await listSchemas(context), rules: SCHEMA_RULES }),
  }),

  defineTool({
    name: "preview_widget",
    title: "Preview widget",
    description:
      "For the widget only: draws input that is still arriving. It checks no schema and stores nothing.",
    input: previewWidgetSchema,
    annotations: READ_ONLY,
    rendersInFrame: true,
    appOnly: true,
    run: async (input, context) => ({
      content: [{ type: "text", text: `A preview of the ${input.widget} widget.` }],
      structuredContent: await previewWidget(context, input),
    }),
  }),

  defineTool({
    name: VIEW_TOOL,
    title: "Get view",
    description: "For the widget only: reads a stored view, or a slice of one of its tables or charts.",
    input: readViewSchema,
    annotations: READ_ONLY,
    appOnly: true,
    async run(input, context) {
      const viewPart = await readView(context, input).catch(async (error) => {
        if (!hasErrorCode(error, "TOO_LARGE") || error.path !== "query.all") throw error;
        // The frame streams such an export from the view's link.
        const details = { viewUrl: await context.getViewUrl(input.viewId) };
        throw new Refusal(error.code, { path: error.path, message: error.message, details });
      });
      return {
        content: [{ type: "text", text: `Part ${(input.part ?? 0) + 1} of ${viewPart.parts}.` }],
        structuredContent: viewPart,
      };
    },
  }),
];
