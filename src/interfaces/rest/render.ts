import { checkTool } from "../../app/checks.ts";
import { checkOptionsSchema } from "../../check/options.ts";
import { checkResultSchema } from "../../check/result.ts";
import { defineOperation } from "./operation.ts";

export const renderOperation = defineOperation({
  id: "renderWidget",
  method: "post",
  path: "/projects/{projectId}/servers/{serverId}/widgets/render",
  summary: "Check an MCP App in headless Chromium",
  description:
    "Runs the tool once, with its side effects, and mounts its widget as a host does. " +
    "A broken widget is a 200 whose `ok` is false.",
  scope: "check",
  body: checkOptionsSchema.meta({ id: "RenderRequest" }),
  response: checkResultSchema.meta({ id: "RenderResult" }),
  errors: {
    401: "`UNAUTHORIZED`: no valid key. `OAUTH_REQUIRED`: the MCP server requires a token.",
    403: "The key lacks the scope, or the server is disabled.",
    422: "The tool is unknown or has no UI resource, and was not run; or Chromium is missing.",
    429: "The key's rate limit is reached, or every render slot is taken. `Retry-After` gives the seconds to wait.",
    502: "The MCP server could not be reached, was refused by the address guard, or does not speak MCP.",
    504: "The MCP server did not respond before the deadline.",
  },
  run: (context, { projectId, serverId: id, body }) => checkTool(context, { projectId, id, options: body }),
});
