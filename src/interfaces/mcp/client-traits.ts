import { getAtPath } from "../../common/json.ts";
import { APP_MIME_TYPE } from "../../views/page.ts";

/** Whether `capabilities` declare support for MCP Apps. Returns `undefined` if they are unknown. */
export function supportsMcpApps(capabilities: unknown): boolean | undefined {
  if (capabilities === undefined) return undefined;
  const mimeTypes = getAtPath(capabilities, ["extensions", "io.modelcontextprotocol/ui", "mimeTypes"]);
  return Array.isArray(mimeTypes) && mimeTypes.includes(APP_MIME_TYPE);
}

/** The lower-case `clientInfo.name` of each host that gives `structuredContent` to the model. */
const STRUCTURED_CONTENT_HOSTS = new Set([
  "claude-code",
  "openai-mcp",
  "chatgpt",
  "codex-mcp-client",
  "codex",
  "visual studio code",
  "copilot-cli",
  "github-copilot-developer",
]);

/** Whether `clientInfo` names such a host, ignoring a suffix as in `openai-mcp (Codex)` or `… - Insiders`. */
export function isStructuredContentHost(clientInfo: unknown): boolean {
  const name = getAtPath(clientInfo, ["name"]);
  if (typeof name !== "string") return false;
  const [productName = ""] = name.toLowerCase().split(/ [(-]/, 1);
  return STRUCTURED_CONTENT_HOSTS.has(productName);
}
