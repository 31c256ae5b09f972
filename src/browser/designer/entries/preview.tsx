import { useState } from "preact/hooks";
import type { Scene } from "../../../widgets/scene.ts";
import { callOperation, type OperationInput } from "../api.ts";
import { useLastDefined, useQuery, useTask } from "../hooks.ts";
import { Button, SegmentedControl } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Select } from "../ui/field.tsx";
import { Alert, Badge, EmptyState, Panel } from "../ui/page.tsx";
import { PreviewFrame } from "../ui/preview-frame.tsx";
import { OutcomeBadge, Verdict } from "../ui/verdict.tsx";

interface PreviewPanelProps {
  type: "widget" | "theme";
  drafts?: OperationInput<"checkDraft">;
  scene?: Scene;
  isValid: boolean;
  /** The name of the saved theme to render with. */
  theme: string;
  setTheme(name: string): void;
}

const WIDTHS = ["320", "480", "Full"] as const;

export function PreviewPanel({ type, drafts, scene, isValid, theme, setTheme }: PreviewPanelProps) {
  const [width, setWidth] = useState<(typeof WIDTHS)[number]>("Full");
  const [scheme, setScheme] = useState<"light" | "dark" | undefined>(undefined);
  const themes = useQuery("themes", {}).data ?? [];
  const checkTask = useTask((input: OperationInput<"checkDraft">) => callOperation("checkDraft", input));
  const lastValidScene = useLastDefined(scene);

  // The "light" and "dark" presets equal the host's colour schemes, so they are applied as the host theme.
  const isScheme = (name: string) => name === "light" || name === "dark";
  const savedThemes = type === "theme" ? [] : themes.filter(({ name }) => !isScheme(name));
  function selectTheme(name: string): void {
    setScheme(isScheme(name) ? name : undefined);
    setTheme(isScheme(name) ? "" : name);
  }

  const toolbar = (
    <>
      {!isValid && lastValidScene && <Badge tone="warning">Last valid</Badge>}
      <Select
        isLabelHidden
        label="Preview theme"
        value={scheme ?? theme}
        options={[
          ["", "Auto"],
          ["light", "Light host"],
          ["dark", "Dark host"],
          ...savedThemes.map(({ name }) => [name, name] as const),
        ]}
        onChange={selectTheme}
      />
      <SegmentedControl label="Width" options={WIDTHS} value={width} onChange={setWidth} />
      <Button
        icon="run"
        isBusy={checkTask.isBusy}
        disabled={!isValid || !drafts}
        onClick={() => drafts && checkTask.run(drafts)}
      >
        Check
      </Button>
    </>
  );
  return (
    <Panel title="Preview" toolbar={toolbar}>
      <Alert error={checkTask.error} />
      <div class="stage" data-width={width}>
        {lastValidScene ? (
          <PreviewFrame title="Preview" scene={lastValidScene} scheme={scheme} />
        ) : (
          <EmptyState icon={`${type}s`} title={`A valid ${type} shows here as you type`} />
        )}
      </div>
      {checkTask.result && (
        <Dialog isWide title="Checked in Chromium" onClose={checkTask.reset}>
          <p class="row muted">
            <OutcomeBadge ok={checkTask.result.ok} /> In light, in dark and at 320 pixels, with an
            accessibility audit.
          </p>
          <Verdict findings={checkTask.result.findings} result={checkTask.result} />
          <footer>
            <Button onClick={checkTask.reset}>Close</Button>
          </footer>
        </Dialog>
      )}
    </Panel>
  );
}
