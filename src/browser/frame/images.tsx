// An image URL written by a model can exfiltrate data, so images are fetched only at the reader's request.
import { useLayoutEffect } from "preact/hooks";
import { getErrorMessage } from "../../common/errors.ts";
import { pluralizeCount } from "../../common/text.ts";
import { callTool } from "./host-connection.ts";
import { ICON_PATHS, Icon } from "./icon.tsx";
import { sanitizeAttributes } from "./sanitize.ts";
import { state, updateState, useFrameState } from "./state.ts";
import { RESULT_DROPPED_MESSAGE } from "./stored-view.ts";
import { getContentBlocks } from "./tool-result.ts";

const MAX_IMAGES_PER_CLICK = 24;
const LOAD_CONCURRENCY = 4;

const placeholders = new Set<{ url: string }>();
/** Maps an image URL to the `data:` URL that `load_image` returned. */
const dataUrlsByUrl = new Map<string, string>();
const failedUrls = new Set<string>();

/** Returns the URLs of all mounted placeholders. Failed URLs are last, so that they do not block the others. */
export function getDeferredImageUrls(): string[] {
  const urls = new Set([...placeholders].map(({ url }) => url));
  return [...urls].sort((a, b) => Number(failedUrls.has(a)) - Number(failedUrls.has(b)));
}

export async function loadDeferredImages(): Promise<void> {
  if (state.isLoadingImages) return;
  updateState({ isLoadingImages: true, alert: undefined });
  const urls = getDeferredImageUrls().slice(0, MAX_IMAGES_PER_CLICK).values();
  const errorMessages: string[] = [];
  async function loadQueuedImages() {
    for (const url of urls) {
      await loadImage(url).catch((error) => {
        failedUrls.add(url);
        errorMessages.push(getErrorMessage(error));
      });
    }
  }
  await Promise.all(Array.from({ length: LOAD_CONCURRENCY }, loadQueuedImages));
  const title = `${pluralizeCount(errorMessages.length, "image")} could not be loaded.`;
  updateState({
    isLoadingImages: false,
    ...(errorMessages.length > 0 && { alert: { title, detail: errorMessages[0] } }),
  });
}

async function loadImage(url: string): Promise<void> {
  const image = getContentBlocks(await callTool("load_image", { url, viewId: state.scene?.viewId })).find(
    (block) => block.type === "image",
  );
  if (!image) throw new Error(RESULT_DROPPED_MESSAGE);
  dataUrlsByUrl.set(url, `data:${image.mimeType};base64,${image.data}`);
  updateState();
}

function registerPlaceholder(url: string): () => void {
  const placeholder = { url };
  placeholders.add(placeholder);
  updateState();
  return () => {
    placeholders.delete(placeholder);
    updateState();
  };
}

export function DeferredImage({ attrs }: { attrs: Record<string, string> }) {
  const trustedOrigins = useFrameState().scene?.imageOrigins ?? [];
  const src = String(attrs.src ?? "");
  const isTrusted =
    /^data:image\//i.test(src) || trustedOrigins.some((origin) => src.startsWith(`${origin}/`));
  const imageSource = isTrusted ? src : dataUrlsByUrl.get(src);
  const isDeferred = !imageSource && /^https?:\/\//i.test(src);
  useLayoutEffect(() => (isDeferred ? registerPlaceholder(src) : undefined), [isDeferred, src]);

  const { alt = "", ...otherAttributes } = attrs;
  const props = sanitizeAttributes(otherAttributes, false);
  if (imageSource) return <img {...props} alt={alt} src={imageSource} referrerpolicy="no-referrer" />;
  return (
    <span
      class={`${attrs.class ?? ""} wg-img-held`}
      role="img"
      aria-label={`${alt || "Image"} (not loaded)`}
      title={src}
    >
      <Icon path={ICON_PATHS.image} />
    </span>
  );
}
