import type { Finding, FindingKind } from "../findings.ts";
import type { ProbeReport } from "../page/probe.browser.ts";
import type { MountedWidget } from "../render/mount.ts";
import type { PaintState } from "../render/screenshot.ts";

/** The input of every rule. `report` and `paint` are absent if the page hung, crashed or navigated away. */
export interface Evidence {
  widget: MountedWidget;
  report: ProbeReport | undefined;
  paint: PaintState | undefined;
  /** A screenshot was requested, and none fits the size limit. */
  lacksScreenshot: boolean;
}

interface ScreenEvidence {
  widget: MountedWidget;
  report: ProbeReport;
  paint: PaintState;
}

/** A finding without its severity, which the rule's `kinds` define. */
export interface Violation<Code extends string> {
  code: Code;
  message: string;
  fix: string;
}

export interface Rule {
  /** The finding codes that the rule reports. The reference docs are generated from them. */
  kinds: Record<string, FindingKind>;
  check(evidence: Evidence): Iterable<Finding>;
}

interface RuleDefinition<Code extends string, Input> {
  kinds: Record<Code, FindingKind>;
  check(evidence: Input): Iterable<Violation<NoInfer<Code>>>;
}

/** Defines a rule that applies to every verdict. */
export function defineRule<Code extends string>({ kinds, check }: RuleDefinition<Code, Evidence>): Rule {
  return {
    kinds,
    check: (evidence) =>
      Array.from(check(evidence), ({ code, message, fix }) => ({
        code,
        severity: kinds[code].severity,
        message,
        fix,
      })),
  };
}

/**
 * Defines a rule on the widget's visible content. It is skipped if the page failed, and if the handshake is
 * incomplete: the widget then received no data, which explains a blank or loading screen.
 */
export function defineScreenRule<Code extends string>({
  kinds,
  check,
}: RuleDefinition<Code, ScreenEvidence>): Rule {
  return defineRule({
    kinds,
    check: ({ widget, report, paint }) =>
      report && paint && widget.relay.handshake.isInitialized ? check({ widget, report, paint }) : [],
  });
}
