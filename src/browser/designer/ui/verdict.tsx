// The result of a check: screenshots, findings and the accessibility tree.
import { useState } from "preact/hooks";
import type { Finding } from "../../../check/findings.ts";
import { SegmentedControl } from "./button.tsx";
import { CodeBlock } from "./code-block.tsx";
import { Badge, EmptyState } from "./page.tsx";

interface WithScreenshot {
  screenshot?: { mimeType: string; base64: string };
}

interface VerdictProps {
  findings: Finding[];
  result: WithScreenshot & {
    snapshot?: { tree: string; note?: string };
    profiles?: (WithScreenshot & { profile: string })[];
  };
}

export function OutcomeBadge({ ok }: { ok: boolean }) {
  return <Badge tone={ok ? "success" : "danger"}>{ok ? "Passed" : "Failed"}</Badge>;
}

export function FindingList({ findings }: Pick<VerdictProps, "findings">) {
  const sortedFindings = findings.toSorted((a, b) => a.severity.localeCompare(b.severity));
  return (
    <ul class="findings">
      {sortedFindings.map(({ code, severity, message, fix, profile }) => (
        <li key={code + profile + message}>
          <div class="row">
            <Badge tone={severity === "error" ? "danger" : "warning"}>{severity}</Badge>
            <code>{code}</code>
            {profile && <Badge>{profile}</Badge>}
          </div>
          <p>{message}</p>
          <p class="muted">{fix}</p>
        </li>
      ))}
    </ul>
  );
}

export function Verdict({ findings, result }: VerdictProps) {
  const renders = [{ profile: "default", screenshot: result.screenshot }, ...(result.profiles ?? [])];
  const [selectedProfile, setSelectedProfile] = useState("default");
  const screenshot = renders.find(({ profile }) => profile === selectedProfile)?.screenshot;
  return (
    <div class="verdict">
      <div class="stack">
        <h3>Screenshot</h3>
        {renders.length > 1 && (
          <SegmentedControl
            label="Profile"
            options={renders.map(({ profile }) => profile)}
            value={selectedProfile}
            onChange={setSelectedProfile}
          />
        )}
        {screenshot ? (
          <img
            src={`data:${screenshot.mimeType};base64,${screenshot.base64}`}
            alt={`The ${selectedProfile} render`}
          />
        ) : (
          <EmptyState icon="warning" title="Nothing was captured" />
        )}
      </div>
      <div class="stack">
        <h3>Findings</h3>
        {findings.length > 0 ? (
          <FindingList findings={findings} />
        ) : (
          <EmptyState icon="done" title="No findings" />
        )}
      </div>
      <div class="stack">
        <h3>Accessibility tree</h3>
        <CodeBlock
          label="Accessibility tree"
          text={result.snapshot?.tree || result.snapshot?.note || "It is empty."}
        />
      </div>
    </div>
  );
}
