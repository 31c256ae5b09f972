import { useState } from "preact/hooks";
import { callOperation } from "../api.ts";
import { DependentLinks, deleteEntry } from "../entries/dependents.tsx";
import type { ListedEntry } from "../entries/entry.ts";
import { useQuery, useTask } from "../hooks.ts";
import { Button } from "../ui/button.tsx";
import { confirmAction } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { Form, findErrorMessage } from "../ui/form.tsx";
import { Alert, Badge, EmptyState, Page, Panel, QueryResult } from "../ui/page.tsx";
import { RelativeTime, Table } from "../ui/table.tsx";
import { showToast } from "../ui/toast.tsx";

/** Lists the stored secrets, and those that `entries` reference but that are not set. */
function listSecrets(entries: ListedEntry[]) {
  const getSecretNames = (references: { type: string; name: string }[]) =>
    references.filter(({ type }) => type === "secret").map(({ name }) => name);
  const names = new Set([...getSecretNames(entries), ...getSecretNames(entries.flatMap(({ uses }) => uses))]);
  return [...names].sort().map((name) => {
    const stored = entries.find((entry) => entry.type === "secret" && entry.name === name);
    const dependents = stored?.usedBy ?? entries.filter(({ uses }) => getSecretNames(uses).includes(name));
    return { name, setAt: stored?.updatedAt, dependents };
  });
}

/** `initialName` prefills the name field, from the route. */
export function SecretsPage({ initialName }: { initialName: string }) {
  const entries = useQuery("entries", {});
  const secrets = listSecrets(entries.data ?? []);
  // The secret's value is held only in component state, never in a draft.
  const [name, setName] = useState(initialName);
  const [value, setValue] = useState("");

  const saveTask = useTask(async () => {
    const isSet = listSecrets(await callOperation("entries", {})).some(
      (secret) => secret.name === name && secret.setAt,
    );
    if (
      isSet &&
      !(await confirmAction(`Replace ${name}?`, "Its present value cannot be brought back.", "Replace"))
    )
      return;
    await callOperation("setSecret", { name, value });
    showToast(`Saved ${name}.`);
    setName("");
    setValue("");
    await entries.reload();
  });
  const deleteTask = useTask(async (name: string) => {
    if (await deleteEntry({ type: "secret", name })) await entries.reload();
  });

  return (
    <Page
      title="Secrets"
      description="Tokens that actions send. They are stored encrypted, and nobody can read one back."
    >
      <Panel title="Set a secret">
        <Form task={saveTask} submitLabel="Save secret" fieldPaths={["name", "value"]}>
          <div class="columns wide">
            <Field
              label="Name"
              placeholder="depot-token"
              suggestions={secrets.map(({ name }) => name)}
              value={name}
              error={findErrorMessage(saveTask.error, "name")}
              onChange={setName}
            />
            <Field
              label="Value"
              type="password"
              value={value}
              error={findErrorMessage(saveTask.error, "value")}
              onChange={setValue}
            />
          </div>
        </Form>
      </Panel>
      <Alert error={deleteTask.error} />
      <Panel title="Saved secrets">
        <QueryResult query={entries}>
          {() => (
            <Table
              rows={secrets}
              getRowKey={({ name }) => name}
              columns={{
                name: ({ name }) => <strong>{name}</strong>,
                "used by": ({ dependents }) => <DependentLinks dependents={dependents} />,
                set: ({ setAt }) =>
                  setAt ? <RelativeTime time={setAt} /> : <Badge tone="warning">Not set</Badge>,
              }}
              renderActions={({ name, setAt }) =>
                setAt && (
                  <Button
                    variant="quiet"
                    icon="delete"
                    label={`Delete ${name}`}
                    onClick={() => deleteTask.run(name)}
                  />
                )
              }
              emptyState={<EmptyState icon="secrets" title="No secrets yet" />}
            />
          )}
        </QueryResult>
      </Panel>
    </Page>
  );
}
