const LINK_SCHEMES = new Set(["http", "https", "mailto", "tel"]);
const DATA_IMAGE = /^data:image\/[a-z0-9.+-]+;base64,[a-z0-9+/=\s]*$/i;
const WEB_URL = /^https?:\/\/[^\s/?#\\]/i;
const IMAGE_PATH = /^https?:\/\/[^/?#]+\/[^?#]*\.(?:png|jpe?g|gif|webp|avif|svg)(?:[?#]|$)/i;

/** Browsers skip white space and control characters in a scheme, so `java\tscript:` is `javascript:`. */
function getUrlScheme(url: string): string | undefined {
  return /^([a-z][a-z0-9+.-]*):/i.exec(url.replace(/[\s\p{Cc}]/gu, ""))?.[1]?.toLowerCase();
}

/** An absolute http, https, mailto or tel address. */
export function isSafeLink(url: string): boolean {
  // The scheme must also be there as written, or a browser would read `ht tp:` as a relative address.
  return /^ *[a-z]+:/i.test(url) && LINK_SCHEMES.has(getUrlScheme(url) ?? "");
}

/** A safe link or a relative address. */
export function isSafeUrl(url: string): boolean {
  const scheme = getUrlScheme(url);
  return scheme === undefined || LINK_SCHEMES.has(scheme);
}

/** An absolute http(s) address or a base64 `data:image/*` URI. */
export function isSafeImage(source: string): boolean {
  return WEB_URL.test(source) || DATA_IMAGE.test(source);
}

/** A safe source that is plainly an image, so that it needs no hint. */
export function isImageUrl(text: string): boolean {
  return (IMAGE_PATH.test(text) && WEB_URL.test(text)) || DATA_IMAGE.test(text);
}

/** Unlike `encodeURIComponent`, this does not throw on half a surrogate pair. */
export function encodeComponent(text: string): string {
  return encodeURIComponent(text.replace(/\p{Cs}/gu, "\uFFFD"));
}

/** Joins a URL prefix and a value, so that the value cannot add a parameter or leave its path segment. */
export function joinUrlPrefix(prefix: string, value: string): string {
  if (value === "") return "";
  if (prefix === "" || /^data:/i.test(prefix)) return prefix + value;
  if (/^(?:mailto|tel):$/i.test(prefix)) return prefix + value.replace(/[%?#&\s]/g, encodeComponent);
  if (/^https?:\/\/$/i.test(prefix)) return prefix + value.replace(/[\s"<>\\]/g, encodeComponent);
  return prefix + encodeComponent(value);
}
