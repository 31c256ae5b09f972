import { useRef } from "preact/hooks";
import type { JsonEntryType } from "../../../catalog/entry.ts";
import { getAtPath } from "../../../common/json.ts";
import { callOperation } from "../api.ts";
import { startDraft } from "../drafts.ts";
import { useQuery, useTask, useWindowEvent } from "../hooks.ts";
import { formatJson } from "../json-text.ts";
import { Button } from "../ui/button.tsx";
import { DraftList } from "../ui/drafts.tsx";
import { Icon } from "../ui/icon.tsx";
import { Alert, Badge, EmptyState, Page, Panel, QueryResult } from "../ui/page.tsx";
import { RelativeTime, Table } from "../ui/table.tsx";
import { DependentLinks, deleteEntry, getEntryLink } from "./dependents.tsx";
import {
  cloneEntry,
  downloadJson,
  type ListedEntry,
  openEntryFile,
  SECTIONS,
  startEntryDraft,
  useFileDrop,
} from "./entry.ts";

function EntrySummary({ listedEntry }: { listedEntry: ListedEntry }) {
  const { name, entry, problems } = listedEntry;
  const description = getAtPath(entry, ["descriptor", "description"]) ?? getAtPath(entry, ["description"]);
  return (
    <>
      <a href={getEntryLink(listedEntry)}>{name}</a>{" "}
      {problems.length > 0 && <Badge tone="danger">Not valid</Badge>}
      {typeof description === "string" && <p class="muted">{description}</p>}
    </>
  );
}

export function EntryList({ type }: { type: JsonEntryType }) {
  const entries = useQuery("entries", {});
  const fileInputRef = useRef<HTMLInputElement>(null);
  const deleteTask = useTask(async (listedEntry: ListedEntry) => {
    if (await deleteEntry(listedEntry)) await entries.reload();
  });
  const exampleTask = useTask(async () =>
    startEntryDraft(type, formatJson((await callOperation("examples", {}))[type])),
  );
  const filterByType = (listedEntries: ListedEntry[]) =>
    listedEntries.filter((listedEntry) => listedEntry.type === type);

  useFileDrop(type);
  useWindowEvent("paste", ({ clipboardData }) => {
    const text = clipboardData?.getData("text/plain");
    if (text) startEntryDraft(type, text);
  });

  // A theme is edited in the form view, which needs a valid initial value.
  const createEntry = () =>
    type === "theme"
      ? startEntryDraft(type, formatJson({ name: "my-theme", tokens: {} }))
      : startDraft(`${type}s`);
  const createButton = (
    <Button variant="primary" icon="add" onClick={createEntry}>
      New {type}
    </Button>
  );
  return (
    <Page {...SECTIONS[type]} toolbar={createButton}>
      <div class="dropzone">
        <Icon name="paste" />
        <p>
          <strong>Paste or drop what your agent drafted</strong>
          <span class="muted">Anywhere on this page, Markdown fences and all.</span>
        </p>
        <div class="row">
          <Button onClick={() => fileInputRef.current?.click()}>Choose a file</Button>
          <Button onClick={exampleTask.run}>Start from an example</Button>
        </div>
        <input
          hidden
          type="file"
          ref={fileInputRef}
          onChange={({ currentTarget }) => openEntryFile(type, currentTarget.files?.[0])}
        />
      </div>
      <DraftList section={`${type}s`} />
      <Alert error={deleteTask.error ?? exampleTask.error} />
      <Panel title={`Saved ${type}s`}>
        <QueryResult query={entries}>
          {(listedEntries) => (
            <Table<ListedEntry>
              rows={filterByType(listedEntries)}
              getRowKey={({ name }) => name}
              columns={{
                name: (listedEntry) => <EntrySummary listedEntry={listedEntry} />,
                "used by": ({ usedBy }) => <DependentLinks dependents={usedBy} />,
                saved: ({ updatedAt }) => <RelativeTime time={updatedAt} />,
              }}
              renderActions={(listedEntry) => (
                <>
                  <Button
                    variant="quiet"
                    icon="copy"
                    label={`Duplicate ${listedEntry.name}`}
                    onClick={() => cloneEntry(listedEntry)}
                  />
                  <Button
                    variant="quiet"
                    icon="download"
                    label={`Export ${listedEntry.name}`}
                    onClick={() => downloadJson(listedEntry.name, formatJson(listedEntry.entry))}
                  />
                  <Button
                    variant="quiet"
                    icon="delete"
                    label={`Delete ${listedEntry.name}`}
                    onClick={() => deleteTask.run(listedEntry)}
                  />
                </>
              )}
              emptyState={<EmptyState icon={`${type}s`} title={`No ${type}s yet`} />}
            />
          )}
        </QueryResult>
      </Panel>
    </Page>
  );
}
