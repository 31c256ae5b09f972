import { eventFindings } from "../findings.ts";
import { cspViolationRule, failedLoadRule } from "./requests.ts";
import type { Rule } from "./rule.ts";
import {
  colorSchemeRule,
  contentRule,
  missingValueRule,
  overflowRule,
  runawayHeightRule,
  screenshotRule,
} from "./screen.ts";
import { evalTestRule, handshakeRule, logFloodRule, sandboxRule, uncaughtErrorRule } from "./scripts.ts";

/** Passes on the findings that event handlers reported during the render. */
const eventRule: Rule = { kinds: eventFindings, check: ({ widget }) => widget.reportedFindings.values() };

/** The rules of a verdict. Findings of equal severity are reported in this order. */
export const renderRules: readonly Rule[] = [
  cspViolationRule,
  failedLoadRule,
  uncaughtErrorRule,
  sandboxRule,
  handshakeRule,
  eventRule,
  contentRule,
  missingValueRule,
  runawayHeightRule,
  overflowRule,
  colorSchemeRule,
  evalTestRule,
  logFloodRule,
  screenshotRule,
];
