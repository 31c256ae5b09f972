import { truncateText } from "../../common/text.ts";
import { defineError, defineWarning, eventFindings } from "../findings.ts";
import { defineRule, defineScreenRule, type Violation } from "./rule.ts";

const MAX_EXCEPTIONS = 5;

const EXCEPTION_FIXES: [RegExp, string][] = [
  [/sandboxed|allow-same-origin/, "Wrap every use of storage and cookies in try/catch."],
  [
    /(of|it is) (undefined|null)/,
    "Check that the value exists before using it. Input can be partial, and a result can lack fields.",
  ],
  [
    /resolve module specifier/,
    "A browser cannot import a package by its name. Bundle the view into its HTML.",
  ],
  [/import statement outside a module/, 'Give the script type="module", and bundle what it imports.'],
];

function describeException(error: Error, widgetUrl: string): Violation<"uncaught-error"> {
  const position = new RegExp(`${widgetUrl}[^\\s:]*:(\\d+):(\\d+)`).exec(error.stack ?? "");
  const text = truncateText(error.name ? `${error.name}: ${error.message}` : error.message, 500);
  return {
    code: "uncaught-error",
    message: `Uncaught ${text}${position ? ` (line ${position[1]}, column ${position[2]} of the HTML)` : ""}`,
    fix:
      EXCEPTION_FIXES.find(([pattern]) => pattern.test(error.message))?.[1] ??
      "Fix the code that throws, or catch the error and show a message.",
  };
}

export const uncaughtErrorRule = defineRule({
  kinds: {
    "uncaught-error": defineError("The widget threw an exception, or left a rejected promise unhandled."),
  },
  check({ widget: { pageLog, hostPage }, report }) {
    const unhandledErrors = pageLog.exceptions.filter(
      ({ message }) => !report?.lateHandledRejections.includes(message),
    );
    const distinctErrors = [...new Map(unhandledErrors.map((error) => [error.message, error])).values()];
    return distinctErrors
      .slice(0, MAX_EXCEPTIONS)
      .map((error) => describeException(error, hostPage.widgetUrl));
  },
});

/** Chromium reports what the sandbox blocks only in the console. */
export const sandboxRule = defineRule({
  kinds: {
    "sandbox-violation": defineError("The widget needs something that the frame's sandbox withholds."),
    dialog: defineWarning("The widget called `alert`, `confirm` or `prompt`, which hosts suppress."),
    popup: defineWarning("The widget tried to open a window, which hosts block."),
    navigation: eventFindings.navigation,
  },
  *check({ widget }) {
    const findLogMatch = (pattern: RegExp) =>
      widget.pageLog.consoleErrors.map((text) => pattern.exec(text)).find(Boolean);
    const dialogMatch = findLogMatch(/^Ignored call to '(\w+)\(\)'/);
    if (dialogMatch) {
      const message = `The widget called ${dialogMatch[1]}(), which hosts suppress.`;
      yield { code: "dialog", message, fix: "Ask or tell within the page." };
    }
    const popupMatch = findLogMatch(/^Blocked opening '(.*)' in a new window/);
    if (popupMatch) {
      const message = `The widget tried to open a window on ${popupMatch[1]}.`;
      yield { code: "popup", message, fix: "Open links with ui/open-link." };
    }
    if (findLogMatch(/^Unsafe attempt to initiate navigation/)) {
      const message = "The widget tried to navigate the host's page.";
      yield { code: "navigation", message, fix: "Open links with ui/open-link." };
    }
    if (findLogMatch(/^Blocked form submission/)) {
      yield {
        code: "sandbox-violation",
        message: "A form did not submit, because the frame's sandbox lacks allow-forms.",
        fix: "Act on the button's click and on Enter, not on the submit event.",
      };
    }
    if (findLogMatch(/^Download is disallowed/)) {
      const message = "The frame's sandbox stopped a download.";
      yield { code: "sandbox-violation", message, fix: "Use ui/download-file." };
    }
  },
});

export const handshakeRule = defineRule({
  kinds: {
    "handshake-not-started": defineError("The widget never sent a valid `ui/initialize` request."),
    "handshake-not-finished": defineError("The widget never sent `ui/notifications/initialized`."),
    "call-before-handshake": defineWarning("The widget sent a request before its handshake was over."),
  },
  *check({ widget: { relay, traffic }, report }) {
    // A page failure already explains an incomplete handshake.
    if (!report) return;
    const { isRequested, isAccepted, rejectionReason, isInitialized, earlyMethod, unexpectedMessage } =
      relay.handshake;
    const unexpectedHint = unexpectedMessage
      ? ` It sent ${truncateText(unexpectedMessage, 100)}, which hosts do not take for that.`
      : "";
    if (!isAccepted && isRequested) {
      yield {
        code: "handshake-not-started",
        message: `The host refused the widget's ui/initialize request: ${truncateText(rejectionReason ?? "", 400)}`,
        fix: "Send params with appInfo {name, version}, appCapabilities and protocolVersion.",
      };
    } else if (!isAccepted) {
      const [pendingOperation] = traffic.pending;
      const pendingHint = pendingOperation ? `, and still waits for ${pendingOperation.name}` : "";
      yield {
        code: "handshake-not-started",
        message: `The widget never sent ui/initialize${pendingHint}.${unexpectedHint}`,
        fix: "Call app.connect(), or post the request to window.parent. A widget for window.openai needs injectOpenAiCompat (--openai).",
      };
    } else if (!isInitialized) {
      yield {
        code: "handshake-not-finished",
        message: `The host answered ui/initialize, but the widget never sent ui/notifications/initialized.${unexpectedHint}`,
        fix: "Send that notification once the answer arrives. Until then hosts hide the frame and send no data.",
      };
    } else if (earlyMethod) {
      yield {
        code: "call-before-handshake",
        message: `The widget sent ${earlyMethod} before its handshake was over, which stalls some hosts.`,
        fix: "Await app.connect() before any other call.",
      };
    }
  },
});

export const evalTestRule = defineScreenRule({
  kinds: {
    "eval-test": defineWarning("A library tested for `eval` with an empty function. No code was stopped."),
  },
  *check({ report }) {
    if (!report.hasTestedEval) return;
    yield {
      code: "eval-test",
      message:
        'The widget tried new Function(""), as Zod 4 does to test for eval. Hosts refuse it, harmlessly.',
      fix: "To avoid it, call z.config({ jitless: true }) before any schema is made.",
    };
  },
});

export const logFloodRule = defineScreenRule({
  kinds: { "log-flood": eventFindings["log-flood"] },
  *check({ report }) {
    if (!report.isLogFlooded) return;
    yield {
      code: "log-flood",
      message: "The widget logged over 5,000 times.",
      fix: "Look for a log call in a loop.",
    };
  },
});
