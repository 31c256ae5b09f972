import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server";
import type { ViewResult } from "../../../app/views.ts";
import { APP_MIME_TYPE, getPageUri, getViewTitle, renderStandalonePage } from "../../../views/page.ts";
import type { ThemedPayload } from "../../../views/repository.ts";
import type { Diagnostic } from "../../../widgets/kind.ts";
import { describePayload, diagnosePayload } from "../../../widgets/render.ts";
import type { ToolContext } from "../tool.ts";
import type { ContentParts, ResultOptions } from "./context.ts";
import { createViewResult } from "./view.ts";

export const FORMATS = ["both", "html", "widget", "page", "app"] as const;
type Format = (typeof FORMATS)[number];

const MAX_DIAGNOSTICS = 20;

function createTextBlock(body: string, notes: string[] = []): ContentBlock {
  return { type: "text", text: [body, ...notes].join("\n\n") };
}

function createPayloadBlock({ fields }: ContentParts): ContentBlock {
  const resource = { uri: "ui://widgentic/widget", mimeType: "application/vnd.widgentic+json" };
  return { type: "resource", resource: { ...resource, text: JSON.stringify(fields.payload) } };
}

function formatHintNotes(diagnostics: Diagnostic[]): string[] {
  if (diagnostics.length === 0) return [];
  return [`Hint notes: ${diagnostics.map(({ hint, message }) => `${hint}: ${message}`).join("; ")}`];
}

/** Without a `format`, the content is that of `both`, with a digest in place of the HTML if the host displays the widget. */
export function createWidgetResult(
  context: ToolContext,
  view: ViewResult<{ payload: ThemedPayload }>,
  format?: Format,
): Promise<CallToolResult> {
  const { document, kinds } = view;
  const { payload } = document;
  const diagnostics = diagnosePayload(payload, kinds).slice(0, MAX_DIAGNOSTICS);

  function formatDigest(): string {
    const description = describePayload(payload, kinds, `${payload.kind} widget`);
    return context.supportsUi
      ? `The ${description} is already displayed to the user. Do not repeat its data.`
      : `Rendered the ${description}. If the user cannot see it here, give them its link.`;
  }
  const createDigestBlock = ({ viewLine, notes }: ContentParts) =>
    createTextBlock(`${formatDigest()} ${viewLine}`.trim(), notes);
  const createHtmlBlock = ({ html, notes }: ContentParts) => createTextBlock(html, notes);

  const createExplicitContent: ResultOptions["createExplicitContent"] = (parts, { tree, css }) => {
    if (format === "html") return [createHtmlBlock(parts)];
    if (format === "widget") return [createPayloadBlock(parts)];
    if (format === "both") return [createHtmlBlock(parts), createPayloadBlock(parts)];
    const page = renderStandalonePage(
      { tree, css, title: getViewTitle(document) },
      context.services.settings,
    );
    if (format === "page") return [createTextBlock(page), createPayloadBlock(parts)];
    const resource = { uri: getPageUri(payload.kind), mimeType: APP_MIME_TYPE, text: page };
    return [createDigestBlock(parts), { type: "resource", resource }, createPayloadBlock(parts)];
  };

  return createViewResult(context, view, {
    fields: diagnostics.length > 0 ? { payload, diagnostics } : { payload },
    includesHtml: true,
    notes: formatHintNotes(diagnostics),
    createContent: (parts) => [
      context.supportsUi ? createDigestBlock(parts) : createHtmlBlock(parts),
      createPayloadBlock(parts),
    ],
    createExplicitContent: format && createExplicitContent,
    formatDigest,
  });
}
