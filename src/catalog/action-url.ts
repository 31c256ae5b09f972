import { isPublicAddress } from "../network/address.ts";

/** `{name}` in an action's URL is a placeholder for the argument `name`. */
export const URL_PARAMETER = /\{([^{}]*)\}/g;

const PRIVATE_NAME = /^[^.]+$|\.(localhost|local|internal|lan|home\.arpa|test)$/;

export function getUrlParameters(url: string): string[] {
  return [...url.matchAll(URL_PARAMETER)].map(([, name = ""]) => name);
}

function isPrivateHost(hostname: string): boolean {
  const address = /^\[(.*)\]$|^([\d.]+)$/.exec(hostname);
  return address ? !isPublicAddress(address[1] ?? hostname) : PRIVATE_NAME.test(hostname);
}

/** Returns an error message if `source` is not a valid action URL. The address guard checks access on each call. */
export function findUrlError(source: string): string | undefined {
  if (!/^https?:\/\/[^\s\\]+$/i.test(source) || !URL.canParse(source.replace(URL_PARAMETER, "x"))) {
    return "Expected an absolute https URL, without spaces or backslashes.";
  }
  const [, origin = "", path = "", query = ""] = /^(\w+:\/\/[^/?]*)([^?]*)(.*)$/.exec(source) ?? [];
  if (source.includes("#")) return "An action's URL has no #fragment.";
  if (origin.endsWith("//")) return "The URL has no host.";
  if (origin.includes("@")) return "An action's URL has no user name or password. Send a secret in a header.";
  if (/[{}]/.test(origin + query + path.replace(URL_PARAMETER, ""))) {
    return "A {parameter} is allowed in the URL's path only. Other arguments are sent in the query or the body.";
  }
  const { protocol, hostname } = new URL(origin);
  if (protocol === "http:" && !isPrivateHost(hostname)) {
    return "Use https. Plain http is for hosts on a private network, which the server allows with --trust-origin.";
  }
  return undefined;
}
