import { type ReadResourceResult, ResourceNotFoundError } from "@modelcontextprotocol/server";
import type { AppContext } from "../../app/context.ts";
import { renderExamplePage } from "../../app/static-page.ts";
import { APP_MIME_TYPE, PAGE_URI_PREFIX } from "../../views/page.ts";

export const pageTemplate = {
  name: "widget-page",
  title: "Widget example",
  description: "A kind's example data as a self-contained page.",
  uriTemplate: `${PAGE_URI_PREFIX}{kind}`,
  mimeType: APP_MIME_TYPE,
};

export async function readExamplePage(context: AppContext, uri: string): Promise<ReadResourceResult> {
  const kind = uri.slice(PAGE_URI_PREFIX.length);
  const text = uri.startsWith(PAGE_URI_PREFIX) && (await renderExamplePage(context, { kind }));
  if (!text) throw new ResourceNotFoundError(uri);
  return { contents: [{ uri, mimeType: APP_MIME_TYPE, text }] };
}
