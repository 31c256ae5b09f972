import { useEffect, useState } from "preact/hooks";
import { pluralizeCount } from "../../common/text.ts";
import { getReadOnlyReason } from "./actions/availability.ts";
import { requestDisplayMode } from "./host-requests.ts";
import { IconButton } from "./icon.tsx";
import { getDeferredImageUrls, loadDeferredImages } from "./images.tsx";
import { refreshView } from "./refresh.ts";
import { useFrameState } from "./state.ts";

const TIME_UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;
const UPDATE_INTERVAL_MS = 20_000;

/** Displays the time elapsed since the timestamp `since`, and updates it periodically. */
export function RelativeTime({ since }: { since: number }) {
  const [, setTickCount] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTickCount((tickCount) => tickCount + 1), UPDATE_INTERVAL_MS);
    return () => clearInterval(timer);
  }, []);
  const elapsedMs = Date.now() - since;
  const [unit, unitMs = 1] = TIME_UNITS.find(([, durationMs]) => elapsedMs >= durationMs) ?? [];
  return <>{unit ? pluralizeCount(Math.floor(elapsedMs / unitMs), unit) : "moments"} ago</>;
}

export function Toolbar() {
  const frameState = useFrameState();
  const { scene, context, capabilities, isPreview } = frameState;
  const imageUrls = capabilities?.serverTools && !isPreview ? getDeferredImageUrls() : [];
  const imageHosts = new Set(imageUrls.map((url) => url.split("/")[2]));
  const isFullscreen = context.displayMode === "fullscreen";
  const otherMode = isFullscreen ? "inline" : "fullscreen";
  return (
    <div class="wg-toolbar">
      <span role="status">{isPreview ? "Drawing…" : frameState.status}</span>
      {scene?.refresh && (
        <span>
          Updated <RelativeTime since={scene.refresh.renderedAt} />
        </span>
      )}
      {imageUrls.length > 0 && (
        <IconButton
          icon="image"
          label="Show images"
          title={`Loads images from ${[...imageHosts].join(", ")}`}
          isBusy={frameState.isLoadingImages}
          onClick={loadDeferredImages}
        />
      )}
      {scene?.refresh && !getReadOnlyReason(frameState) && (
        <IconButton
          icon="refresh"
          label="Refresh"
          isBusy={frameState.isRefreshing}
          onClick={() => refreshView()}
        />
      )}
      {context.availableDisplayModes?.includes(otherMode) && (
        <IconButton
          icon={isFullscreen ? "shrink" : "expand"}
          label={isFullscreen ? "Exit full screen" : "Full screen"}
          isCompact
          onClick={() => requestDisplayMode(otherMode)}
        />
      )}
    </div>
  );
}
