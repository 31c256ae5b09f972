import { Refusal } from "../common/errors.ts";
import { fetchThroughGuard } from "../network/fetch.ts";
import type { AddressGuard } from "../network/guard.ts";

const IMAGE_LIMITS = { timeoutMs: 4000, maxBytes: 2 ** 20, redirects: 3 };

/** Fetches an image that a reader requested, and returns it as base64. */
export async function loadImage(
  guard: AddressGuard,
  url: string,
  signal?: AbortSignal,
): Promise<{ mimeType: string; data: string }> {
  const { mediaType, body } = await fetchThroughGuard(guard, url, {
    ...IMAGE_LIMITS,
    headers: { accept: "image/*" },
    signal,
  });
  if (!/^image\/[a-z0-9.+-]{1,60}$/.test(mediaType) || body.length === 0) {
    throw new Refusal("NOT_AN_IMAGE", {
      path: "url",
      message: "The response from url is not an image.",
    });
  }
  return { mimeType: mediaType, data: body.toString("base64") };
}
