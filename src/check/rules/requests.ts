import { truncateText } from "../../common/text.ts";
import { parseOrigin } from "../../config/network.ts";
import type { HostPage } from "../browser/host-page.ts";
import { defineError, defineWarning } from "../findings.ts";
import type { CspViolation } from "../page/policy.ts";
import type { FailedLoad } from "../render/page-log.ts";
import { defineRule, type Evidence, type Violation } from "./rule.ts";

const CSP_LISTS_BY_DIRECTIVE: [RegExp, string][] = [
  [/^connect-src/, "connectDomains"],
  [/^(script|style|img|media|font)-src/, "resourceDomains"],
  [/^frame-src/, "frameDomains"],
  [/^base-uri/, "baseUriDomains"],
];

const MAX_FAILED_LOADS = 10;
const NO_ENTRY = "No _meta.ui.csp entry allows";
const isWebUrl = (text: string) => /^(https?|wss?):\/\//.test(text) && URL.canParse(text);

function getViolationFix({ directive, blockedUri }: CspViolation, widgetUrl: string): string {
  if (/eval/.test(blockedUri)) {
    return `${NO_ENTRY} eval, new Function or WebAssembly. Use a build without them, of dependencies too.`;
  }
  if (directive === "worker-src") return `${NO_ENTRY} a worker. Do its work in the page, or in a tool.`;
  if (blockedUri.startsWith(widgetUrl))
    return "A widget has no server behind its own origin. Use a tool call or a full URL.";
  const list = CSP_LISTS_BY_DIRECTIVE.find(([pattern]) => pattern.test(directive))?.[1];
  if (list && isWebUrl(blockedUri)) {
    return `Add "${new URL(blockedUri).origin}" to _meta.ui.csp.${list} of the resource.`;
  }
  if (!list) return `${NO_ENTRY} anything under ${directive}. Remove it.`;
  const alternative = /^(img|media)/.test(directive) ? "Use a data: URL" : "Put it in the document";
  return `${NO_ENTRY} ${blockedUri || "such"}: URLs under ${directive}. ${alternative}, or use a declared origin.`;
}

export const cspViolationRule = defineRule({
  kinds: {
    "csp-violation": defineError(
      "The content security policy stopped something, even if the widget hid that.",
    ),
  },
  *check({ widget: { hostPage }, report }) {
    // URLs of the same origin and directive have the same fix, and are reported once.
    const reportedKeys = new Set<string>();
    for (const violation of report?.violations ?? []) {
      const fix = getViolationFix(violation, hostPage.widgetUrl);
      const key = `${violation.directive} ${fix}`;
      if (reportedKeys.has(key)) continue;
      reportedKeys.add(key);
      const subject = formatUrl(hostPage, violation.blockedUri) || "a frame";
      const message = `The content security policy (${violation.directive}) blocked ${subject}.`;
      yield { code: "csp-violation", message, fix };
    }
  },
});

function formatUrl({ widgetUrl }: HostPage, url: string): string {
  return truncateText(url.replace(widgetUrl, "/"), 300);
}

function describeFailedLoad(
  hostPage: HostPage,
  url: string,
  { type, status, error }: FailedLoad,
): Violation<"resource-failed" | "request-refused" | "request-status"> {
  const displayUrl = formatUrl(hostPage, url);
  if (url.startsWith(hostPage.widgetUrl)) {
    return {
      code: "resource-failed",
      message: `The ${type} ${displayUrl} has a relative URL, which leads nowhere.`,
      fix: "Hosts serve only the one HTML document. Inline the file, or use a full URL on a declared origin.",
    };
  }
  const refusal = hostPage.proxy.getRefusal(url);
  if (refusal?.code === "ADDRESS_REFUSED") {
    const reason = refusal.message.replace(/^.* is refused: | To allow.*/g, "");
    return {
      code: "request-refused",
      message: `The request to ${displayUrl} was not sent: ${reason}`,
      fix: `Serve it from a public https origin, or pass --trust-origin ${parseOrigin(url)}`,
    };
  }
  const isApiCall = type === "fetch" || type === "xhr";
  const cause = refusal?.message ?? (status ? `HTTP ${status}.` : `${error}.`);
  const corsHint =
    isApiCall || type === "script" || type === "font" ? ", and that it sends CORS headers" : "";
  return {
    // The widget may expect an error status from an API, so that is only a warning.
    code: isApiCall && status ? "request-status" : "resource-failed",
    message: `The ${type} ${displayUrl} failed: ${cause}`,
    fix: `Make sure that the URL is right and that its server answers${status ? "" : corsHint}.`,
  };
}

function getCspBlockedUrls({ report }: Evidence): string[] {
  return report?.violations.map(({ blockedUri }) => blockedUri).filter(isWebUrl) ?? [];
}

/** Returns the loads that failed for another reason than the CSP. */
function getFailedLoads(evidence: Evidence): [string, FailedLoad][] {
  const cspBlockedUrls = getCspBlockedUrls(evidence);
  return [...evidence.widget.pageLog.failedLoads].filter(([url]) => !cspBlockedUrls.includes(url));
}

export const failedLoadRule = defineRule({
  kinds: {
    "resource-failed": defineError("Something from a declared origin failed to load."),
    "request-status": defineWarning("A `fetch` or XHR call got an HTTP error status."),
    "request-refused": defineError("The address guard refused a request to a declared origin."),
  },
  check: (evidence) =>
    getFailedLoads(evidence)
      .slice(0, MAX_FAILED_LOADS)
      .map(([url, load]) => describeFailedLoad(evidence.widget.hostPage, url, load)),
});

/** Returns the URLs that the CSP or the address guard blocked. */
export function getBlockedUrls(evidence: Evidence): string[] {
  const { proxy } = evidence.widget.hostPage;
  const refusedUrls = getFailedLoads(evidence)
    .map(([url]) => url)
    .filter((url) => proxy.getRefusal(url)?.code === "ADDRESS_REFUSED");
  return [...new Set([...getCspBlockedUrls(evidence), ...refusedUrls])];
}
