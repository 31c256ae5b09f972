import { callOperation } from "../api.ts";
import { startDraft, writeDraft } from "../drafts.ts";
import { useQuery, useTask, useWindowEvent } from "../hooks.ts";
import { buildLink } from "../route.ts";
import { Button } from "../ui/button.tsx";
import { confirmAction } from "../ui/dialog.tsx";
import { DraftList } from "../ui/drafts.tsx";
import { Alert, Badge, EmptyState, Page, Panel, QueryResult } from "../ui/page.tsx";
import { RelativeTime, Table } from "../ui/table.tsx";
import { createDashboardDraft } from "./draft.ts";

export async function openFullPage(id: string): Promise<void> {
  const { viewId } = await callOperation("openDashboard", { id });
  location.assign(`/v/${viewId}`);
}

export function DashboardList() {
  const dashboards = useQuery("dashboards", {});
  const views = useQuery("recentViews", {});
  useWindowEvent("focus", () => Promise.all([dashboards.reload(), views.reload()]));
  const openTask = useTask(openFullPage);
  const saveViewTask = useTask(async (id: string) =>
    startDraft("dashboards", createDashboardDraft(await callOperation("viewParams", { id }))),
  );
  const deleteTask = useTask(async (id: string, name: string) => {
    if (!(await confirmAction(`Delete ${name}?`, "Its earlier version goes with it.", "Delete"))) return;
    await callOperation("deleteDashboard", { id });
    writeDraft(buildLink("dashboards", "saved", id), undefined);
    await dashboards.reload();
  });

  const createButton = (
    <Button variant="primary" icon="add" onClick={() => startDraft("dashboards")}>
      New dashboard
    </Button>
  );
  return (
    <Page
      title="Dashboards"
      description="Steps that fetch data, and widgets that show it. An agent opens one by its name."
      toolbar={createButton}
    >
      <DraftList section="dashboards" />
      <Alert error={openTask.error ?? deleteTask.error ?? saveViewTask.error} />
      <Panel title="Saved dashboards" toolbar={openTask.isBusy && <span class="spinner" />}>
        <QueryResult query={dashboards}>
          {(rows) => (
            <Table
              rows={rows}
              getRowKey={({ id }) => id}
              columns={{
                name: ({ id, name, description }) => (
                  <>
                    <a href={buildLink("dashboards", "saved", id)}>{name}</a>
                    <p class="muted">{description}</p>
                  </>
                ),
                saved: ({ updatedAt }) => <RelativeTime time={updatedAt} />,
              }}
              renderActions={({ id, name }) => (
                <>
                  <a
                    class="button quiet"
                    aria-label={`Edit ${name}`}
                    href={buildLink("dashboards", "saved", id)}
                  >
                    Edit
                  </a>
                  <Button label={`Open ${name}`} onClick={() => openTask.run(id)}>
                    Open
                  </Button>
                  <Button
                    variant="quiet"
                    icon="delete"
                    label={`Delete ${name}`}
                    onClick={() => deleteTask.run(id, name)}
                  />
                </>
              )}
              emptyState={
                <EmptyState icon="dashboards" title="No dashboards yet">
                  <p class="muted">Build one, or keep a view that your agent has shown.</p>
                </EmptyState>
              }
            />
          )}
        </QueryResult>
      </Panel>
      <Panel title="Recent views">
        <QueryResult query={views}>
          {(rows) => (
            <Table
              rows={rows}
              getRowKey={({ id }) => id}
              columns={{
                view: ({ id, title }) => <a href={`/v/${id}`}>{title || "Untitled"}</a>,
                kind: ({ kind }) => <Badge>{kind}</Badge>,
                shown: ({ updatedAt }) => <RelativeTime time={updatedAt} />,
              }}
              renderActions={({ id }) => (
                <Button variant="quiet" onClick={() => saveViewTask.run(id)}>
                  Save as dashboard
                </Button>
              )}
              emptyState={
                <EmptyState icon="widgets" title="What your agents show is listed here for 7 days" />
              }
            />
          )}
        </QueryResult>
      </Panel>
    </Page>
  );
}
