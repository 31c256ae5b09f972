import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { getAtPath, type JsonObject } from "../../../common/json.ts";
import type { Scene } from "../../../widgets/scene.ts";
import type { LiveMark } from "../../../widgets/tree.ts";
import { getHostLocale } from "../appearance.ts";
import { ErrorBoundary } from "../error-boundary.tsx";

import { reloadIfOutdated } from "../reader-state.ts";
import { useFrameState } from "../state.ts";
import { fetchSlice } from "../stored-view.ts";
import { liveChart } from "./chart.tsx";
import { liveForm } from "./form.tsx";
import type { LiveKind, SliceSource } from "./live-kind.ts";
import { liveTable } from "./table.tsx";

interface LiveWidgetProps {
  mark: LiveMark;
  scene: Scene;
}

const componentsByKind = new Map<string, (props: LiveWidgetProps) => ComponentChild>([
  ["table", (props) => <LiveWidget kind={liveTable} {...props} />],
  ["chart", (props) => <LiveWidget kind={liveChart} {...props} />],
  ["form", (props) => <LiveWidget kind={liveForm} {...props} />],
]);

function createSliceSource<Slice>(
  { select }: LiveKind<Slice>,
  mark: LiveMark,
  scene: Scene,
): SliceSource<Slice> {
  const { id, kind, hints, meta, at: dataPath, slice } = mark;
  const data = dataPath && getAtPath(scene, dataPath);
  if (select && data !== undefined) return { select: (query) => select({ kind, data, hints, meta }, query) };
  // The server runs the same `select` function, so its response is a `Slice`.
  const fetchFromServer = (query: JsonObject) =>
    fetchSlice(scene, id, query).catch((error) => {
      reloadIfOutdated(scene, error);
      throw error;
    }) as Promise<Slice>;
  return {
    select: fetchFromServer,
    initialSlice: slice as Slice,
    location: { viewId: scene.viewId, revision: scene.revision, live: id },
  };
}

function LiveWidget<Slice>({ kind, mark, scene }: LiveWidgetProps & { kind: LiveKind<Slice> }) {
  const locale = getHostLocale(useFrameState().context);
  const source = useMemo(() => createSliceSource(kind, mark, scene), [kind, mark, scene]);
  return useMemo(() => {
    const renderWidget = () => (
      <kind.Component mark={mark} source={source} locale={locale} filters={scene.refresh?.keys} />
    );
    return <ErrorBoundary resetKey={source} render={renderWidget} />;
  }, [kind, mark, scene, source, locale]);
}

/** Returns `undefined` if the kind is unknown or its data is unavailable, so that the static tree is rendered. */
export function renderLiveWidget(mark: LiveMark, scene: Scene, key?: string): ComponentChild {
  const Component = componentsByKind.get(mark.kind);
  const hasData = mark.slice !== undefined || (mark.at && getAtPath(scene, mark.at) !== undefined);
  return Component && hasData ? <Component key={key} mark={mark} scene={scene} /> : undefined;
}
