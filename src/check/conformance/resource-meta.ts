import { cspLists } from "../../browser/host/csp.ts";
import { isRecord, type JsonObject } from "../../common/json.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import { createFinding, type Finding } from "../findings.ts";
import { quoteValue } from "./schema.ts";

const CODE = "ui-resource-meta-valid";
const PERMISSIONS = ["camera", "microphone", "geolocation", "clipboardWrite"];
/** These characters would terminate a source, a directive or the header, or form a keyword such as 'unsafe-eval'. */
const INVALID_SOURCE_CHARACTERS = /[\s;,'"]/;

function createUnknownKeyFinding(path: string, key: string, knownKeys: readonly string[]): Finding {
  const message = `${path} has the key ${quoteValue(key)}, which hosts ignore.${formatSuggestion(key, knownKeys)}`;
  return createFinding(CODE, message, `Use only ${knownKeys.join(", ")}.`, "warning");
}

function* checkDomains(path: string, key: string, domains: unknown): Generator<Finding> {
  const example = 'such as "https://api.example.com" or "https://*.example.com"';
  if (!Array.isArray(domains)) {
    yield createFinding(
      CODE,
      `${path}.${key} is ${quoteValue(domains)}.`,
      `Make it an array of origins, ${example}.`,
    );
    return;
  }
  const malformed = domains.findIndex(
    (entry) => typeof entry !== "string" || !entry || INVALID_SOURCE_CHARACTERS.test(entry),
  );
  if (malformed >= 0) {
    const message = `${path}.${key} holds ${quoteValue(domains[malformed])}, which is not an origin.`;
    yield createFinding(CODE, message, `Write one origin in each entry, ${example}.`);
    return;
  }
  const insecureOrigin = domains.find((entry) => /^(http|ws):/i.test(entry));
  if (insecureOrigin !== undefined) {
    const message = `${path}.${key} holds ${quoteValue(insecureOrigin)}. Claude drops origins without TLS.`;
    yield createFinding("resource-not-portable", message, "Serve it over https before you ship.");
  }
  if (key === "frameDomains" && domains.length > 0) {
    const message = `${path} has frameDomains, which Claude does not grant.`;
    yield createFinding(
      "resource-not-portable",
      message,
      "Offer a link through ui/open-link for when the frame is blocked.",
    );
  }
}

function* checkCsp(csp: JsonObject): Generator<Finding> {
  const path = "_meta.ui.csp";
  for (const [key, domains] of Object.entries(csp).slice(0, 20)) {
    if (cspLists.some((list) => list === key)) yield* checkDomains(path, key, domains);
    else yield createUnknownKeyFinding(path, key, cspLists);
  }
}

function* checkPermissions(permissions: JsonObject): Generator<Finding> {
  const path = "_meta.ui.permissions";
  for (const [key, value] of Object.entries(permissions).slice(0, 20)) {
    if (!PERMISSIONS.includes(key)) yield createUnknownKeyFinding(path, key, PERMISSIONS);
    else if (!isRecord(value)) {
      yield createFinding(
        CODE,
        `${path}.${key} is ${quoteValue(value)}.`,
        `Ask for it with {"${key}": {}}, or leave it out.`,
      );
    }
  }
}

/** Checks the `_meta.ui` of a resource. */
export function* checkResourceMeta(ui: unknown): Generator<Finding> {
  const malformed = (path: string, value: unknown, expected: string) =>
    createFinding(CODE, `${path} is ${quoteValue(value)}.`, `Make it ${expected}, or leave it out.`);
  if (ui === undefined) return;
  if (!isRecord(ui)) return yield malformed("_meta.ui", ui, "an object");

  const { csp = {}, permissions = {}, domain, prefersBorder = false } = ui;
  yield* isRecord(csp) ? checkCsp(csp) : [malformed("_meta.ui.csp", csp, "an object of origin lists")];
  yield* isRecord(permissions)
    ? checkPermissions(permissions)
    : [malformed("_meta.ui.permissions", permissions, 'an object such as {"camera": {}}')];
  if (typeof prefersBorder !== "boolean")
    yield malformed("_meta.ui.prefersBorder", prefersBorder, "true or false");
  if (typeof domain === "string") {
    const message = "_meta.ui.domain is set. Each host has its own format for it, and may refuse another's.";
    yield createFinding("resource-not-portable", message, "Leave it out, or set it for the host that asks.");
  } else if (domain !== undefined) yield malformed("_meta.ui.domain", domain, "a string");
}
