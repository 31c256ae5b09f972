import type { ReadResourceResult, Resource } from "@modelcontextprotocol/client";
import { getAtPath } from "../../common/json.ts";
import { formatByteSize } from "../../network/errors.ts";
import { createFinding, type Finding } from "../findings.ts";
import { checkResourceMeta } from "./resource-meta.ts";
import { quoteValue } from "./schema.ts";

const APP_MIME_TYPE = "text/html;profile=mcp-app";
const OPENAI_MIME_TYPE = "text/html+skybridge";
const MAX_HTML_BYTES = 2 ** 20;
const SET_MIME_TYPE = `Set mimeType to exactly "${APP_MIME_TYPE}".`;

export interface FetchedResource {
  uri: string;
  /** Only `openai/outputTemplate` references the resource, so ChatGPT's MIME type is accepted. */
  openAiOnly: boolean;
  /** Its entry in `resources/list`, if it has one. */
  listed?: Resource | undefined;
  contents: ReadResourceResult["contents"];
}

const isAppMimeType = (mimeType: unknown, openAiOnly: boolean) =>
  mimeType === APP_MIME_TYPE || (openAiOnly && mimeType === OPENAI_MIME_TYPE);

/** `isReferenced` is whether an app tool references the resource. Others may target another kind of host. */
export function* checkListedResource({ uri, mimeType }: Resource, isReferenced: boolean): Generator<Finding> {
  const code = "ui-listed-resources-valid";
  if (!uri.startsWith("ui://")) {
    if (mimeType !== APP_MIME_TYPE) return;
    yield createFinding(
      code,
      `The app resource ${quoteValue(uri)} is listed without the ui:// scheme.`,
      "Start its URI with ui://.",
    );
  } else if (!isAppMimeType(mimeType, !isReferenced)) {
    const message = `In resources/list, the MIME type of ${quoteValue(uri)} is ${quoteValue(mimeType)}.`;
    yield createFinding(
      code,
      message,
      SET_MIME_TYPE,
      isReferenced && mimeType !== undefined ? "error" : "warning",
    );
  }
}

export function createUnreadableFinding(uri: string, reason: string, resources: Resource[]): Finding {
  const uris = resources.map((resource) => resource.uri).filter((listedUri) => listedUri.startsWith("ui://"));
  const listHint = uris.length > 0 ? ` The server lists ${uris.slice(0, 5).map(quoteValue).join(", ")}.` : "";
  const fix = uris.includes(uri)
    ? "See that its HTML file is built, and that its handler finds it from any working folder."
    : `Register a resource under exactly this URI.${listHint}`;
  return createFinding("ui-resources-readable", `${quoteValue(uri)} cannot be read. ${reason}`, fix);
}

export function getResourceHtml(item: unknown): string | undefined {
  const [text, blob] = [getAtPath(item, ["text"]), getAtPath(item, ["blob"])];
  if (typeof text === "string") return text;
  return typeof blob === "string" ? Buffer.from(blob, "base64").toString() : undefined;
}

function* checkHtml(html: string | undefined, name: string): Generator<Finding> {
  const code = "ui-resource-contents-valid";
  if (!html || !/<[a-z!]/i.test(html)) {
    const problem = html?.trim() ? `holds no HTML: ${quoteValue(html.slice(0, 200))}` : "is empty";
    yield createFinding(
      code,
      `${name} ${problem}.`,
      "Return the whole HTML document in text, or as base64 in blob.",
    );
    return;
  }
  const bytes = Buffer.byteLength(html);
  if (bytes > MAX_HTML_BYTES) {
    yield createFinding(
      "resource-too-large",
      `${name} has ${formatByteSize(bytes)} of HTML, and Qwen Code loads at most ${formatByteSize(MAX_HTML_BYTES)}.`,
      "Minify it, drop source maps, or load large libraries from an origin in csp.resourceDomains.",
    );
  }
}

export function* checkResource({ uri, openAiOnly, listed, contents }: FetchedResource): Generator<Finding> {
  const code = "ui-resource-contents-valid";
  const name = quoteValue(uri);
  if (listed) yield* checkListedResource(listed, !openAiOnly);
  const [item] = contents;
  if (contents.length !== 1) {
    const message = `Reading ${name} gives ${contents.length} items, and hosts expect one.`;
    yield createFinding(code, message, "Return exactly one item in contents.", item ? "warning" : "error");
  }
  if (!item) return;
  if (!isAppMimeType(item.mimeType, openAiOnly)) {
    const message = `In resources/read, the MIME type of ${name} is ${quoteValue(item.mimeType)}, so hosts do not mount it.`;
    yield createFinding(code, message, SET_MIME_TYPE);
  }
  yield* checkHtml(getResourceHtml(item), name);
  for (const finding of checkResourceMeta(
    getAtPath(item, ["_meta", "ui"]) ?? getAtPath(listed, ["_meta", "ui"]),
  )) {
    yield { ...finding, message: `In ${name}, ${finding.message}` };
  }
}
