export type Severity = "error" | "warning";

/**
 * One problem that a check found. A finding of severity `error` fails the check.
 *
 * @example
 * for (const { code, message, fix } of result.findings) console.log(`${code}: ${message} ${fix}`);
 */
export interface Finding {
  /** The stable identifier, such as `csp-violation`. */
  code: string;
  severity: Severity;
  /** What happened in this widget. */
  message: string;
  /** What to change. */
  fix: string;
  /** The profile whose render produced the finding. Absent for the main render and the static checks. */
  profile?: string;
}

export interface FindingKind {
  severity: Severity;
  meaning: string;
}

export const defineError = (meaning: string): FindingKind => ({ severity: "error", meaning });
export const defineWarning = (meaning: string): FindingKind => ({ severity: "warning", meaning });

/** The findings that are reported where they occur during a render. Those of a verdict are declared in rules/. */
export const eventFindings = {
  "mount-failed": defineError("The widget's frame or bridge could not be set up."),
  "unknown-method": defineWarning("The widget sent a `ui/` message that the specification does not have."),
  "tool-error": defineError("The tool's result has `isError`."),
  "tool-failed": defineError("The tool call failed, or gave something that is not a tool result."),
  "unknown-tool": defineError("The widget called a tool that the server does not list."),
  "model-only-tool": defineError("The widget called a tool whose visibility lacks `app`."),
  "widget-call-failed": defineWarning("A tool call that the widget made failed or has `isError`."),
  "page-hung": defineError("The page stopped answering."),
  "page-crashed": defineError("The page or the browser died."),
  navigation: defineError("The widget navigated its frame away, or tried to navigate the host."),
  "log-flood": defineWarning("The widget logged or sent messages by the thousand."),
  "step-failed": defineError("A step could not be carried out, or an assertion did not hold."),
  "content-lost": defineWarning("In a profile the widget lacks most of its text."),
  accessibility: defineWarning("axe found a violation. Reported only in an audit."),
} satisfies Record<string, FindingKind>;

/** The findings of the static checks. An error's code is also used, as a warning, for minor cases. */
export const staticFindings = {
  "ui-tools-present": defineError("The server lists no tool with a UI resource."),
  "ui-tool-metadata-valid": defineError(
    "A tool's `resourceUri` or `visibility` is malformed. Deprecated or misplaced keys only warn.",
  ),
  "ui-tool-input-schema-valid": defineError("A tool's `inputSchema` is not an object schema."),
  "ui-listed-resources-valid": defineError(
    "A listed UI resource lacks the `ui://` scheme or has another MIME type.",
  ),
  "ui-resources-readable": defineError("A resource that a tool names cannot be read."),
  "ui-resource-contents-valid": defineError(
    "A UI resource is not one HTML document of the MCP App MIME type, in `text` or `blob`.",
  ),
  "ui-resource-meta-valid": defineError(
    "A resource's `csp`, `permissions`, `domain` or `prefersBorder` is malformed. Unknown keys only warn.",
  ),
  "output-schema-mismatch": defineError(
    "The result lacks a field or type that the tool's `outputSchema` promises, so clients reject it.",
  ),
  "schema-not-portable": defineWarning("A tool's schema has a shape that some hosts reject."),
  "description-too-long": defineWarning("A tool's description is longer than some hosts keep."),
  "resource-not-portable": defineWarning("A resource declares something that some hosts drop."),
  "resource-too-large": defineWarning("The HTML is larger than some hosts load."),
  "result-too-large": defineWarning("The tool's result is larger than some hosts pass on."),
  "result-not-portable": defineWarning(
    "The result has no text for the model, or a block that stops some hosts from delivering it.",
  ),
} satisfies Record<string, FindingKind>;

const findingKinds = { ...eventFindings, ...staticFindings };

export function createFinding(
  code: keyof typeof findingKinds,
  message: string,
  fix: string,
  severity = findingKinds[code].severity,
): Finding {
  return { code, severity, message, fix };
}

export function sortBySeverity(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => a.severity.localeCompare(b.severity));
}

export function hasNoErrors(findings: readonly Finding[]): boolean {
  return findings.every(({ severity }) => severity !== "error");
}
