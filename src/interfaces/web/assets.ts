import { Hono } from "hono";
import { compress } from "hono/compress";
import { etag } from "hono/etag";
import { readAsset } from "../../common/assets.ts";
import type { Env } from "../http/env.ts";

const CONTENT_TYPES: Record<string, string> = {
  js: "text/javascript; charset=utf-8",
  css: "text/css; charset=utf-8",
};

/** Returns the frame's CSP in Vitrine's own pages: an opaque origin, and no network access but to `imageOrigins`. */
function createFramePolicy(imageOrigins: readonly string[]): string {
  return [
    "sandbox allow-scripts",
    "default-src 'none'",
    "script-src 'unsafe-inline'",
    "style-src 'unsafe-inline'",
    ["img-src data:", ...imageOrigins].join(" "),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'self'",
  ].join("; ");
}

export const assetRoutes = new Hono<Env>()
  .get("/frame", etag(), compress(), (c) =>
    c.html(readAsset("browser/frame.html"), 200, {
      "Cache-Control": "no-cache",
      "Content-Security-Policy": createFramePolicy(c.var.services.settings.imageOrigins),
    }),
  )
  .get("/assets/:name{(?:designer/)?[\\w-]+\\.(?:js|css)}", etag(), compress(), (c) => {
    const name = c.req.param("name");
    const contentType = CONTENT_TYPES[name.slice(name.lastIndexOf(".") + 1)] ?? "";
    try {
      return c.body(readAsset(`browser/${name}`), 200, {
        "Content-Type": contentType,
        "Cache-Control": "no-cache",
      });
    } catch {
      return c.notFound();
    }
  });
