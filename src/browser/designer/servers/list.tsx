import { callOperation } from "../api.ts";
import { useDraft } from "../drafts.ts";
import { DependentLinks } from "../entries/dependents.tsx";
import { useQuery } from "../hooks.ts";
import { buildLink } from "../route.ts";
import { Badge, EmptyState, Page, Panel, QueryResult } from "../ui/page.tsx";
import { RelativeTime, Table } from "../ui/table.tsx";
import { type ServerDraft, type ServerFields, ServerForm } from "./form.tsx";

export function ServerList() {
  const servers = useQuery("servers", {});
  const [draft, updateDraft] = useDraft<ServerDraft>(buildLink("servers"));

  async function registerServer(fields: ServerFields): Promise<void> {
    const { projectId, id } = await callOperation("addServer", fields);
    updateDraft(undefined);
    location.assign(buildLink("servers", projectId, id));
  }

  return (
    <Page
      title="Servers"
      description="Other MCP servers: their tools feed dashboards, and their apps can be checked."
    >
      <Panel title="Register a server">
        <ServerForm
          draft={draft}
          onDraftChange={updateDraft}
          submitLabel="Register"
          onSubmit={registerServer}
        >
          <small class="muted">
            A server that runs as a command is added with <code>vitrine server add</code>.
          </small>
        </ServerForm>
      </Panel>
      <Panel title="Registered servers">
        <QueryResult query={servers}>
          {(rows) => (
            <Table
              rows={rows}
              getRowKey={({ projectId, id }) => `${projectId}/${id}`}
              columns={{
                name: ({ projectId, id, name, enabled }) => (
                  <>
                    <a href={buildLink("servers", projectId, id)}>{name}</a>{" "}
                    {!enabled && <Badge>Disabled</Badge>}
                  </>
                ),
                address: ({ url }) => (url ? <code class="muted">{url}</code> : <Badge>stdio</Badge>),
                "used by": ({ usedBy }) => <DependentLinks dependents={usedBy} />,
                added: ({ createdAt }) => <RelativeTime time={createdAt} />,
              }}
              emptyState={<EmptyState icon="servers" title="No servers yet" />}
            />
          )}
        </QueryResult>
      </Panel>
    </Page>
  );
}
