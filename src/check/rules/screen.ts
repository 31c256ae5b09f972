import { truncateText } from "../../common/text.ts";
import { defineError, defineWarning } from "../findings.ts";
import { isLoadingText } from "../page/loading-text.ts";
import { PLACEHOLDER_PATTERN } from "../render/relay.ts";
import { defineRule, defineScreenRule } from "./rule.ts";

export const contentRule = defineScreenRule({
  kinds: {
    "zero-height": defineError("The widget reported a height of zero, so hosts collapse it."),
    "stuck-loading": defineError("The widget still shows only a loading indicator."),
    blank: defineError("Nothing was painted."),
  },
  *check({ widget: { height, traffic, pageLog }, report, paint }) {
    const { text, earlierText, loadingIndicator } = report;
    const exceptionFix =
      pageLog.exceptions.length > 0 ? "Fix the uncaught error first: it is the likely cause." : undefined;
    const isCollapsed = height.reported !== undefined && height.reported < 1;
    if (isCollapsed) {
      yield {
        code: "zero-height",
        message: "The widget reported a height of 0, so the host shows none of it.",
        fix: "Report the content's real height. Positioned or percentage-height content gives its parent none.",
      };
    }
    if (report.isOnlyLoading) {
      const [pendingOperation] = traffic.pending;
      const indicator =
        loadingIndicator === "a spinner" ? loadingIndicator : JSON.stringify(loadingIndicator);
      const pendingHint = pendingOperation ? `, and waits for ${pendingOperation.name}` : "";
      yield {
        code: "stuck-loading",
        message: `The widget still shows only ${indicator}${pendingHint}.`,
        fix:
          exceptionFix ??
          "Set the tool-result handler before connecting, and show a message if the data is missing.",
      };
    } else if (!paint.hasContent && !text && earlierText && !isLoadingText(earlierText)) {
      yield {
        code: "blank",
        message: `The widget showed ${JSON.stringify(earlierText)}, and then went blank.`,
        fix: "Leave something on screen: its frame stays in the conversation.",
      };
    } else if (!paint.hasContent && !(isCollapsed && text)) {
      const painted = paint.differsFromEmptyHost ? "only a background" : "nothing";
      const fix = text
        ? "Its text is off screen, covered or of the background's colour. Check its position and colours."
        : "Render in the tool-result handler, set before connecting, and make sure that the content is not hidden.";
      yield {
        code: "blank",
        message: `The widget painted ${painted} after it got the result.`,
        fix: exceptionFix ?? fix,
      };
    }
  },
});

export const missingValueRule = defineScreenRule({
  kinds: {
    "missing-value": defineWarning(
      "The widget shows `undefined`, `NaN` or `[object Object]`, and its data does not.",
    ),
  },
  *check({ widget: { relay }, report }) {
    const placeholderLine = report.text
      .split("\n")
      .find((line) => line.match(PLACEHOLDER_PATTERN)?.some((value) => !relay.sentPlaceholders.has(value)));
    if (placeholderLine === undefined) return;
    yield {
      code: "missing-value",
      message: `The widget shows ${JSON.stringify(truncateText(placeholderLine, 100))}.`,
      fix: "Compare the fields that it reads with those of the tool's result.",
    };
  },
});

export const runawayHeightRule = defineScreenRule({
  kinds: { "runaway-height": defineError("The widget grows each time the host applies its height.") },
  *check({ widget }) {
    if (!widget.height.isRunaway) return;
    yield {
      code: "runaway-height",
      message: "Each time the host applies its height, the widget reports a greater one.",
      fix: "Measure an inner box, and drop 100vh and percentage heights from inline content.",
    };
  },
});

export const overflowRule = defineScreenRule({
  kinds: { "horizontal-overflow": defineWarning("The content is wider than the frame.") },
  *check({ report: { overflow } }) {
    if (!overflow) return;
    yield {
      code: "horizontal-overflow",
      message: `The content is ${overflow.width} pixels wide, which is wider than the frame (${overflow.selector}).`,
      fix: "Let columns stack and text wrap, and put a wide table in a box with overflow-x: auto.",
    };
  },
});

export const colorSchemeRule = defineScreenRule({
  kinds: {
    "color-scheme-mismatch": defineWarning(
      "The widget ignores the dark theme and shows as an opaque light slab.",
    ),
  },
  *check({ widget, report, paint }) {
    if (widget.theme !== "dark" || !report.isLightOnly || !paint.hasContent) return;
    yield {
      code: "color-scheme-mismatch",
      message: "In a dark host the widget shows as a white slab, because it allows no dark color-scheme.",
      fix: "Set color-scheme on the root element to the host's theme.",
    };
  },
});

export const screenshotRule = defineRule({
  kinds: { "screenshot-failed": defineError("No image could be taken within the size cap.") },
  *check({ lacksScreenshot }) {
    if (!lacksScreenshot) return;
    yield {
      code: "screenshot-failed",
      message: "No image of the viewport fits in 256 KiB.",
      fix: "Use a smaller viewport.",
    };
  },
});
