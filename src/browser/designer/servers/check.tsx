import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ProfileName } from "../../../check/options.ts";
import type { Report } from "../../../check/report/report.ts";
import type { JsonObject } from "../../../common/json.ts";
import type { ServerName } from "../../../store/servers.ts";
import { callOperation } from "../api.ts";
import { useTask } from "../hooks.ts";
import { CheckboxGroup, Select, ValueField } from "../ui/field.tsx";
import { Form, findErrorMessage } from "../ui/form.tsx";
import { Panel, Warning } from "../ui/page.tsx";
import { FindingList, OutcomeBadge, Verdict } from "../ui/verdict.tsx";

const PROFILE_DESCRIPTIONS: Record<ProfileName, string> = {
  dark: "A dark host",
  narrow: "320 pixels wide",
  strict: "No storage or forms",
  stripped: "No structured content",
  reload: "An empty result",
};

function ReportView({ ok, findings, apps }: Report) {
  const containerRef = useRef<HTMLDivElement>(null);
  useEffect(() => containerRef.current?.scrollIntoView({ block: "nearest" }), []);
  return (
    <div ref={containerRef}>
      <Panel
        title="Result"
        toolbar={
          <span role="status">
            <OutcomeBadge ok={ok} />
          </span>
        }
      >
        <div class="stack padded">
          {findings.length > 0 && <FindingList findings={findings} />}
          {apps.map(({ toolName, resourceUri, findings, result, notRunBecause }) => (
            <div key={toolName} class="stack">
              <p>
                <strong>{toolName}</strong> <code class="muted">{resourceUri}</code>
              </p>
              {notRunBecause && <Warning>Not run: {notRunBecause}</Warning>}
              {result ? <Verdict findings={findings} result={result} /> : <FindingList findings={findings} />}
            </div>
          ))}
        </div>
      </Panel>
    </div>
  );
}

interface ServerCheckProps {
  server: ServerName;
  /** The server's `updatedAt`. A result is shown only for the version that was checked. */
  version?: number;
  apps: string[];
  /** Rendered beside the form. */
  children: ComponentChildren;
}

export function ServerCheck({ server, version, apps, children }: ServerCheckProps) {
  const [toolName, setToolName] = useState("");
  const [parameters, setParameters] = useState<unknown>(undefined);
  const [profiles, setProfiles] = useState<ProfileName[]>(["dark", "narrow"]);
  const checkTask = useTask(async () => ({
    version,
    report: await callOperation("checkServer", {
      ...server,
      profiles,
      ...(toolName && { toolName, parameters: parameters as JsonObject }),
    }),
  }));
  return (
    <>
      <div class="halves">
        {children}
        <Panel title="Check in Chromium">
          <Form
            task={checkTask}
            submitLabel="Run check"
            icon="run"
            fieldPaths={toolName ? ["parameters"] : []}
          >
            <Select
              label="App"
              value={toolName}
              options={[
                ["", "Every app that is safe to run unasked"],
                ...apps.map((app) => [app, app] as const),
              ]}
              onChange={setToolName}
            />
            {toolName && (
              <ValueField
                isCode
                label="Arguments"
                placeholder="{}"
                help="The tool runs once, with its side effects."
                value={parameters}
                error={findErrorMessage(checkTask.error, "parameters")}
                onChange={setParameters}
              />
            )}
            <CheckboxGroup
              label="Also render it as these hosts would"
              options={PROFILE_DESCRIPTIONS}
              value={profiles}
              onChange={setProfiles}
            />
          </Form>
        </Panel>
      </div>
      {checkTask.result && checkTask.result.version === version && (
        <ReportView {...checkTask.result.report} />
      )}
    </>
  );
}
