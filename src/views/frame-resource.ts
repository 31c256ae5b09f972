import { hash } from "node:crypto";
import { readAsset } from "../common/assets.ts";
import type { Settings } from "../config/settings.ts";
import { APP_MIME_TYPE } from "./page.ts";

/** Hosts cache by URI and may request an old one, so the pattern accepts any hash, or none. */
export const FRAME_URI_PATTERN = /^ui:\/\/widgentic\/app(\.\w+)?\.html$/;

/** The one MCP App resource that shows every view. */
export function createFrameResource({ imageOrigins }: Pick<Settings, "imageOrigins">) {
  const text = readAsset("browser/frame.html");
  const csp = imageOrigins.length > 0 ? { csp: { resourceDomains: [...imageOrigins] } } : {};
  return {
    uri: `ui://widgentic/app.${hash("sha256", text + imageOrigins.join()).slice(0, 10)}.html`,
    mimeType: APP_MIME_TYPE,
    text,
    _meta: { ui: { ...csp, prefersBorder: false } },
  };
}

/** The `_meta` that makes a host show a tool's results in the frame. */
export function createFrameToolMeta(resourceUri: string) {
  return {
    ui: { resourceUri },
    "ui/resourceUri": resourceUri,
    "openai/outputTemplate": resourceUri,
    "openai/widgetAccessible": true,
  };
}
