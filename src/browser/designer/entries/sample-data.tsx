import type { Problem } from "../../../common/errors.ts";
import { JsonEditor } from "../editor/json-editor.tsx";
import { type Diagnostic, locateProblems } from "../json-text.ts";
import { Alert, Badge, Panel } from "../ui/page.tsx";

interface SampleDataPanelProps {
  type: "widget" | "schema";
  text: string;
  syntaxError?: Diagnostic;
  /** Paths start with `data`. */
  problems: Problem[];
  /** Whether the server has validated the current `text` against a valid entry. */
  isValidated: boolean;
  onChange(text: string): void;
}

const PLACEHOLDERS = {
  widget: "JSON to show in place of descriptor.dataExample",
  schema: "JSON to hold against the schema",
};

export function SampleDataPanel({
  type,
  text,
  syntaxError,
  problems,
  isValidated,
  onChange,
}: SampleDataPanelProps) {
  const relativeProblems = problems.map(({ path, message }) => ({
    path: path.replace(/^data\.?/, ""),
    message,
  }));
  const error = syntaxError ?? problems[0];
  const isValid = isValidated && !error && text.trim() !== "";
  return (
    <Panel title="Sample data" toolbar={isValid && <Badge tone="success">It fits</Badge>}>
      <JsonEditor
        label="Sample data"
        placeholder={PLACEHOLDERS[type]}
        text={text}
        diagnostics={syntaxError ? [syntaxError] : locateProblems(text, relativeProblems)}
        onChange={onChange}
      />
      <Alert error={error} />
    </Panel>
  );
}
