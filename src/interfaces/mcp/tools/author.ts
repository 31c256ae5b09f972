// The tools for drafting entries, and those that run a saved widget's actions.
import { executeAction, executeActionSchema, loadImage, loadImageSchema } from "../../../app/actions.ts";
import { checkDraft, checkDraftSchema, MAX_DRAFT_DEPTH } from "../../../app/drafts.ts";
import { getAuthoringGuide, listActions } from "../../../app/listings.ts";
import { truncateText } from "../../../common/text.ts";
import { createDashboardResult } from "../results/dashboard.ts";
import { getRenderOptions } from "../results/view.ts";
import { createWidgetResult } from "../results/widget.ts";
import { createJsonResult, defineTool, NO_INPUT, READ_ONLY, READ_ONLY_OPEN_WORLD } from "../tool.ts";

const ACTION_RULES =
  'A widget draft uses one with "action": {"ref": name}. For an http action, the binding\'s "input" fills the fields of its input schema from the data, and "output" says where its answer goes. A prompt reads the paths in "binds" where its element stands. A dashboard runs a GET action with the step action:run. Addresses, headers and secrets are not shown.';

export const authorTools = [
  defineTool({
    name: "get_authoring_guide",
    title: "Get authoring guide",
    description:
      "Explains how to draft a custom widget, theme, schema or action as JSON, with the rules, limits and working examples. Read it before drafting. You cannot save a draft: the user imports it.",
    input: NO_INPUT,
    annotations: READ_ONLY,
    run: async () => createJsonResult(await getAuthoringGuide()),
  }),

  defineTool({
    name: "list_actions",
    title: "List actions",
    description:
      "Lists the user's saved actions (API calls and prompts), which a widget draft can bind to its buttons.",
    input: NO_INPUT,
    annotations: READ_ONLY,
    run: async (_, context) => createJsonResult({ actions: await listActions(context), rules: ACTION_RULES }),
  }),

  defineTool({
    name: "check_draft",
    title: "Check draft",
    description:
      "Checks a drafted widget, theme, schema or action and saves nothing. Returns every problem with its path. With the check scope it also renders the draft in a real browser, and returns the verdict and accessibility tree. Actions never run.",
    input: checkDraftSchema,
    maxDepth: MAX_DRAFT_DEPTH,
    annotations: READ_ONLY,
    async run(input, context) {
      const { screenshot, ...report } = await checkDraft(context, input);
      const { content } = createJsonResult(report);
      if (screenshot) content.push({ type: "image", mimeType: screenshot.mimeType, data: screenshot.base64 });
      return { content };
    },
  }),

  defineTool({
    name: "execute_action",
    title: "Execute action",
    description:
      "For the widget, not for agents: they call render_widget. Runs an http action that a saved widget declares, and renders the widget again with the answer.",
    input: executeActionSchema,
    annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
    rendersInFrame: true,
    appOnly: true,
    async run(input, context) {
      const { conflictPath, document, ...view } = await executeAction(context, {
        ...input,
        ...getRenderOptions(context),
      });
      const formatDigest = () =>
        `An action changed the dashboard's cell "${input.cell}". The user sees the result.`;
      const result =
        "payload" in document
          ? await createWidgetResult(context, { ...view, document })
          : await createDashboardResult(context, { ...view, document }, { fields: {}, formatDigest });
      if (conflictPath) {
        const text = `View notes: another call changed ${truncateText(conflictPath, 200)} while this action ran. The view shows this action's answer, which may be the older one.`;
        result.content.push({ type: "text", text });
      }
      return result;
    },
  }),

  defineTool({
    name: "load_image",
    title: "Load image",
    description: "For the widget, not for agents. Fetches one image after the reader chose to show images.",
    input: loadImageSchema,
    annotations: READ_ONLY_OPEN_WORLD,
    appOnly: true,
    run: async (input, context) => ({ content: [{ type: "image", ...(await loadImage(context, input)) }] }),
  }),
];
