import { z } from "zod";
import type { ServerCheckOptions } from "../../../../app/checks.ts";
import { profileNames } from "../../../../check/options.ts";
import { jsonObjectSchema } from "../../../../common/validation.ts";
import { DEFAULT_PROJECT } from "../../../../store/accounts.ts";
import { defineTool } from "../../tool.ts";

export const checkAppTool = defineTool({
  name: "check_app",
  title: "Check an MCP App",
  description:
    "Runs a tool of a registered MCP server, side effects included, mounts its widget in real Chromium and " +
    "reports what is broken, with fixes, and what it shows. Without toolName: checks the whole server, running only read-only tools.",
  scope: "check",
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
  input: z.strictObject({
    serverId: z.string().describe("Its id, from `vitrine server add`"),
    projectId: z.string().optional(),
    toolName: z.string().optional(),
    parameters: jsonObjectSchema.optional(),
    steps: z
      .array(jsonObjectSchema)
      .optional()
      .describe(
        '{kind:"click",target} {kind:"type",target,text} {kind:"key",key} {kind:"assert",assertion:{type:"textVisible",text}}. ' +
          "target: {role:{role,name}}, {text}, {testId} or {css}",
      ),
    profiles: z.array(z.enum(profileNames)).optional().describe("Also render as such hosts do"),
    viewport: jsonObjectSchema.optional().describe("{width,height}"),
    includeSnapshot: z.boolean().optional(),
    includeScreenshot: z.boolean().optional(),
    injectOpenAiCompat: z.boolean().optional(),
    audit: z.boolean().optional().describe("Accessibility"),
  }),

  async run({ serverId: id, projectId = DEFAULT_PROJECT, ...options }, context) {
    const [{ checkRegisteredServer }, { createCheckToolResult }] = await Promise.all([
      import("../../../../app/checks.ts"),
      import("./result.ts"),
    ]);
    // The input schema leaves `steps` and `viewport` untyped, to save the model's tokens. The use case validates them.
    const input = { projectId, id, options: options as ServerCheckOptions };
    return createCheckToolResult(await checkRegisteredServer(context, input));
  },
});
