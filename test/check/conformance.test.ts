import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createUnreadableFinding } from "../../src/check/conformance/resource.ts";
import { checkFetchedApp } from "../../src/check/conformance/server.ts";

const uri = "ui://depot/stock";
const mimeType = "text/html;profile=mcp-app";

function runStaticChecks({ tool, item, ...rest }: any) {
  return checkFetchedApp({
    tool: { name: "stock", inputSchema: { type: "object" }, _meta: { ui: { resourceUri: uri } }, ...tool },
    contents: [{ uri, mimeType, text: "<!doctype html><p>Stock", ...item }],
    result: { content: [{ type: "text", text: "12 crates" }] },
    ...rest,
  });
}

const withToolMeta = (_meta: object) => ({ tool: { _meta } });
const withResourceUi = (ui: unknown) => ({ item: { _meta: { ui } } });
const withInputProperties = (properties: object) => ({
  tool: { inputSchema: { type: "object", properties } },
});
const outputSchema = {
  type: "object",
  required: ["rows"],
  properties: { rows: { type: "array", items: { type: ["integer", "null"] } } },
};
const withOutput = (structuredContent: unknown) => ({
  tool: { outputSchema },
  result: { content: [{ type: "text", text: "x" }], structuredContent },
});

test.each<[string, object]>([
  ["the plainest app", {}],
  [
    "both URI keys, as the SDK writes them",
    withToolMeta({ ui: { resourceUri: uri }, "ui/resourceUri": uri }),
  ],
  ["HTML as a blob", { item: { text: undefined, blob: btoa("<p>Stock") } }],
  [
    "every resource key",
    withResourceUi({
      csp: { connectDomains: ["wss://*.example.com"], frameDomains: [] },
      permissions: { camera: {} },
      prefersBorder: true,
    }),
  ],
  [
    "typed parameters with odd names",
    withInputProperties(JSON.parse('{"__proto__": {"type": "string"}, "items": {"enum": [1]}}')),
  ],
  ["a result that fits its schema", withOutput({ rows: [1, null], constructor: 1 })],
])("nothing is found in %s", (_name, app) => {
  expect(runStaticChecks(app)).toEqual([]);
});

test.each<[string, string, object]>([
  [
    "error ui-tool-metadata-valid",
    "not a ui:// URI",
    withToolMeta({ ui: { resourceUri: "https://example.com" } }),
  ],
  [
    "error ui-tool-metadata-valid",
    '"user"',
    withToolMeta({ ui: { resourceUri: uri, visibility: ["user"] } }),
  ],
  ["warning ui-tool-metadata-valid", "deprecated", withToolMeta({ "ui/resourceUri": uri })],
  ["warning ui-tool-metadata-valid", "ignore on a tool", withToolMeta({ ui: { resourceUri: uri, csp: {} } })],
  [
    "warning ui-tool-metadata-valid",
    "ChatGPT",
    { ...withToolMeta({ "openai/outputTemplate": uri }), item: { mimeType: "text/html+skybridge" } },
  ],
  ["error ui-tool-input-schema-valid", "is missing", { tool: { inputSchema: undefined } }],
  ["error ui-listed-resources-valid", "text/html", { listed: { uri, mimeType: "text/html" } }],
  ["error ui-resource-contents-valid", "MIME type", { item: { mimeType: "text/html" } }],
  ["error ui-resource-contents-valid", "dist/index.html", { item: { text: "dist/index.html" } }],
  ["error ui-resource-contents-valid", "0 items", { contents: [] }],
  [
    "error ui-resource-meta-valid",
    "not an origin",
    withResourceUi({ csp: { resourceDomains: ["'unsafe-eval'"] } }),
  ],
  ["error ui-resource-meta-valid", "camera is true", withResourceUi({ permissions: { camera: true } })],
  [
    "error ui-resource-meta-valid",
    "prefersBorder",
    { listed: { uri, mimeType, _meta: { ui: { prefersBorder: "yes" } } } },
  ],
  [
    "warning ui-resource-meta-valid",
    'Did you mean "connectDomains"',
    withResourceUi({ csp: { connect_domains: [] } }),
  ],
  [
    "warning resource-not-portable",
    "without TLS",
    withResourceUi({ csp: { connectDomains: ["http://example.com"] } }),
  ],
  [
    "warning schema-not-portable",
    "anyOf at its root",
    { tool: { inputSchema: { type: "object", anyOf: [] } } },
  ],
  [
    "warning schema-not-portable",
    "filter.range",
    withInputProperties({ filter: { type: "object", properties: { range: true } } }),
  ],
  ["warning schema-not-portable", "one type of item", withInputProperties({ tags: { type: "array" } })],
  ["warning description-too-long", "2049", { tool: { description: "x".repeat(2049) } }],
  ["warning resource-too-large", "1.1 MiB", { item: { text: `<p>${"é".repeat(600_000)}` } }],
  [
    "warning result-too-large",
    "100,000",
    { result: { content: [{ type: "text", text: "x".repeat(100_000) }] } },
  ],
  ["warning result-not-portable", "no text", { result: { content: [] } }],
  ["error output-schema-mismatch", "structuredContent is missing", withOutput(undefined)],
  ["error output-schema-mismatch", "rows.1 is 1.5", withOutput({ rows: [1, 1.5] })],
])("%s: %s", (expectedFinding, expectedText, app) => {
  const findings = runStaticChecks(app).map(({ severity, code, message }) => [
    `${severity} ${code}`,
    message,
  ]);
  expect(findings).toEqual([[expectedFinding, expect.stringContaining(expectedText)]]);
});

test.each([
  [`${uri}.html`, `The server lists "${uri}".`],
  [uri, "See that its HTML file is built"],
])("the fix for an unreadable %s says: %s", (requestedUri, fix) => {
  expect(createUnreadableFinding(requestedUri, "Not found.", [{ uri, name: "stock" }]).fix).toContain(fix);
});

test("arbitrary server responses produce short findings, and never an exception", async () => {
  const keys = fc.constantFrom(
    "ui",
    "csp",
    "type",
    "items",
    "properties",
    "required",
    "resourceUri",
    "visibility",
    "permissions",
    "connectDomains",
    "toString",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.dictionary(keys, tie("value")),
      fc.array(tie("value"), { maxLength: 3 }),
    ),
  }));
  await fc.assert(
    fc.property(value, value, value, (a, b, c) => {
      const findings = [
        ...runStaticChecks({
          tool: { _meta: { ui: a }, inputSchema: b, outputSchema: c },
          result: { content: [], structuredContent: a },
        }),
        ...runStaticChecks({ item: { text: a, mimeType: b, _meta: { ui: c } } }),
      ];
      return findings.every(({ message }) => message.length < 600);
    }),
    { numRuns: 500 },
  );
});
