import { type FindingKind, staticFindings } from "../../src/check/findings.ts";
import { renderRules } from "../../src/check/rules/index.ts";
import { formatCode, formatPage, formatTable } from "./markdown.ts";

function renderFindingTable(kinds: Record<string, FindingKind>): string {
  const rows = Object.entries(kinds).map(([name, { severity, meaning }]) => [
    formatCode(name),
    severity,
    meaning,
  ]);
  return formatTable(["Code", "Severity", "Meaning"], rows);
}

export function renderFindingsPage(): string {
  return formatPage(
    "Findings",
    "A check is `ok` unless it has a finding of severity `error`. Each finding comes with a `message` and a `fix` for the case at hand.",
    "## From a render",
    renderFindingTable(Object.assign({}, ...renderRules.map((rule) => rule.kinds))),
    "## Without a browser",
    renderFindingTable(staticFindings),
  );
}
