import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { Refusal } from "../common/errors.ts";
import { getWebOrigin, parseOrigin } from "../config/network.ts";

/** Socket options that pin a connection to the validated addresses, which prevents DNS rebinding. */
export interface PinnedAddress {
  host: string;
  port: number;
  lookup: LookupFunction;
  autoSelectFamily: true;
}

/** Validates the destinations of outbound connections. It throws `ADDRESS_REFUSED` or `HOST_NOT_FOUND`. */
export interface AddressGuard {
  isTrusted(url: string | URL): boolean;
  /** Accepts an https or wss URL that resolves only to public addresses, or any URL of a trusted origin. */
  pinUrl(url: string | URL): Promise<PinnedAddress>;
  /** Returns a new guard that also trusts `origins`. */
  withTrustedOrigins(origins: readonly string[]): AddressGuard;
}

export interface GuardOptions {
  trustedOrigins?: readonly string[];
  resolve?: (host: string) => Promise<LookupAddress[]>;
}

/** Parses an http or https URL. Error messages omit `address`, since it may contain a secret. */
export function parseUrl(address: string | URL, base?: URL): URL {
  const url = URL.canParse(address, base) ? new URL(address, base) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw new Refusal("ADDRESS_REFUSED", {
      message: "The URL must be absolute and start with https:// or http://.",
    });
  }
  if (url.username || url.password) {
    throw new Refusal("ADDRESS_REFUSED", {
      message: "The URL contains a user name or password. Send them in a header.",
    });
  }
  return url;
}

/** Masks the query values and the fragment of `address`, which may contain secrets. */
export function maskUrl(address: string): string {
  // A parameter without a name, and a fragment, are masked completely.
  return address.replace(/[?#].*/s, (rest) => rest.replace(/([?&](?:[^=&#]*=)?)[^&#]*|(#).*/gs, "$1$2***"));
}

const getBareHost = (url: URL) => url.hostname.replace(/^\[|\]$/g, "");
const getPort = (url: URL) => Number(url.port || (url.protocol === "https:" ? 443 : 80));

function createAddressRefusal(origin: string, reason: string): Refusal {
  const remedy = `To allow it, start Vitrine with --trust-origin ${origin}`;
  return new Refusal("ADDRESS_REFUSED", {
    message: `${origin} is refused: ${reason}. ${remedy}`,
    details: { origin },
  });
}

function createPinnedLookup(addresses: LookupAddress[], firstAddress: LookupAddress): LookupFunction {
  // With a synchronous lookup, a socket can emit an error before it has a listener.
  return (_host, options, callback) =>
    setImmediate(() =>
      options.all ? callback(null, addresses) : callback(null, firstAddress.address, firstAddress.family),
    );
}

export function createGuard(options: GuardOptions = {}): AddressGuard {
  const { resolve = (host) => lookup(host, { all: true }) } = options;
  const trustedOrigins = new Set((options.trustedOrigins ?? []).map(parseOrigin));

  async function resolveAndPin(url: URL, isTrusted: boolean): Promise<PinnedAddress> {
    const host = getBareHost(url);
    const family = isIP(host);
    const addresses = family ? [{ address: host, family }] : await resolve(host).catch(() => []);
    const [firstAddress] = addresses;
    if (!firstAddress)
      throw new Refusal("HOST_NOT_FOUND", { message: `The host name ${host} was not found.` });
    if (!isTrusted) {
      const { isPublicAddress } = await import("./address.ts");
      if (!addresses.every(({ address }) => isPublicAddress(address))) {
        throw createAddressRefusal(url.origin, "it is not a public address");
      }
    }
    return {
      host,
      port: getPort(url),
      lookup: createPinnedLookup(addresses, firstAddress),
      autoSelectFamily: true,
    };
  }

  return {
    isTrusted: (url) => trustedOrigins.has(getWebOrigin(url)?.origin ?? ""),

    async pinUrl(address) {
      const url = getWebOrigin(address);
      if (!url) throw new Refusal("ADDRESS_REFUSED", { message: "Only http and https URLs can be reached." });
      const isTrusted = trustedOrigins.has(url.origin);
      if (!isTrusted && url.protocol !== "https:") throw createAddressRefusal(url.origin, "it is not https");
      return resolveAndPin(url, isTrusted);
    },

    withTrustedOrigins: (origins) =>
      createGuard({ resolve, trustedOrigins: [...trustedOrigins, ...origins] }),
  };
}
