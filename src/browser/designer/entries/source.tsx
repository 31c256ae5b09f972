// An entry's JSON editor or form, above the list of its problems.
import { useState } from "preact/hooks";
import type { JsonEntryType } from "../../../catalog/entry.ts";
import { isRecord } from "../../../common/json.ts";
import { pluralizeCount } from "../../../common/text.ts";
import type { OperationResult } from "../api.ts";
import { JsonEditor } from "../editor/json-editor.tsx";
import { type QueryState, useQuery } from "../hooks.ts";
import { type Diagnostic, formatJson, locateProblems, setValueAtPath } from "../json-text.ts";
import { Button, SegmentedControl } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Alert, Badge, Panel, Warning } from "../ui/page.tsx";
import { getEntryLink } from "./dependents.tsx";
import type { EntryFormProps } from "./entry.ts";
import { Outline } from "./outline.tsx";
import { TokenForm } from "./token-form.tsx";

interface SourcePanelProps extends Omit<EntryFormProps, "onChange"> {
  type: JsonEntryType;
  text: string;
  syntaxError?: Diagnostic;
  preview: QueryState<OperationResult<"preview">>;
  onChange(text: string): void;
}

const MAX_LISTED_PROBLEMS = 50;

export function SourcePanel({
  type,
  text,
  value,
  syntaxError,
  problems,
  preview,
  onChange,
}: SourcePanelProps) {
  const [view, setView] = useState<"JSON" | "Form">(type === "theme" ? "Form" : "JSON");
  const [selection, setSelection] = useState<Diagnostic | undefined>(undefined);
  const vocabulary = useQuery("vocabulary", { type }).data;

  const hasForm = !syntaxError && typeof value === "object" && value !== null;
  const isForm = hasForm && view === "Form";
  const EntryForm = type === "theme" && isRecord(value) ? TokenForm : Outline;
  const handleFieldChange: EntryFormProps["onChange"] = (path, field) =>
    onChange(formatJson(setValueAtPath(value, path, field)));
  const diagnostics = syntaxError
    ? [syntaxError]
    : locateProblems(text, problems.slice(0, MAX_LISTED_PROBLEMS));
  const problemCount = syntaxError ? 1 : problems.length;

  function selectDiagnostic(diagnostic: Diagnostic): void {
    setView("JSON");
    setSelection({ ...diagnostic });
  }

  const toolbar = (
    <>
      <span role="status">
        {problemCount > 0 && <Badge tone="danger">{pluralizeCount(problemCount, "problem")}</Badge>}
        {problemCount === 0 && value !== undefined && preview.data && !preview.error && (
          <Badge tone="success">Valid</Badge>
        )}
      </span>
      {!isForm && (
        <Button variant="quiet" disabled={value === undefined} onClick={() => onChange(formatJson(value))}>
          Format
        </Button>
      )}
      {hasForm && (
        <SegmentedControl label="View" options={["JSON", "Form"]} value={view} onChange={setView} />
      )}
    </>
  );
  return (
    <div class="source">
      <Panel title="Definition" toolbar={toolbar}>
        {isForm ? (
          <div class="scrolls">
            <EntryForm value={value} problems={problems} onChange={handleFieldChange} />
          </div>
        ) : (
          <JsonEditor
            label="Definition"
            placeholder={`Paste the ${type} that your agent drafted, or type one. Ctrl+Space suggests.`}
            diagnostics={syntaxError || preview.isCurrent || value === undefined ? diagnostics : undefined}
            text={text}
            vocabulary={vocabulary}
            selection={selection}
            onChange={onChange}
          />
        )}
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scroll container must be focusable. */}
        <div class="problems" tabIndex={0}>
          {diagnostics.map((diagnostic, index) => (
            <button
              key={diagnostic.message}
              type="button"
              class="notice danger"
              onClick={() => selectDiagnostic(diagnostic)}
            >
              <Icon name="warning" />
              <span>
                {diagnostic.message} {!syntaxError && <code>{problems[index]?.path}</code>}
              </span>
            </button>
          ))}
          {value !== undefined &&
            preview.data?.notes.map((note) => <Warning key={note.modelText}>{note.modelText}</Warning>)}
          {value !== undefined &&
            preview.data?.unsetSecrets.map((name) => (
              <a key={name} class="notice warning" href={getEntryLink({ type: "secret", name })}>
                <Icon name="secrets" />
                <span>
                  <u>Set the secret {name}</u>, which an action here needs. Your edits are kept.
                </span>
              </a>
            ))}
          <Alert error={preview.error}>
            <Button onClick={preview.reload}>Try again</Button>
          </Alert>
        </div>
      </Panel>
    </div>
  );
}
