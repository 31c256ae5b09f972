import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, describe, expect, test, vi } from "vitest";
import { createChecker } from "../../src/check/index.ts";
import { checkResultSchema } from "../../src/check/result.ts";
import { createTestApp, createToolResult, getFindingCodes, type TestAppOptions } from "../support/mcp-app.ts";

const checker = createChecker({ queue: true, concurrency: 3, timeoutMs: 80_000 });
afterAll(() => checker.close());

const SPIN = "<style>@keyframes spin { to { rotate: 360deg } }</style>";
const RING = `${SPIN}<div style="width:32px;height:32px;border:4px solid #ccc;border-top-color:#000;border-radius:50%;animation:spin 1s infinite"></div>`;
const CITY = "show(result.structuredContent.city);";
const createDelayedTool = (ms: number) => async () => sleep(ms, createToolResult({ city: "Porto" }));
const PULSE =
  "<style>@keyframes p { to { opacity: 0.5 } } .animate-pulse { animation: p 1s infinite }</style>";

const withTimeout = (work: string) =>
  `Promise.race([${work}, new Promise((_, fail) => setTimeout(fail, 4800, new Error("Too slow")))])`;
const createSlicedWork = (listen: string, post: string) => `new Promise((done) => {
  const { port1, port2 } = new MessageChannel(); let left = 60;
  function slice() { for (const end = Date.now() + 5; Date.now() < end; ); left-- ? ${post} : done() }
  ${listen}; slice() })`;
const backgroundWork = {
  "a key derivation": `crypto.subtle.importKey("raw", new Uint8Array(8), "PBKDF2", false, ["deriveBits"]).then((key) =>
    crypto.subtle.deriveBits({ name: "PBKDF2", hash: "SHA-256", salt: new Uint8Array(8), iterations: 3e5 }, key, 256))`,
  "a compression":
    'new Response(new Blob([new Uint8Array(4e6)]).stream().pipeThrough(new CompressionStream("gzip"))).blob()',
  "its database": `new Promise((done) => { const opening = indexedDB.open("a");
    opening.onupgradeneeded = () => opening.result.createObjectStore("s");
    const put = (left) => { const writing = opening.result.transaction("s", "readwrite");
      writing.objectStore("s").put(1, left); writing.oncomplete = left ? () => put(left - 1) : done };
    opening.onsuccess = () => put(10) })`,
  "a file's reading": `new Promise((done) => { const reader = new FileReader();
    reader.onload = done; reader.readAsDataURL(new Blob([new Uint8Array(1e7)])) })`,
  "a canvas's export": `new Promise((done) => { const canvas = document.createElement("canvas");
    Object.assign(canvas, { width: 3000, height: 3000 }).getContext("2d").fillRect(0, 0, 9, 9); canvas.toBlob(done) })`,
  "work in slices on a channel": createSlicedWork("port1.onmessage = slice", "port2.postMessage(0)"),
  "work in slices on its window": createSlicedWork(
    "onmessage = (event) => event.source === window && slice()",
    'postMessage({ method: "slice" })',
  ),
  "a frame of its own": `new Promise((done) => { window.done = done; document.body.append(Object.assign(
    document.createElement("iframe"), { srcdoc: "<script>setTimeout(parent.done, 400)<" + "/script>" })) })`,
  "a scheduled task": "scheduler.postTask(() => {}, { delay: 300 })",
};

describe.concurrent("a healthy widget", () => {
  const healthyCases: Record<string, TestAppOptions & { expectedText?: string }> = {
    "shows the result": { onResult: CITY, expectedText: "Lisbon" },
    "paints after a timer": {
      body: "Loading…",
      onResult: `setTimeout(() => { ${CITY} }, 6000)`,
      expectedText: "Lisbon",
    },
    "replaces a draft after a timer": {
      body: "Draft",
      onResult: `setTimeout(() => { ${CITY} }, 3000)`,
      expectedText: "Lisbon",
    },
    "paints after a chain of timers": {
      body: "Draft",
      onResult: `for (let i = 0; i < 6; i++) await new Promise((r) => setTimeout(r, 300)); ${CITY}`,
      expectedText: "Lisbon",
    },
    "waits for a slow tool": {
      body: "Loading…",
      result: createDelayedTool(2500),
      onResult: CITY,
      expectedText: "Porto",
    },
    "waits for its own slow call": {
      body: "<p>Forecast for today</p>",
      tools: { more: createDelayedTool(2500) },
      onResult: 'show((await call("more")).structuredContent.city)',
      expectedText: "Porto",
    },
    "has a watchdog that a slow call beats": {
      tools: { more: createDelayedTool(300) },
      onResult: `const dog = setTimeout(() => { throw new Error("late") }, 60000);
        show((await call("more")).structuredContent.city); clearTimeout(dog)`,
      expectedText: "Porto",
    },
    ...Object.fromEntries(
      Object.entries(backgroundWork).map(([name, work]) => [
        `gives ${name} a time limit`,
        { body: "Draft", onResult: `await ${withTimeout(work)}; ${CITY}`, expectedText: "Lisbon" },
      ]),
    ),
    "debounces its call": {
      body: "Draft",
      tools: { more: () => createToolResult({ city: "Faro" }) },
      onResult: `let timer; for (let i = 0; i < 5; i++) {
        clearTimeout(timer); timer = setTimeout(async () => show((await call("more")).structuredContent.city), 300);
        await new Promise((r) => setTimeout(r, 50)) }`,
      expectedText: "Faro",
    },
    "hides a toast beside its content": {
      body: 'Orders <p id="toast">Saved</p>',
      onResult: "setTimeout(() => toast.remove(), 3000)",
    },
    blinks: {
      onResult: `${CITY} setInterval(() => { document.body.hidden = !document.body.hidden }, 4500)`,
      expectedText: "Lisbon",
    },
    "shows an order that is being prepared": { body: "<h2>Order 42</h2><p>Preparing</p>" },
    "has a dot that pulses": {
      body: `${PULSE}<div class="animate-pulse" style="width:12px;height:12px;border-radius:50%;border:2px solid"></div><h1>42 online</h1>`,
    },
    "shakes hands late": { start: "setTimeout(connect, 4000)", onResult: CITY, expectedText: "Lisbon" },
    "computes for a while before it starts": {
      start: "for (const end = Date.now() + 1500; Date.now() < end; ); connect()",
      onResult: CITY,
      expectedText: "Lisbon",
    },
    "counts up to its value": {
      onResult: `const start = performance.now();
        requestAnimationFrame(function tick(now) {
          const part = Math.min(1, (now - start) / 3000); show("Total " + Math.round(part * 500));
          if (part < 1) requestAnimationFrame(tick);
        })`,
      expectedText: "Total 500",
    },
    "fades in": {
      body: "<style>@keyframes in { from { opacity: 0 } } main { animation: in 1s 30s both }</style>",
      onResult: CITY,
      expectedText: "Lisbon",
    },
    "waits until it is in view": {
      body: "Draft",
      onResult: `new IntersectionObserver(([{ isIntersecting }]) => { if (isIntersecting) ${CITY} }).observe(document.body)`,
      expectedText: "Lisbon",
    },
    "animates forever": {
      onResult: '(function tick() { show("Now " + performance.now()); requestAnimationFrame(tick) })()',
    },
    "polls forever": {
      tools: { poll: () => createToolResult({}) },
      onResult: `${CITY} setInterval(() => call("poll"), 50)`,
      expectedText: "Lisbon",
    },
    "draws only on a canvas": {
      body: "<canvas></canvas>",
      onResult: 'document.querySelector("canvas").getContext("2d").fillRect(10, 10, 80, 40)',
    },
    "draws only with WebGL": {
      body: "<canvas></canvas>",
      onResult:
        'const gl = document.querySelector("canvas").getContext("webgl"); gl.clearColor(0, 0.5, 1, 1); gl.clear(gl.COLOR_BUFFER_BIT)',
    },
    "is one coloured box": { body: '<div style="position:fixed;inset:0;background:teal"></div>' },
    "lives in a shadow root": {
      onResult:
        'document.querySelector("main").attachShadow({ mode: "open" }).innerHTML = "<button>Book</button>"',
      expectedText: 'button "Book"',
    },
    "lives in a closed shadow root": {
      onResult: 'document.querySelector("main").attachShadow({ mode: "closed" }).append("Book")',
    },
    "is about a loading dock": { body: "<h1>Loading dock</h1>" },
    "has one row that is loading": { body: "<ul><li>Truck 1: gone</li><li>Loading…</li></ul>" },
    "keeps a spinner beside its content": { body: `${RING}<p>Live prices: 42</p>` },
    "hides its loading text": { body: "<p hidden>Loading…</p><p>Ready</p>" },
    "shows a NaN that is in its data": {
      result: createToolResult({ city: "NaN" }),
      onResult: CITY,
      expectedText: "NaN",
    },
    "logs an error": { body: "Fine", onResult: 'console.error("only a log")' },
    "handles a rejection late": {
      body: "Fine",
      onResult: 'const p = Promise.reject(new Error("caught")); setTimeout(() => p.catch(() => {}), 500)',
    },
    "grows row by row": {
      start: "connect().then(reportHeight)",
      onResult: `let rows = 0; const timer = setInterval(() => {
        show("<p>Row</p>".repeat(++rows) + rows); if (rows === 12) clearInterval(timer) }, 100)`,
      expectedText: '"12"',
    },
    "fills the frame exactly": {
      body: '<style>body { margin: 0 }</style><div style="height:100vh">Map</div>',
      start: "connect().then(reportHeight)",
    },
    "changes its hash and history": {
      body: "Fine",
      onResult: 'location.hash = "a"; history.pushState(0, "", "/b")',
    },
    "takes the names of globals": { body: "Fine", start: "class Text {}; class Range {}; connect()" },
    "rewrites its document": {
      onResult: 'document.open(); document.write("Fresh"); document.close()',
      expectedText: "Fresh",
    },
    "needs a secure context": { onResult: 'show("Id " + crypto.randomUUID().length)', expectedText: "Id 36" },
  };

  test.for(Object.entries(healthyCases))("%s", async ([, appOptions], { expect }) => {
    // Not a mock: the start of a concurrent test clears the calls of every mock.
    const stages: string[] = [];
    const onProgress = (stage: string) => stages.push(stage);
    const result = await checker.check(createTestApp(appOptions), { toolName: "app", onProgress });
    expect(result.findings).toEqual([]);
    // A second render, on the real clock, would hide an incorrect clock advance.
    expect(stages.at(-1)).toBe("Rendering");
    expect(result).toMatchObject({ status: "rendered", ok: true, bridgeInitialized: true });
    expect(result.snapshot?.tree).toContain(appOptions.expectedText ?? "");
  });
});

describe.concurrent("a broken widget", () => {
  const brokenCases: Record<
    string,
    TestAppOptions & { status?: string; errors: string[]; expectedMessage?: string }
  > = {
    "never connects": {
      body: "Hello",
      start: "",
      status: "bridge_timeout",
      errors: ["handshake-not-started"],
    },
    "sends a malformed ui/initialize": {
      start: 'ask("ui/initialize", { clientInfo: {} }).catch(() => {})',
      status: "bridge_timeout",
      errors: ["handshake-not-started"],
      expectedMessage: "appInfo",
    },
    "never confirms the handshake": {
      start: 'ask("ui/initialize", hello)',
      status: "bridge_timeout",
      errors: ["handshake-not-finished"],
    },
    "confirms the handshake by the wrong name": {
      start: 'ask("ui/initialize", hello).then(() => notify("notifications/initialized"))',
      status: "bridge_timeout",
      errors: ["handshake-not-finished"],
      expectedMessage: "It sent notifications/initialized,",
    },
    "leaves out jsonrpc": {
      start: 'parent.postMessage({ id: 1, method: "ui/initialize", params: hello }, "*")',
      status: "bridge_timeout",
      errors: ["handshake-not-started"],
      expectedMessage: 'It sent ui/initialize without jsonrpc: "2.0"',
    },
    "posts JSON text": {
      start:
        'parent.postMessage(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ui/initialize", params: hello }), "*")',
      status: "bridge_timeout",
      errors: ["handshake-not-started"],
      expectedMessage: "It sent JSON text in place of an object",
    },
    "imports a package by its name": {
      body: 'Hi<script type="module">import "preact"</script>',
      errors: ["uncaught-error"],
      expectedMessage: "Bundle the view",
    },
    "starts a worker": {
      body: "Hi",
      onResult: 'new Worker(URL.createObjectURL(new Blob([""])))',
      errors: ["csp-violation"],
      expectedMessage: "allows a worker. Do its work in the page",
    },
    "throws before it replaces its loading text": {
      body: "Loading…",
      onResult: "show(result.rows.length)",
      errors: ["stuck-loading", "uncaught-error"],
      expectedMessage: "Fix the uncaught error first",
    },
    "dies before it connects": {
      start: "missing(); connect()",
      status: "bridge_timeout",
      errors: ["handshake-not-started", "uncaught-error"],
      expectedMessage: "missing is not defined (line",
    },
    "paints nothing": { status: "blank_screenshot", errors: ["blank"] },
    "paints only a background": { body: "<style>body { background: #eee }</style>", errors: ["blank"] },
    "writes white on white": {
      body: '<p style="color:#fff">Hi</p>',
      status: "blank_screenshot",
      errors: ["blank"],
    },
    "is covered": {
      body: 'Hi<div style="position:fixed;inset:0;background:#fff"></div>',
      status: "blank_screenshot",
      errors: ["blank"],
    },
    "leaves its canvas empty": { body: "<canvas></canvas>", status: "blank_screenshot", errors: ["blank"] },
    "keeps saying Loading": { body: "Loading...", errors: ["stuck-loading"] },
    "keeps loading under a title": {
      body: "<h1>Orders</h1><p>Fetching your orders…</p>",
      errors: ["stuck-loading"],
    },
    "keeps loading beside a button": {
      body: "<p>Loading weather data</p><button>Refresh</button>",
      errors: ["stuck-loading"],
    },
    "keeps its skeleton": {
      body: `${PULSE}<div class="animate-pulse" style="height:20px;background:#ddd"></div>`,
      errors: ["stuck-loading"],
    },
    "shows a toast and then nothing": {
      onResult: 'show("Saved"); setTimeout(() => show(""), 4000)',
      status: "blank_screenshot",
      errors: ["blank"],
      expectedMessage: 'showed "Saved", and then went blank',
    },
    "ignores a failure of background work": {
      body: "Hi",
      onResult: 'new Response("{").json()',
      errors: ["uncaught-error"],
    },
    "keeps spinning": { body: RING, errors: ["stuck-loading"], expectedMessage: "a spinner" },
    "throws on the result": { body: "Hi", onResult: "result.rows.length", errors: ["uncaught-error"] },
    "throws late": {
      onResult: `${CITY} setTimeout(() => { throw new Error("too late") }, 4000)`,
      errors: ["uncaught-error"],
      expectedMessage: "too late",
    },
    "rejects with a string": {
      body: "Hi",
      onResult: 'Promise.reject("nope")',
      errors: ["uncaught-error"],
      expectedMessage: "nope",
    },
    "swallows a blocked fetch": {
      body: "Hi",
      onResult: 'await fetch("https://api.example.invalid/v1").catch(() => {})',
      errors: ["csp-violation"],
      expectedMessage: 'Add "https://api.example.invalid" to _meta.ui.csp.connectDomains',
    },
    "uses an undeclared image": {
      body: 'Hi<img src="https://img.example.invalid/a.png">',
      errors: ["csp-violation"],
      expectedMessage: 'Add "https://img.example.invalid" to _meta.ui.csp.resourceDomains',
    },
    "embeds an undeclared page": {
      body: 'Hi<iframe src="https://maps.example.invalid/"></iframe>',
      errors: ["csp-violation"],
      expectedMessage: "frameDomains",
    },
    ...Object.fromEntries(
      ['new Function("return 1")', "new Function()", 'Function("")', 'eval("")', 'setTimeout("1")'].map(
        (code) => [
          `swallows ${code}`,
          { body: "Hi", onResult: `try { ${code} } catch {}`, errors: ["csp-violation"] },
        ],
      ),
    ),
    "swallows a blocked fetch after rewriting its document": {
      onResult: `document.open(); document.write("Fresh"); document.close();
        fetch("https://api.example.invalid/").catch(() => {})`,
      errors: ["csp-violation"],
    },
    "uses an undeclared image in a frame of its own": {
      body: `Hi<iframe srcdoc="<img src='https://img.example.invalid/a.png'>"></iframe>`,
      errors: ["csp-violation"],
    },
    "has a relative script": {
      body: 'Hi<script src="/assets/app.js"></script>',
      errors: ["resource-failed"],
      expectedMessage: "Inline",
    },
    "calls a missing tool": {
      body: "Hi",
      tools: { refresh: () => createToolResult({}) },
      onResult: 'await call("refrsh").catch(() => {})',
      errors: ["unknown-tool"],
      expectedMessage: 'Did you mean "refresh"?',
    },
    "gets an error result": {
      body: "Hi",
      result: { isError: true, content: [{ type: "text", text: "No such city" }] },
      errors: ["tool-error"],
      expectedMessage: "No such city",
    },
    "gets no result": {
      body: "Hi",
      result: () => Promise.reject(new Error("Bad arguments")),
      status: "render_error",
      errors: ["tool-failed"],
    },
    "has no height": {
      body: '<style>body { margin: 0 }</style><p style="position:absolute">Hi</p>',
      start: "connect().then(reportHeight)",
      status: "blank_screenshot",
      errors: ["zero-height"],
    },
    "echoes its height": {
      body: '<div style="min-height:100vh">Hi</div>',
      start: "connect().then(reportHeight)",
      errors: ["runaway-height"],
    },
    "adds to its height in script": {
      body: "Hi",
      onResult:
        'onresize = () => notify("ui/notifications/size-changed", { height: innerHeight + 1 }); onresize()',
      errors: ["runaway-height"],
    },
  };

  test.for(Object.entries(brokenCases))("%s", async ([, appOptions], { expect }) => {
    const result = await checker.check(createTestApp(appOptions), { toolName: "app" });
    expect(getFindingCodes(result)).toEqual(appOptions.errors);
    expect(result).toMatchObject({ status: appOptions.status ?? "rendered", ok: false });
    expect(result.findings.map(({ message, fix }) => `${message} ${fix}`).join("\n")).toContain(
      appOptions.expectedMessage ?? "",
    );
    expect(checkResultSchema.parse(result)).toEqual(result);
  });
});

describe.concurrent("a warning leaves the verdict ok", () => {
  const warningCases: Record<string, TestAppOptions> = {
    "horizontal-overflow": { body: '<table width="3000"><td>Wide</table>' },
    dialog: { body: "Hi", onResult: 'alert("Hello")' },
    popup: { body: "Hi", onResult: 'open("https://example.invalid/")' },
    "log-flood": { body: "Hi", onResult: "for (let i = 0; i < 200000; i++) console.error(i)" },
    "missing-value": { onResult: 'show("In " + result.structuredContent.town)' },
    "unknown-method": { body: "Hi", onResult: 'notify("ui/size-change", { height: 90 })' },
    "eval-test": { body: "Hi", onResult: 'try { new Function("") } catch {}' },
    "call-before-handshake": {
      body: "Hi",
      tools: { more: () => createToolResult({}) },
      start: 'call("more"); connect()',
    },
    "widget-call-failed": {
      body: "Hi",
      tools: { more: () => ({ isError: true, content: [] }) },
      onResult: 'await call("more")',
    },
  };

  test.for(Object.entries(warningCases))("%s", async ([code, appOptions], { expect }) => {
    const result = await checker.check(createTestApp(appOptions), { toolName: "app" });
    expect(result.findings.map((finding) => finding.code)).toEqual([code]);
    expect(result.ok).toBe(true);
    expect(result.consoleErrors?.length ?? 0).toBeLessThanOrEqual(51);
  });
});

test("out-of-order messages write nothing to the checker's console", async () => {
  const warn = vi.spyOn(console, "warn");
  const start = 'call("more"); connect().then(connect)';
  const result = await checker.check(
    createTestApp({ body: "Hi", tools: { more: () => createToolResult({}) }, start }),
    {
      toolName: "app",
    },
  );
  expect(getFindingCodes(result, "warning")).toEqual(["call-before-handshake"]);
  expect(warn).not.toHaveBeenCalled();
});

test("steps run against the initial content, and a late exception still counts", async () => {
  const undoApp = createTestApp({
    body: `Sending <button onclick="clearTimeout(timer); show('Undone'); setTimeout(() => missing(), 4500)">Undo</button>`,
    onResult: 'window.timer = setTimeout(() => show("Sent"), 4900)',
  });
  const result = await checker.check(undoApp, {
    toolName: "app",
    steps: [{ kind: "click", target: { text: "Undo" } }],
  });
  expect(result.snapshot?.tree).toContain("Undone");
  expect(getFindingCodes(result)).toEqual(["uncaught-error"]);
});

test("an exception that only a clock advance caused does not count, and no call is made twice", async () => {
  const save = vi.fn(() => createToolResult({}));
  // The checker does not track the timers of an empty frame.
  const untrackedWork = `new Promise((done) =>
    document.body.appendChild(document.createElement("iframe")).contentWindow.setTimeout(done, 2000))`;
  const onResult = `await call("save"); await ${withTimeout(untrackedWork)}; ${CITY}`;
  const result = await checker.check(createTestApp({ body: "Draft", tools: { save }, onResult }), {
    toolName: "app",
    profiles: ["narrow"],
  });
  expect(result.findings).toEqual([]);
  expect(result.snapshot?.tree).toContain("Lisbon");
  expect(save).toHaveBeenCalledOnce();
});

test("an audit adds axe's findings", async () => {
  const result = await checker.check(createTestApp({ body: "Hi <button></button>" }), {
    toolName: "app",
    audit: true,
  });
  expect(result.findings).toMatchObject([
    { code: "accessibility", message: expect.stringContaining("button-name") },
  ]);
});
