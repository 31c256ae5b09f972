import { isRecord } from "../../common/json.ts";

export const cspLists = ["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"] as const;

/**
 * The origins that a UI resource declares in `_meta.ui.csp`. Each list defaults to empty.
 *
 * @example
 * const csp: Csp = { connectDomains: ["https://api.example.com"], resourceDomains: ["https://*.example.com"] };
 */
export type Csp = { [List in (typeof cspLists)[number]]?: string[] };

/** Matches a host with an optional scheme, wildcard, port and path, but no keyword, bare scheme or `*`. */
const SOURCE_PATTERN =
  /^((https?|wss?):\/\/)?((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:(\d+|\*))?(\/[\w./~%@+-]*)?$/i;

/** Parses `_meta.ui.csp`, and drops entries that are not origins, so that none can inject a directive. */
export function parseCsp(declared: unknown): Csp | undefined {
  if (!isRecord(declared)) return undefined;
  const csp: Csp = {};
  for (const list of cspLists) {
    const entries = declared[list];
    if (Array.isArray(entries)) {
      csp[list] = entries.filter((entry) => typeof entry === "string" && SOURCE_PATTERN.test(entry));
    }
  }
  return csp;
}

/** Builds the Content-Security-Policy header that the MCP Apps specification defines for `csp`. */
export function buildContentSecurityPolicy(csp?: Csp): string {
  const resources = csp?.resourceDomains ?? [];
  const withFallback = (sources: string[] | undefined, fallback: string) =>
    sources?.length ? sources : [fallback];
  const directives = {
    "default-src": ["'none'"],
    "script-src": ["'self'", "'unsafe-inline'", ...resources],
    "style-src": ["'self'", "'unsafe-inline'", ...resources],
    "img-src": ["'self'", "data:", ...resources],
    "media-src": ["'self'", "data:", ...resources],
    ...(csp && { "font-src": ["'self'", ...resources] }),
    "connect-src": csp ? ["'self'", ...(csp.connectDomains ?? [])] : ["'none'"],
    "frame-src": withFallback(csp?.frameDomains, "'none'"),
    "base-uri": withFallback(csp?.baseUriDomains, "'self'"),
    "object-src": ["'none'"],
  };
  return Object.entries(directives)
    .map(([name, sources]) => `${name} ${sources.join(" ")}`)
    .join("; ");
}
