import type { Context } from "hono";
import { type ErrorCode, getHttpStatus } from "../../common/error-codes.ts";
import { renderStandalonePage } from "../../views/page.ts";
import { renderHeading } from "../../widgets/elements.ts";
import { toHtml } from "../../widgets/html.ts";
import { el, type TreeElement } from "../../widgets/tree.ts";
import type { Env } from "../http/env.ts";

/** A page's URL can grant access to a view, so it is not cached, indexed or sent as a cross-origin referrer. */
const PAGE_HEADERS = {
  "Cache-Control": "no-store",
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
  "X-Robots-Tag": "noindex",
};

const APP_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "frame-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** Renders a page that loads `bundle`, a path under `/assets/` without an extension. */
export function renderAppPage(
  c: Context<Env>,
  { title, bundle, body }: { title: string; bundle: string; body: TreeElement },
) {
  const head = [
    el("meta", { charset: "utf-8" }),
    el("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    el("title", undefined, [title]),
    el("link", { rel: "icon", href: "data:," }),
    el("link", { rel: "stylesheet", href: `/assets/${bundle}.css` }),
    el("script", { type: "module", src: `/assets/${bundle}.js` }),
  ];
  const html = toHtml(
    el("html", { lang: "en" }, [el("head", undefined, head), el("body", undefined, [body])]),
  );
  return c.html(`<!doctype html>${html}`, 200, { ...PAGE_HEADERS, "Content-Security-Policy": APP_POLICY });
}

/** Renders an error page, with the HTTP status of `code`. Backticks in `advice` delimit a command. */
export function renderNoticePage(c: Context<Env>, code: ErrorCode, title: string, advice: string) {
  const adviceNodes = advice
    .split("`")
    .map((text, index) => (index % 2 ? el("code", { class: "wg-code" }, [text]) : text));
  const tree = el("div", { class: "wg-panel" }, [
    ...renderHeading({ title }),
    el("p", undefined, adviceNodes),
  ]);
  const css = "main { max-width: 32rem; margin: 20vh auto 0 } p { margin: 0 }";
  return c.html(
    renderStandalonePage({ tree, css, title }, { imageOrigins: [] }),
    getHttpStatus(code),
    PAGE_HEADERS,
  );
}
