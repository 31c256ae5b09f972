// /v/<id>: one view in the real frame, and the relay of the frame's tool calls.

import { ReadableStream } from "node:stream/web";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { type AppContext, toRefusal } from "../../app/context.ts";
import { openViewLink, resolveLinkAccess } from "../../app/links.ts";
import type { Services } from "../../app/services.ts";
import { exportTable } from "../../app/views.ts";
import { ANONYMOUS_CALLER, createFullScopeCaller } from "../../auth/permissions.ts";
import { Refusal } from "../../common/errors.ts";
import { getAtPath, unwrapJson } from "../../common/json.ts";
import { jsonObjectSchema } from "../../common/validation.ts";
import { describeViewRetention } from "../../views/access.ts";
import { toCsvFileName } from "../../widgets/kinds/table/csv.ts";
import { formatViewLine } from "../../widgets/scene.ts";
import { el } from "../../widgets/tree.ts";
import { createRequestContext } from "../http/auth.ts";
import { readJsonBody } from "../http/body.ts";
import type { Env } from "../http/env.ts";
import { createErrorResult } from "../mcp/tool.ts";
import { createTools } from "../mcp/tools/index.ts";
import { callViewTool } from "../mcp/view-tools.ts";
import { renderAppPage, renderNoticePage } from "./pages.ts";
import { getSignedInAccount } from "./session.ts";

const callSchema = z.object({ name: z.string(), arguments: jsonObjectSchema.default({}) });

/** Creates the context of the signed-in user, or an anonymous one. */
async function createVisitorContext(c: Context<Env>): Promise<AppContext> {
  const account = await getSignedInAccount(c);
  const caller = account ? createFullScopeCaller(account) : ANONYMOUS_CALLER;
  return createRequestContext(c, caller);
}

/** No model reads a link's results, and the digest holds what no cell shows: other keys, and other files' names. */
function removeModelText(result: CallToolResult): CallToolResult {
  const viewId = getAtPath(result.structuredContent, ["viewId"]);
  if (typeof viewId !== "string") return result;
  return { content: [{ type: "text", text: formatViewLine(viewId) }], _meta: result._meta };
}

export function createViewLinkRoutes(services: Services): Hono<Env> {
  const tools = createTools(services.settings);

  return new Hono<Env>()
    .get("/:id", async (c) => {
      const viewId = c.req.param("id");
      try {
        const { title, isReadOnly, redirectPath } = await openViewLink(await createVisitorContext(c), {
          viewId,
        });
        if (redirectPath) return c.redirect(`/v/${redirectPath}`);
        const attrs = { id: "view", "data-view-id": viewId, ...(isReadOnly && { "data-read-only": "" }) };
        return renderAppPage(c, { title, bundle: "viewer", body: el("div", attrs) });
      } catch (error) {
        const code = error instanceof Refusal && error.code;
        if (code === "UNAUTHORIZED") {
          return renderNoticePage(
            c,
            code,
            "Sign in to see this view",
            "Open the link that `vitrine login` prints, then come back.",
          );
        }
        if (code !== "UNKNOWN_VIEW") throw error;
        return renderNoticePage(
          c,
          code,
          "This view is gone",
          `${describeViewRetention(services.store.views.caps)} Ask your agent to show it again.`,
        );
      }
    })
    .get("/:id/export.csv", async (c) => {
      const viewId = c.req.param("id");
      const visitor = await createVisitorContext(c);
      const context = { ...visitor, ...(await resolveLinkAccess(visitor, { viewId })) };
      const { live, revision, query = "{}", name = "" } = c.req.query();
      const input = {
        viewId,
        live: Number(live),
        revision: revision ? Number(revision) : undefined,
        query: unwrapJson(query),
      };
      const parts = await exportTable(context, input);
      // Awaited here, so that a refusal becomes an error response and not a truncated file.
      const { value: firstPart } = await parts.next();
      async function* encodeParts() {
        yield Buffer.from(firstPart);
        for await (const part of parts) yield Buffer.from(part);
      }
      return c.body(ReadableStream.from(encodeParts()) as globalThis.ReadableStream, 200, {
        "Content-Type": "text/csv; charset=utf-8",
        "Content-Disposition": `attachment; filename*=UTF-8''${encodeURIComponent(toCsvFileName(name.replace(/\.csv$/, "")))}`,
        "Cache-Control": "no-store",
      });
    })
    .post("/:id/call", async (c) => {
      const visitor = await createVisitorContext(c);
      const access = await resolveLinkAccess(visitor, { viewId: c.req.param("id") });
      const { data } = callSchema.safeParse(await readJsonBody(c));
      const tool = data && tools.get(data.name);
      if (!tool)
        throw new Refusal("VALIDATION_ERROR", {
          path: "name",
          message: "The body is {name, arguments}, naming a tool.",
        });
      const context = {
        ...visitor,
        ...access,
        supportsUi: true,
        isLean: true,
        getViewUrl: async () => undefined,
      };
      const result = await callViewTool(tool, data.arguments, context).catch((error) =>
        createErrorResult(toRefusal(error, context)),
      );
      return c.json(removeModelText(result));
    });
}
