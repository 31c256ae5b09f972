import type { McpServer } from "@modelcontextprotocol/server";
import type { z } from "zod";
import { createAppContext } from "../../app/context.ts";
import { createServices } from "../../app/services.ts";
import { renderStaticPage } from "../../app/static-page.ts";
import { authenticateOperator } from "../../auth/sign-in.ts";
import { librarySettingsSchema, parseSettings } from "../../config/settings.ts";
import type { ModuleDefinition } from "../../dashboards/modules/define.ts";
import type { ViewParams } from "../../dashboards/params.ts";
import { type HttpListener, startHttpListener } from "../http/listen.ts";
import { createHttpApp } from "../http-app.ts";
import { type Attachment, createAttachFunction } from "./attach.ts";
import type { WidgetInput } from "./render.ts";

/**
 * The options of `createVitrine`. docs/reference/settings.md describes each one.
 * @example
 * const options: VitrineOptions = { dataDir: "./vitrine-data", files: ["./reports"], port: 3010 };
 */
export interface VitrineOptions extends z.input<typeof librarySettingsSchema> {
  /** Module definitions, or the paths of files that export them. */
  modules?: readonly (ModuleDefinition | string)[];
}

/**
 * A running instance, which `createVitrine` returns.
 * @example
 * const vitrine = await createVitrine();
 * const html = await vitrine.page({ kind: "markdown", data: "# Hello" });
 * await vitrine.close();
 */
export interface Vitrine {
  /**
   * Handles every route of `vitrine serve`, for any server that uses `Request` and `Response`.
   * @param request The HTTP request.
   * @example
   * const response = await vitrine.fetch(new Request("http://localhost/healthz"));
   */
  fetch(request: Request): Promise<Response>;
  /**
   * Serves those routes on the options' `host` and `port`.
   * @returns The origin, such as `http://127.0.0.1:3010`.
   * @example
   * console.log(`${await vitrine.listen()}/mcp`);
   */
  listen(): Promise<string>;
  /**
   * Registers the frame, and the tools that it calls, on your own server.
   * @param server A server that is not yet connected to a transport.
   * @example
   * const { toolMeta, widget, view } = vitrine.attach(new McpServer({ name: "warehouse", version: "1.0.0" }));
   */
  attach(server: McpServer): Attachment;
  /**
   * Renders a self-contained HTML document. It stores no view.
   * @param input A widget of the account's catalog, or a dashboard.
   * @throws A `Refusal` whose `path` names the invalid field of `input`.
   * @example
   * const html = await vitrine.page({ kind: "table", data: [{ part: "Valve", units: 420 }] });
   */
  page(input: WidgetInput | ViewParams): Promise<string>;
  /**
   * Waits for the requests in flight, then releases the store, the browser and every connection.
   * @example
   * process.once("SIGTERM", () => vitrine.close());
   */
  close(): Promise<void>;
}

export async function assembleVitrine(options: VitrineOptions): Promise<Vitrine> {
  const settings = parseSettings(options, librarySettingsSchema);
  const services = await createServices(settings);
  const getCaller = () => authenticateOperator(services.store, settings.account);
  const app = createHttpApp(services);
  let listener: HttpListener | undefined;

  return {
    fetch: async (request) => app.fetch(request),
    async listen() {
      listener ??= await startHttpListener(app, services.settings);
      return listener.url;
    },
    attach: createAttachFunction(services, getCaller),
    async page(source) {
      const { html } = await renderStaticPage(createAppContext(services, await getCaller()), { source });
      return html;
    },
    async close() {
      await listener?.close();
      await services.close();
    },
  };
}
