import { callOperation, type OperationResult } from "../api.ts";
import { DependentsPanel } from "../entries/dependents.tsx";
import { useQuery, useTask } from "../hooks.ts";
import { buildLink } from "../route.ts";
import { Button } from "../ui/button.tsx";
import { confirmAction } from "../ui/dialog.tsx";
import { Alert, Badge, EmptyState, Page, Panel, QueryResult } from "../ui/page.tsx";
import { Table } from "../ui/table.tsx";
import { ServerCheck } from "./check.tsx";
import { EditServer } from "./edit.tsx";

export function ServerPage({ projectId, id }: { projectId: string; id: string }) {
  const servers = useQuery("servers", {});
  const tools = useQuery("serverTools", { projectId, id });
  const server = servers.data?.find((candidate) => candidate.projectId === projectId && candidate.id === id);
  const isHttp = server?.transportType === "http";

  const allowTask = useTask(async (tool: string, isAllowed: boolean) => {
    const consequence =
      "It is not marked read-only, and a dashboard calls it on every refresh without asking.";
    if (isAllowed && !(await confirmAction(`Allow ${tool} as a data source?`, consequence, "Allow"))) return;
    await callOperation("allowTool", {
      projectId,
      id,
      tool,
      isAllowed,
      expectedUpdatedAt: server?.updatedAt,
    }).finally(reload);
  });
  const deleteTask = useTask(async () => {
    if (
      !(await confirmAction(
        `Delete ${server?.name}?`,
        "Its URL, headers and allowed tools cannot be brought back.",
        "Delete",
      ))
    )
      return;
    await callOperation("removeServer", { projectId, id });
    location.replace(buildLink("servers"));
  });

  async function reload(): Promise<void> {
    await servers.reload();
    tools.reload();
  }

  function renderDataSourceCell({ name, isReadOnly }: OperationResult<"serverTools">[number]) {
    if (isReadOnly) return <Badge tone="success">Allowed: read-only</Badge>;
    const isAllowed = server?.allowedTools.includes(name) ?? false;
    if (!isHttp) return <Badge>{isAllowed ? "Allowed" : "Not allowed"}</Badge>;
    return (
      <label class="row">
        <input
          type="checkbox"
          aria-label={`Allow ${name}`}
          checked={isAllowed}
          onChange={() => allowTask.run(name, !isAllowed)}
        />
        Allow
      </label>
    );
  }

  return (
    <Page
      title={server?.name ?? id}
      parentSection="Servers"
      badge={server && <Badge>{server.url ?? "stdio: change it with vitrine server"}</Badge>}
      toolbar={
        isHttp && (
          <>
            <Button variant="quiet" icon="delete" label="Delete" onClick={deleteTask.run} />
            <EditServer server={server} reload={reload} />
          </>
        )
      }
    >
      <Alert error={deleteTask.error ?? allowTask.error ?? servers.error} />
      <ServerCheck
        server={{ projectId, id }}
        version={server?.updatedAt}
        apps={tools.data?.filter(({ isApp }) => isApp).map(({ name }) => name) ?? []}
      >
        <Panel
          title="Tools"
          toolbar={
            <small class="muted">
              Id for steps: <code>{id}</code>
            </small>
          }
        >
          {/* After an error, the previous list may be that of another URL. */}
          <QueryResult query={tools.error ? { ...tools, data: undefined } : tools}>
            {(rows) => (
              <Table
                rows={rows}
                getRowKey={({ name }) => name}
                columns={{
                  tool: ({ name, description, isApp }) => (
                    <>
                      <strong>{name}</strong> {isApp && <Badge tone="accent">App</Badge>}
                      <p class="muted brief">{description}</p>
                    </>
                  ),
                  "data source": renderDataSourceCell,
                }}
                emptyState={<EmptyState icon="servers" title="It lists no tools" />}
              />
            )}
          </QueryResult>
        </Panel>
      </ServerCheck>
      {server && <DependentsPanel dependents={server.usedBy} />}
    </Page>
  );
}
