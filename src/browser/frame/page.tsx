// The frame's root component: the scene with its notices, or a status message or loading skeleton.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Scene } from "../../widgets/scene.ts";
import { ErrorBoundary } from "./error-boundary.tsx";
import { IconButton } from "./icon.tsx";
import { SceneTree } from "./scene.tsx";
import { type Message, updateState, useFrameState } from "./state.ts";
import { isDashboard } from "./tool-result.ts";
import { RelativeTime, Toolbar } from "./toolbar.tsx";

export function Page() {
  const frameState = useFrameState();
  const { scene, message, warning, alert, refreshFailure } = frameState;
  if (!scene) return message ? <StatusMessage {...message} /> : frameState.isSkeletonVisible && <Skeleton />;
  const isBusy =
    frameState.pendingActions.length > 0 ||
    frameState.isLoadingImages ||
    frameState.isRefreshing ||
    frameState.isPreview;
  return (
    <>
      {isBusy && <div class="wg-progress" />}
      {warning && <Notice {...warning} />}
      {refreshFailure && scene.refresh && (
        <Notice {...refreshFailure} isError>
          {" "}
          The data shown is from <RelativeTime since={scene.refresh.renderedAt} />.
        </Notice>
      )}
      {alert && <Alert alert={alert} />}
      <SceneContainer scene={scene} />
      {!isDashboard(scene) && <Toolbar />}
    </>
  );
}

function SceneContainer({ scene }: { scene: Scene }) {
  const content = useMemo(
    () => <ErrorBoundary resetKey={scene} render={() => <SceneTree scene={scene} />} />,
    [scene],
  );
  return <div class="wg-stage">{content}</div>;
}

function Skeleton() {
  return (
    <div class="wg-panel wg-skeleton" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

function StatusMessage({ title, detail, isError }: Message) {
  return (
    <p class={`wg-cell-note ${isError ? "wg-cell-error" : ""}`} role={isError ? "alert" : "status"}>
      <strong>{title}</strong> {detail}
    </p>
  );
}

function Notice({ title, detail, isError, children }: Message & { children?: ComponentChildren }) {
  return (
    <p class={`wg-notice ${isError ? "wg-notice-error" : ""}`} role={isError ? "alert" : "status"}>
      <strong>{title}</strong> {detail}
      {children}
    </p>
  );
}

function Alert({ alert }: { alert: Message }) {
  const containerRef = useRef<HTMLDivElement>(null);
  // The action that failed may be more than a viewport below the alert.
  // biome-ignore lint/correctness/useExhaustiveDependencies: each new `alert` is scrolled into view
  useLayoutEffect(() => {
    containerRef.current?.scrollIntoView({ block: "nearest" });
  }, [alert]);
  return (
    <div class="wg-alert" ref={containerRef}>
      <Notice {...alert} isError />
      <IconButton icon="close" label="Dismiss" isCompact onClick={() => updateState({ alert: undefined })} />
    </div>
  );
}
