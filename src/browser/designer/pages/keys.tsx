import { callOperation, type OperationResult } from "../api.ts";
import { useDraft } from "../drafts.ts";
import { useQuery, useTask, useWindowEvent } from "../hooks.ts";
import { buildLink } from "../route.ts";
import { Button } from "../ui/button.tsx";
import { CodeBlock } from "../ui/code-block.tsx";
import { confirmAction } from "../ui/dialog.tsx";
import { CheckboxGroup, Field } from "../ui/field.tsx";
import { Form, findErrorMessage } from "../ui/form.tsx";
import { Alert, Badge, EmptyState, Page, Panel, QueryResult } from "../ui/page.tsx";
import { RelativeTime, Table } from "../ui/table.tsx";

const SCOPE_DESCRIPTIONS = {
  execute: "Run actions, read data, save dashboards",
  check: "Check MCP Apps in Chromium",
  manage: "Register servers over REST",
};
export type Scopes = (keyof typeof SCOPE_DESCRIPTIONS)[];

export function ScopeCheckboxes(props: { value: Scopes; onChange(scopes: Scopes): void }) {
  return (
    <CheckboxGroup label="What it may do, besides showing widgets" options={SCOPE_DESCRIPTIONS} {...props} />
  );
}

export function KeysPage() {
  const keys = useQuery("keys", {});
  useWindowEvent("focus", keys.reload);
  const [draft, updateDraft] = useDraft<{ label: string; scopes: Scopes }>(buildLink("keys"));
  const { label = "", scopes = [] } = draft ?? {};

  const createTask = useTask(async () => {
    const createdKey = await callOperation("createKey", { label, scopes });
    updateDraft(undefined);
    await keys.reload();
    return createdKey;
  });
  const revokeTask = useTask(async ({ id, label }: OperationResult<"keys">[number]) => {
    if (!(await confirmAction(`Revoke ${label || id}?`, "Whatever uses it loses access at once.", "Revoke")))
      return;
    await callOperation("revokeKey", { id }).finally(keys.reload);
    if (createTask.result?.id === id) createTask.reset();
  });

  return (
    <Page
      title="Keys"
      description="A key lets a host or a script use this account. It never signs anyone in here."
    >
      <Panel title="New key">
        <Form task={createTask} submitLabel="Create key" fieldPaths={["label"]}>
          <Field
            required
            label="Label"
            placeholder="Where it will be used"
            value={label}
            error={findErrorMessage(createTask.error, "label")}
            onChange={(label) => updateDraft({ label, scopes })}
          />
          <ScopeCheckboxes value={scopes} onChange={(scopes) => updateDraft({ label, scopes })} />
        </Form>
        {createTask.result && (
          <CodeBlock
            label="New key"
            caption="Copy it now. It is not shown again."
            text={createTask.result.key}
          />
        )}
      </Panel>
      <Alert error={revokeTask.error} />
      <Panel title="Active keys">
        <QueryResult query={keys}>
          {(rows) => (
            <Table
              rows={rows}
              getRowKey={({ id }) => id}
              columns={{
                key: ({ id, label }) => (
                  <>
                    <strong>{label}</strong> <code class="muted">{id}</code>
                  </>
                ),
                scopes: ({ scopes }) => (
                  <span class="row">
                    {scopes.map((scope) => (
                      <Badge key={scope}>{scope}</Badge>
                    ))}
                  </span>
                ),
                created: ({ createdAt }) => <RelativeTime time={createdAt} />,
                "last used": ({ lastUsedAt }) =>
                  lastUsedAt ? <RelativeTime time={lastUsedAt} /> : <span class="muted">Never</span>,
              }}
              renderActions={(key) => (
                <Button
                  variant="quiet"
                  label={`Revoke ${key.label || key.id}`}
                  onClick={() => revokeTask.run(key)}
                >
                  Revoke
                </Button>
              )}
              emptyState={<EmptyState icon="keys" title="No keys yet" />}
            />
          )}
        </QueryResult>
      </Panel>
    </Page>
  );
}
