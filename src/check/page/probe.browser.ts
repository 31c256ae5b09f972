// Runs in the widget's document before its scripts, and records what is not observable through CDP.
import { watchBackgroundWork, watchMessages } from "./background-work.ts";
import { installClock } from "./clock.ts";
import { inspectDom } from "./inspect.ts";
import { collectViolations, watchEvalTests } from "./policy.ts";

/** The state of the widget after one more frame. */
export interface Tick {
  id: number;
  /** The DOM changed or an animation finished since the previous tick. */
  hasChanged: boolean;
  /** The document, a font or background work is pending. */
  isLoading: boolean;
  isAnimating: boolean;
  /** The widget embeds a page, whose clock the checker cannot advance. */
  hasEmbeddedPage: boolean;
  /** Milliseconds until its next timer, if it has one. */
  nextTimerMs: number | undefined;
}

const MAX_LOGS = 300;
const LOG_FLOOD_THRESHOLD = 5000;

/** Every console message is sent to Node, so output is limited in the page. Returns a test for a log flood. */
function limitConsoleOutput(): () => boolean {
  let callCount = 0;
  for (const [name, write] of Object.entries(console)) {
    if (typeof write !== "function") continue;
    // The official SDK logs every message, whole, at the debug level.
    let remainingCount = name === "debug" ? 0 : MAX_LOGS;
    Reflect.set(console, name, (...args: unknown[]) => {
      callCount++;
      if (remainingCount-- > 0) write(...args);
    });
  }
  let errorCount = 0;
  for (const type of ["error", "unhandledrejection"]) {
    addEventListener(type, (event) => ++errorCount > MAX_LOGS && event.preventDefault());
  }
  return () => callCount + errorCount > LOG_FLOOD_THRESHOLD;
}

// A widget may shadow `parent` with its own global variable.
const { parent: host } = window;

function createProbe(isFlooded: () => boolean) {
  const clock = installClock();
  const hasTestedEval = watchEvalTests();
  const shadowRoots = new Map<Element, ShadowRoot>();
  const isWorking = watchBackgroundWork();
  const drainMessages = watchMessages();
  const violations = collectViolations();
  const lateHandledRejections: string[] = [];
  let hasChanged = true;
  let earlierText = "";

  const recordHandledRejection = ({ reason }: PromiseRejectionEvent) =>
    lateHandledRejections.push(String(reason?.message ?? reason));
  function addListeners(): void {
    addEventListener("securitypolicyviolation", violations.record, true);
    addEventListener("rejectionhandled", recordHandledRejection);
  }
  addListeners();

  const observer = new MutationObserver((records) => {
    hasChanged = true;
    // `document.open()` drops every listener.
    if (records.some(({ target }) => target === document)) addListeners();
  });
  const observerOptions = { subtree: true, childList: true, attributes: true, characterData: true };
  observer.observe(document, observerOptions);
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (init) {
    const root = attachShadow.call(this, init);
    shadowRoots.set(this, root);
    observer.observe(root, observerOptions);
    return root;
  };

  /** Finishes all running CSS animations and transitions of finite duration. */
  function finishAnimations(): void {
    for (const animation of [document, ...shadowRoots.values()].flatMap((root) => root.getAnimations())) {
      const end = animation.effect?.getComputedTiming().endTime;
      if (animation.playState !== "running" || !animation.playbackRate || !Number.isFinite(end)) continue;
      animation.finish();
      hasChanged = true;
    }
  }

  return {
    /** Responds through `postMessage`, so that the tick arrives after all of the widget's earlier messages. */
    async tick(id: number, skipMs: number): Promise<void> {
      await drainMessages();
      if (skipMs > 0) {
        // biome-ignore lint/performance/useDomNodeTextContent: only text that shows counts.
        earlierText ||= document.body?.innerText.trim().slice(0, 100) ?? "";
        clock.advance(skipMs);
      }
      await clock.waitForFrame();
      const isDrained = await drainMessages();
      finishAnimations();
      const isLoading =
        document.readyState !== "complete" ||
        document.fonts.status === "loading" ||
        isWorking() ||
        !isDrained;
      const tick: Tick = {
        id,
        hasChanged,
        isLoading,
        isAnimating: clock.isAnimating(),
        hasEmbeddedPage: document.querySelector('iframe[src^=http], iframe[srcdoc*="<script" i]') !== null,
        nextTimerMs: clock.getNextTimerDelay(),
      };
      hasChanged = false;
      host.postMessage({ vitrineTick: tick }, "*");
    },
    setPaused: clock.setPaused,
    recordViolation: violations.record,
    /** Inspects the DOM. With `shouldPause`, it pauses the clock in the same task. */
    getReport(shouldPause: boolean) {
      clock.setPaused(shouldPause);
      return {
        ...inspectDom(shadowRoots),
        violations: violations.getAll(),
        earlierText,
        lateHandledRejections,
        isLogFlooded: isFlooded(),
        hasTestedEval: hasTestedEval(),
      };
    },
  };
}

export type Probe = ReturnType<typeof createProbe>;
export type ProbeReport = ReturnType<Probe["getReport"]>;

/** Forwards a violation from a nested `about:` frame, such as `srcdoc`, which inherits the widget's CSP. */
function forwardViolation(event: SecurityPolicyViolationEvent): void {
  try {
    Reflect.get(host, "__vitrineProbe").recordViolation(event);
  } catch {
    // The parent is not the widget, or the sandbox makes it cross-origin.
  }
}

if (window === top) Object.assign(window, { __vitrineInspect: inspectDom });
else {
  const isFlooded = limitConsoleOutput();
  if (parent === top) Object.defineProperty(window, "__vitrineProbe", { value: createProbe(isFlooded) });
  else if (location.protocol === "about:")
    addEventListener("securitypolicyviolation", forwardViolation, true);
}
