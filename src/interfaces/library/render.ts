import { parsePayload } from "../../app/payload.ts";
import { builtInCatalog } from "../../catalog/catalog.ts";
import { renderViewPage } from "../../views/page.ts";
import { renderViewDocument } from "../../views/render.ts";
import { toHtml } from "../../widgets/html.ts";
import type { Payload } from "../../widgets/kind.ts";

/**
 * One widget: its kind, its data, and optionally `hints`, `meta` and a theme.
 * @example
 * const input: WidgetInput = { kind: "table", data: [{ part: "Valve", units: 420 }], meta: { title: "Stock" } };
 */
export interface WidgetInput extends Payload {
  /** A theme's name, or tokens. */
  theme?: string | Record<string, string>;
}

/**
 * Renders a built-in kind as an HTML fragment without styles. It needs no store and no server.
 * @param input The widget.
 * @throws A `Refusal` whose `path` names the invalid field of `input`.
 * @example
 * const html = renderHtml({ kind: "card", data: { title: "Order 1042", fields: { carrier: "DHL" } } });
 */
export function renderHtml(input: WidgetInput): string {
  const payload = parsePayload(input, builtInCatalog);
  return toHtml(
    renderViewDocument({ payload }, { kinds: builtInCatalog.kinds, canExecute: false, firstPage: false })
      .tree,
  );
}

/**
 * Renders a built-in kind as a self-contained, styled HTML document without scripts.
 * @param input The widget.
 * @param options `imageOrigins` lists the origins from which the document may load images. The default is none.
 * @throws A `Refusal` whose `path` names the invalid field of `input`.
 * @example
 * await writeFile("stock.html", renderPage({ kind: "chart", data: [{ part: "Valve", units: 420 }] }));
 */
export function renderPage(
  input: WidgetInput,
  { imageOrigins = [] }: { imageOrigins?: string[] } = {},
): string {
  return renderViewPage({ payload: parsePayload(input, builtInCatalog) }, builtInCatalog.kinds, {
    imageOrigins,
  }).html;
}
