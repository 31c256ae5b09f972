import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { SavedDashboard } from "../../../dashboards/saved.ts";
import type { Scene } from "../../../widgets/scene.ts";
import type { TreeNode } from "../../../widgets/tree.ts";
import { callOperation } from "../api.ts";
import { useDraft, writeDraft } from "../drafts.ts";
import { useLastDefined, useLatest, useQuery, useSaveShortcut, useTask } from "../hooks.ts";
import { findInvalidJson, focusInvalidJsonField } from "../invalid-json.ts";
import { buildLink } from "../route.ts";
import { Button } from "../ui/button.tsx";
import { CodeBlock } from "../ui/code-block.tsx";
import { confirmAction } from "../ui/dialog.tsx";
import { DiscardButton, DraftBadge } from "../ui/drafts.tsx";
import { Alert, Badge, EmptyState, Page, Panel, QueryResult } from "../ui/page.tsx";
import { PreviewFrame } from "../ui/preview-frame.tsx";
import { showToast } from "../ui/toast.tsx";
import { Canvas } from "./canvas.tsx";
import { CellForm } from "./cell-form.tsx";
import {
  type BuilderProps,
  createDashboardDraft,
  type DashboardDraft,
  saveDashboard,
  serializeDraft,
} from "./draft.ts";
import { type CellPosition, findCellPosition } from "./layout.ts";
import { openFullPage } from "./list.tsx";
import { SettingsPanel } from "./settings.tsx";
import { StepsPanel } from "./steps.tsx";

/** The preview is requested with this constant title, so that editing the name or heading runs no step. */
const PLACEHOLDER_TITLE = "Untitled";

function setSceneTitle(scene: Scene, title: string): Scene {
  let isReplaced = false;
  function replaceTitle(node: TreeNode): TreeNode {
    if (isReplaced || typeof node !== "object") return node;
    isReplaced = node.attrs?.class === "wg-dashboard-title";
    return {
      ...node,
      children: isReplaced ? [title || PLACEHOLDER_TITLE] : node.children?.map(replaceTitle),
    };
  }
  return { ...scene, tree: replaceTitle(scene.tree) };
}

/** A preview runs the steps, which may call other servers, so it is debounced. */
const PREVIEW_DEBOUNCE_MS = 300;

export function DashboardBuilder({ source, id }: { source: string; id: string }) {
  const dashboards = useQuery("dashboards", {});
  return (
    <QueryResult query={dashboards}>
      {(savedDashboards) => (
        <DashboardEditor
          link={buildLink("dashboards", source, id)}
          isNew={source !== "saved"}
          stored={savedDashboards.find((dashboard) => source === "saved" && dashboard.id === id)}
          reload={dashboards.reload}
        />
      )}
    </QueryResult>
  );
}

interface DashboardEditorProps {
  link: string;
  isNew: boolean;
  stored?: SavedDashboard;
  reload(): Promise<void>;
}

function DashboardEditor({ link, isNew, stored, reload }: DashboardEditorProps) {
  const [unsavedDraft, setUnsavedDraft] = useDraft<DashboardDraft>(link, reload);
  const draft = unsavedDraft ?? createDashboardDraft(stored);
  const latestUnsavedDraft = useLatest(unsavedDraft);
  const [selectedPosition, selectCell] = useState<CellPosition | undefined>(undefined);
  const manifest = useQuery("manifest", {});

  const { keys, steps, layout, title = draft.name } = serializeDraft(draft);
  const params = { keys, steps, layout, title: PLACEHOLDER_TITLE };
  const preview = useQuery("previewDashboard", params, PREVIEW_DEBOUNCE_MS);
  const lastValidScene = useLastDefined(preview.data?.scene);
  const titledScene = useMemo(
    () => lastValidScene && setSceneTitle(lastValidScene, title),
    [lastValidScene, title],
  );

  async function refreshPreview(filters: unknown): Promise<Scene> {
    const { scene, problems } = await callOperation("previewDashboard", {
      ...params,
      keys: { ...keys, ...Object(filters) },
    });
    if (scene) return setSceneTitle(scene, title);
    throw new Error(problems[0]?.message);
  }

  function discardDraft(): void {
    setUnsavedDraft(undefined);
    if (!stored) location.replace(buildLink("dashboards"));
  }

  const saveTask = useTask(async () => {
    // `saveDashboard` will reject invalid JSON. The cell is selected, because only then are its fields
    // mounted.
    const invalidPosition = findCellPosition(draft.tabs, (cell) => findInvalidJson(cell).length > 0);
    if (invalidPosition) selectCell(invalidPosition);
    const saved = await saveDashboard(draft, stored?.id);
    if (!saved) return;
    await reload();
    if (saved === "stored") return discardDraft();
    const { id, name, updatedAt } = saved.dashboard;
    const unknownWidgets = saved.unknownWidgets.map((widget) => `There is no widget "${widget}".`);
    showToast([`Saved ${name}.`, ...unknownWidgets, ...saved.warnings].join(" "));
    // Edits made during the save remain a draft, based on the saved version.
    const remainingDraft =
      latestUnsavedDraft.current === unsavedDraft
        ? undefined
        : latestUnsavedDraft.current && { ...latestUnsavedDraft.current, loadedAt: updatedAt };
    if (stored) return setUnsavedDraft(remainingDraft);
    writeDraft(link, undefined);
    writeDraft(buildLink("dashboards", "saved", id), remainingDraft);
    location.replace(buildLink("dashboards", "saved", id));
  });
  useLayoutEffect(() => {
    if (saveTask.error?.code === "INVALID_JSON") focusInvalidJsonField();
  }, [saveTask.error]);
  const restoreTask = useTask(async (id: string) => {
    const isConfirmed = await confirmAction(
      "Restore the version before?",
      "The two change places, so restoring again undoes it.",
      "Restore",
    );
    if (!isConfirmed) return;
    const { warnings } = await callOperation("restoreDashboard", { id });
    await reload();
    showToast(["Restored the version before.", ...warnings].join(" "));
  });
  const openTask = useTask(openFullPage);
  useSaveShortcut(saveTask.run);

  const problems = [
    ...(saveTask.error ? [saveTask.error] : []),
    ...(preview.error ? [preview.error] : (preview.data?.problems ?? [])),
  ];
  const builderProps: BuilderProps = {
    draft,
    problems,
    manifest: manifest.data,
    updateDraft(changes) {
      setUnsavedDraft({ ...draft, ...changes });
      if (saveTask.error) saveTask.reset();
    },
  };

  const toolbar = (
    <>
      {unsavedDraft && <DiscardButton onDiscard={discardDraft} />}
      {stored?.hasPrevious && !unsavedDraft && (
        <Button variant="quiet" icon="restore" onClick={() => restoreTask.run(stored.id)}>
          Restore previous
        </Button>
      )}
      {stored && !unsavedDraft && (
        <Button isBusy={openTask.isBusy} onClick={() => openTask.run(stored.id)}>
          Open full page
        </Button>
      )}
      <Button variant="primary" isBusy={saveTask.isBusy} onClick={saveTask.run}>
        Save
      </Button>
    </>
  );
  const isPreviewStale = !preview.data?.scene || preview.error;
  const previewStatus = preview.isCurrent ? (
    isPreviewStale && lastValidScene && <Badge tone="warning">Last valid</Badge>
  ) : (
    <span class="spinner" />
  );

  return (
    <Page
      title={draft.name || "New dashboard"}
      parentSection="Dashboards"
      badge={<DraftBadge draft={unsavedDraft} isStored={!!stored} />}
      toolbar={toolbar}
    >
      <Alert
        error={
          (saveTask.error?.path === "name" ? undefined : saveTask.error) ??
          restoreTask.error ??
          openTask.error ??
          manifest.error
        }
      />
      {!isNew && !stored && !unsavedDraft && (
        <Alert error={{ message: "There is no such dashboard. It may have been deleted." }} />
      )}
      <div class="split builder">
        <div class="stack">
          <Canvas {...builderProps} selectedPosition={selectedPosition} selectCell={selectCell} />
          <Panel title="Live preview" toolbar={previewStatus}>
            <Alert error={preview.error ?? preview.data?.problems[0]} />
            {titledScene ? (
              <PreviewFrame title="Preview" scene={titledScene} refresh={refreshPreview} />
            ) : (
              <EmptyState icon="dashboards" title="The dashboard shows here, with live data" />
            )}
          </Panel>
        </div>
        <div class="stack">
          {selectedPosition && (
            <CellForm {...builderProps} selectedPosition={selectedPosition} selectCell={selectCell} />
          )}
          <SettingsPanel {...builderProps} />
          <StepsPanel {...builderProps} />
          {preview.data?.digest && (
            <CodeBlock label="Data" caption="Data, errors and notes" text={preview.data.digest} />
          )}
        </div>
      </div>
    </Page>
  );
}
