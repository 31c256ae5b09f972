// Each stated limit, exceeded on one server with a small heap. It must report the limit and keep serving.
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeAll, expect, test } from "vitest";
import { createTempDirectory, registerCleanup } from "../../support/cleanup.ts";
import { createRowLayout } from "../../support/dashboards.ts";
import {
  createCardInput,
  createFullScopeKey,
  fetchToolResult,
  formatPostHeaders,
  postToolCall,
  runCliOnStore,
  sendPartialRequest,
  startServerOnStore,
  writeTempFile,
} from "../../support/deployment.ts";
import { startHttpServer } from "../../support/mcp-app.ts";
import { createSqliteOptions } from "../../support/store.ts";

const MEMORY_CAP = { NODE_OPTIONS: "--max-old-space-size=256" };
const createArray = <Item>(length: number, item: (index: number) => Item) =>
  Array.from({ length }, (_, index) => item(index));

let [url, key] = ["", ""];

beforeAll(async () => {
  const files = createTempDirectory();
  const writeDataFile = (name: string, text: string) => writeFileSync(join(files, name), text);
  writeDataFile("huge.csv", "");
  truncateSync(join(files, "huge.csv"), 11 * 2 ** 30);
  writeDataFile("same.csv", `n\n${"1\n".repeat(20_000)}`);
  writeDataFile("wide.csv", `${createArray(2001, (index) => `c${index}`)}\n${createArray(2001, () => 1)}\n`);
  writeDataFile("wordy.csv", `${"n".repeat(1000)}\n${"1\n".repeat(100_000)}`);

  const endless = await startHttpServer((_request, response) => {
    let remainingChunkCount = 1024;
    const writeNextChunk = () =>
      remainingChunkCount-- > 0 ? response.write(" ".repeat(2 ** 20)) : response.end();
    response.setHeader("content-type", "application/json").on("drain", writeNextChunk);
    writeNextChunk();
  });
  registerCleanup(endless.close);

  const location = await createSqliteOptions();
  key = await createFullScopeKey(location);
  const loops = createArray(5, () => 0).reduce<unknown>((template) => ({ each: "$root", template }), "round");
  const entries = [
    { name: "endless", definition: { kind: "http", method: "GET", url: endless.origin } },
    { kind: "loops", template: { tag: "p", children: [loops] }, descriptor: { description: "Loops." } },
  ];
  await runCliOnStore(location, [
    "import",
    ...entries.map((entry) => writeTempFile("entry.json", JSON.stringify(entry))),
  ]);
  await runCliOnStore(location, ["server", "add", "endless", "--url", endless.origin]);
  ({ url } = await startServerOnStore(
    location,
    ["--files", files, "--trust-origin", endless.origin],
    MEMORY_CAP,
  ));
});

afterEach(async () => {
  expect(
    (await fetchToolResult(url, key, "render_widget", createCardInput("Still here"))).structuredContent
      .viewId,
  ).toBeDefined();
});

const createReadStep = (path: string, id = "rows") => ({ id, step: "file:read", args: { path } });
const query = (args: object, id = "result") => ({ id, step: "data:query", args: { from: "rows", ...args } });
const steps = (...steps: object[]) => ["render-view", { steps, layout: [] }] as const;
const widget = (widget: string, data: unknown) => ["render_widget", { widget, data }] as const;

const cases: [string, readonly [string, unknown], RegExp][] = [
  ["a request's size", widget("card", { note: "x".repeat(4 * 2 ** 20) }), /TOO_LARGE.*4 MiB/],
  ["nesting", widget("tree", `${"[".repeat(500_000)}${"]".repeat(500_000)}`), /TOO_DEEP/],
  [
    "a result's size",
    widget(
      "table",
      createArray(200_000, (n) => ({ n })),
    ),
    /"truncated".*200000/,
  ],
  [
    "a table's columns",
    widget(
      "table",
      createArray(20_000, (n) => ({ [`c${n}`]: n })),
    ),
    /columns/,
  ],
  ["Markdown's length", widget("markdown", "[".repeat(200_001)), /200,?000/],
  [
    "a group's items",
    widget("group", { items: createArray(21, () => ({ kind: "card", data: {} })) }),
    /INVALID_TYPE.*20/,
  ],
  [
    "a template's rounds",
    widget(
      "loops",
      createArray(1000, (n) => n),
    ),
    /data-truncated/,
  ],
  [
    "a view's steps",
    steps(...createArray(51, (n) => createReadStep("same.csv", `s${n}`))),
    /at most 50 steps/,
  ],
  [
    "a view's cells",
    [
      "render-view",
      { layout: createRowLayout(...createArray(101, () => ({ widget: "card", props: { data: {} } }))) },
    ],
    /100 cells/,
  ],
  [
    "a view's size",
    [
      "render-view",
      {
        steps: [createReadStep("wordy.csv")],
        layout: createRowLayout({ widget: "custom", props: { from: "rows" } }),
      },
    ],
    /64 MB/,
  ],
  [
    "a saved dashboard's size",
    ["save-dashboard", { name: "Big", keys: { a: "x".repeat(100_001) }, layout: [] }],
    /100,?000 characters/,
  ],
  ["a file's size", steps(createReadStep("huge.csv")), /--max-file-bytes/],
  ["a key's columns", steps(createReadStep("wide.csv")), /2,000 columns/],
  [
    "a query's conditions",
    steps(createReadStep("same.csv"), query({ where: { or: createArray(101, (n) => ({ n: { gt: n } })) } })),
    /100 (conditions|comparisons)/,
  ],
  [
    "a query's aggregates",
    steps(
      createReadStep("same.csv"),
      query({ aggregate: Object.fromEntries(createArray(101, (n) => [`a${n}`, { sum: "n" }])) }),
    ),
    /aggregate.*more than 100/,
  ],
  [
    "an API's answer",
    steps({ id: "a", step: "action:run", args: { action: "endless" } }),
    /(larger|over|more) .*\d [KM]i?B/,
  ],
  [
    "an MCP server's message",
    steps({ id: "a", step: "mcp:call", args: { server: "endless", tool: "any" } }),
    /32 Mi?B/,
  ],
];

test.each(cases)("%s", async (_name, [name, args], expectedPattern) => {
  const responseText = await (await postToolCall(url, key, name, args)).text();
  expect(expectedPattern.test(responseText), responseText.slice(0, 600)).toBe(true);
  expect(responseText.length).toBeLessThan(101_000);
});

test("a body is refused by its declared length before it is sent, and without one as it passes the limit", async () => {
  const declared = await sendPartialRequest(url, formatPostHeaders(`Content-Length: ${2 ** 40}`));
  const chunked = await sendPartialRequest(url, formatPostHeaders("Transfer-Encoding: chunked"));
  for (let chunkCount = 0; chunkCount < 5; chunkCount++)
    chunked.socket.write(`100000\r\n${" ".repeat(2 ** 20)}\r\n`);
  for (const { received } of [declared, chunked]) await expect.poll(received).toMatch(/^HTTP\/1.1 413/);
});

test("slow and half-sent requests block no other request, and time out", async () => {
  const requestPrefixes = [
    "",
    "POST /mcp HTTP/1.1\r\nHost: 127.0.0.1\r\nX-Slow: ",
    `${formatPostHeaders("Content-Length: 100000")}{`,
  ];
  const stalled = await Promise.all(
    createArray(150, (index) => sendPartialRequest(url, requestPrefixes[index % 3])),
  );
  const slowWriteTimer = setInterval(() => {
    for (const { socket } of stalled.slice(1, 3)) if (socket.writable) socket.write(" ");
  }, 200);
  registerCleanup(() => clearInterval(slowWriteTimer));

  expect(
    (await fetchToolResult(url, key, "render_widget", createCardInput("Ghent"))).structuredContent.html,
  ).toContain("Ghent");
  for (const responseText of await Promise.all(stalled.map(({ closed }) => closed)))
    expect(responseText).toMatch(/^(HTTP\/1.1 408|$)/);
});
