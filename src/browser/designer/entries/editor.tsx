// The editor for all entry types: the source on the left, and its preview or test call on the right.
import { useMemo, useState } from "preact/hooks";
import type { JsonEntryType } from "../../../catalog/entry.ts";
import { Refusal } from "../../../common/errors.ts";
import { getAtPath } from "../../../common/json.ts";
import { useDraft, writeDraft } from "../drafts.ts";
import { useLatest, useQuery, useSaveShortcut, useTask } from "../hooks.ts";
import { assertValidJson, findInvalidJson, focusInvalidJsonField } from "../invalid-json.ts";
import { formatJson, parseJsonText } from "../json-text.ts";
import { buildLink } from "../route.ts";
import { Button } from "../ui/button.tsx";
import { DiscardButton, DraftBadge } from "../ui/drafts.tsx";
import { Alert, Page, QueryResult } from "../ui/page.tsx";
import { showToast } from "../ui/toast.tsx";
import { DependentsPanel, deleteEntry, getEntryLink } from "./dependents.tsx";
import {
  cloneEntry,
  createEntryDraft,
  downloadJson,
  type EntryDraft,
  getEntryName,
  type ListedEntry,
  SECTIONS,
  useFileDrop,
} from "./entry.ts";
import { PreviewPanel } from "./preview.tsx";
import { SampleDataPanel } from "./sample-data.tsx";
import { saveEntries } from "./save.tsx";
import { SourcePanel } from "./source.tsx";
import { TestCallPanel } from "./test-call.tsx";

interface EntryEditorProps {
  type: JsonEntryType;
  /** "saved" or "draft". */
  source: string;
  id: string;
}

export function EntryEditor(props: EntryEditorProps) {
  const entries = useQuery("entries", {});
  const matchesRoute = ({ type, name }: ListedEntry) =>
    props.source === "saved" && type === props.type && name === props.id;
  return (
    <QueryResult query={entries}>
      {(listedEntries) => (
        <LoadedEntryEditor {...props} stored={listedEntries.find(matchesRoute)} reload={entries.reload} />
      )}
    </QueryResult>
  );
}

const serializeDefinition = (entry: unknown) => JSON.stringify(getAtPath(entry, ["definition"]));

function LoadedEntryEditor({
  type,
  source,
  id,
  stored,
  reload,
}: EntryEditorProps & { stored?: ListedEntry; reload(): Promise<void> }) {
  const link = buildLink(`${type}s`, source, id);
  const [draft, updateDraft] = useDraft<EntryDraft>(link, reload);
  const [sampleDraft, updateSampleDraft] = useDraft<{ text: string }>(`sample${link}`);
  const [theme, setTheme] = useState("");
  const [testedDefinition, setTestedDefinition] = useState("");

  const storedText = useMemo(() => (stored ? formatJson(stored.entry) : ""), [stored]);
  const text = draft?.text ?? storedText;
  const version = draft ? draft.version : stored?.version;
  const { value, syntaxError } = useMemo(() => parseJsonText(text), [text]);
  const sampleData = useMemo(() => parseJsonText(sampleDraft?.text ?? ""), [sampleDraft]);
  const invalidFields = findInvalidJson(value);
  const drafts =
    value === undefined || invalidFields.length > 0
      ? undefined
      : { entries: [value].flat(), data: sampleData.value };
  const preview = useQuery("preview", drafts && { ...drafts, theme });
  const serverProblems = (drafts && preview.data?.problems) ?? [];
  const entryProblems = serverProblems
    .filter(({ index }) => index !== undefined)
    .map((problem) =>
      Array.isArray(value) ? { ...problem, path: `${problem.index}.${problem.path}` } : problem,
    );
  const problems = [...invalidFields, ...entryProblems];

  const latestText = useLatest(text);
  const navigateToList = () => location.replace(buildLink(`${type}s`));

  function discardDraft(): void {
    updateDraft(undefined);
    if (stored) return;
    updateSampleDraft(undefined);
    navigateToList();
  }

  const saveTask = useTask(async () => {
    if (value === undefined)
      throw new Refusal("INVALID_JSON", { message: syntaxError?.message ?? "There is nothing to save yet." });
    if (invalidFields.length > 0) focusInvalidJsonField();
    assertValidJson(value);
    const isHttp = type === "action" && getAtPath(value, ["definition", "kind"]) === "http";
    const acceptedDefinitions = [testedDefinition, serializeDefinition(stored?.entry)];
    const needsTest = isHttp && !acceptedDefinitions.includes(serializeDefinition(value));
    if (needsTest && problems.length === 0) {
      throw new Refusal("NOT_TESTED", { message: "An http action saves once a test call has passed." });
    }
    let savedText = text;
    const baseVersions = version === undefined ? [] : [{ type, name: id, version }];
    const saved = await saveEntries(value, baseVersions, (remaining) => {
      // If saving `remaining` fails, those entries stay in the draft.
      savedText = formatJson(remaining);
      updateDraft(createEntryDraft(savedText, version));
    });
    if (!saved) return;
    await reload();
    if (saved === "stored") return discardDraft();
    const primaryEntry =
      saved.find((savedEntry) => getEntryLink(savedEntry) === link) ??
      saved.find((savedEntry) => savedEntry.type === type) ??
      saved[0];
    if (!primaryEntry) throw new Refusal("INVALID_SHAPE", { message: "The list contains no entries." });
    showToast(`Saved ${saved.map(({ name }) => name).join(", ")}.`);
    // Edits made during the save remain a draft, based on the saved version.
    const remainingDraft =
      latestText.current === savedText
        ? undefined
        : createEntryDraft(latestText.current, primaryEntry.version);
    if (getEntryLink(primaryEntry) === link) return updateDraft(remainingDraft);
    writeDraft(link, undefined);
    writeDraft(`sample${link}`, undefined);
    // Written only if present, because the target entry may have its own draft and sample data.
    if (remainingDraft) writeDraft(getEntryLink(primaryEntry), remainingDraft);
    if (sampleDraft) writeDraft(`sample${getEntryLink(primaryEntry)}`, sampleDraft);
    location.replace(getEntryLink(primaryEntry));
  });
  const deleteTask = useTask(async (listedEntry: ListedEntry) => {
    if (await deleteEntry(listedEntry)) navigateToList();
  });
  useSaveShortcut(saveTask.run);
  useFileDrop(type);

  function setText(text: string): void {
    updateDraft(text === storedText ? undefined : createEntryDraft(text, version));
    if (saveTask.error) saveTask.reset();
  }

  function handleTestPassed(entry: unknown): void {
    setTestedDefinition(serializeDefinition(entry));
    saveTask.reset();
  }

  const name = getEntryName(value) || stored?.name || `New ${type}`;
  const toolbar = (
    <>
      {stored && <Button variant="quiet" icon="copy" label="Duplicate" onClick={() => cloneEntry(stored)} />}
      <Button
        variant="quiet"
        icon="download"
        label="Export"
        disabled={!text}
        onClick={() => downloadJson(name, text)}
      />
      {stored && (
        <Button variant="quiet" icon="delete" label="Delete" onClick={() => deleteTask.run(stored)} />
      )}
      {draft && <DiscardButton onDiscard={discardDraft} />}
      <Button variant="primary" isBusy={saveTask.isBusy} onClick={saveTask.run}>
        Save
      </Button>
    </>
  );
  const isMissing = source === "saved" && !stored && !draft;
  const missingError = isMissing
    ? { message: `There is no ${type} "${id}". It may have been deleted.` }
    : undefined;

  return (
    <Page
      title={name}
      parentSection={SECTIONS[type].title}
      badge={<DraftBadge draft={draft} isStored={!!stored} />}
      toolbar={toolbar}
    >
      <Alert error={saveTask.error ?? deleteTask.error ?? missingError} />
      <div class="split">
        <SourcePanel
          type={type}
          text={text}
          value={value}
          syntaxError={syntaxError}
          problems={problems}
          preview={preview}
          onChange={setText}
        />
        <div class="stack">
          {(type === "widget" || type === "theme") && (
            <PreviewPanel
              type={type}
              drafts={drafts}
              theme={theme}
              setTheme={setTheme}
              scene={preview.data?.scene}
              isValid={!syntaxError && serverProblems.length + invalidFields.length === 0}
            />
          )}
          {(type === "widget" || type === "schema") && (
            <SampleDataPanel
              type={type}
              text={sampleDraft?.text ?? ""}
              syntaxError={sampleData.syntaxError}
              problems={serverProblems.filter((problem) => problem.index === undefined)}
              isValidated={!!drafts && preview.isCurrent && problems.length === 0}
              onChange={(text) => updateSampleDraft(text ? { text } : undefined)}
            />
          )}
          {type === "action" && <TestCallPanel entry={value} onPass={handleTestPassed} />}
          {stored && <DependentsPanel dependents={stored.usedBy} />}
        </div>
      </div>
    </Page>
  );
}
