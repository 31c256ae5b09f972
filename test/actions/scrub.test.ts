import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createScrubber } from "../../src/actions/scrub.ts";

const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;" };
const encodings: Record<string, (text: string) => string> = {
  raw: (text) => text,
  percent: encodeURIComponent,
  everyByte: (text) => Buffer.from(text).toString("hex").replace(/../g, "%$&"),
  json: (text) => JSON.stringify(text).slice(1, -1).replaceAll("/", "\\/"),
  unicode: (text) =>
    text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  html: (text) => text.replace(/[&<>"']/g, (character) => ENTITIES[character]),
  numeric: (text) => [...text].map((character) => `&#${character.codePointAt(0)};`).join(""),
};
const unit = fc.constantFrom(..."abcXYZ019 +/=&%\\\"'<>é😀");
const secrets = fc.string({ unit, minLength: 8, maxLength: 40 }).filter((text) => text.trim().length >= 8);
const encoding = fc.constantFrom(...Object.values(encodings));

test("masks a secret under any two encodings, and nothing around it", async () => {
  await fc.assert(
    fc.property(secrets, encoding, encoding, (secret, inner, outer) => {
      const scrubbed = createScrubber([secret]).text(`[%20${outer(inner(secret))}%20]`);
      expect(scrubbed).toMatch(/^\[(%20)?\*\*\*(%20)?\]$/);
    }),
    { numRuns: 1000 },
  );
});

test("masks base64 wherever the secret starts in it", async () => {
  const alphabet = fc.constantFrom("base64", "base64url" as const);
  await fc.assert(
    fc.property(secrets, fc.nat(5), alphabet, encoding, (secret, lead, name, outer) => {
      const encoded = Buffer.from(`${"u".repeat(lead)}${secret}!!`).toString(name as BufferEncoding);
      const [before, after] = createScrubber([secret]).text(outer(encoded)).split("***");
      expect(after).toBeDefined();
      if (outer === encodings.raw)
        expect(before.length + after.length).toBeLessThanOrEqual((lead + 2) * 2 + 4);
    }),
  );
});

test("masks form encoding, keys, numbers and secrets that overlap", () => {
  const { json } = createScrubber(["a b+c d/e", "12345678", "5678-abcdef", "98765432109876543210"]);
  const input = {
    "k=a+b%2Bc+d%2Fe": [12345678, 1234567, "12345678-abcdef!", Number("98765432109876543210")],
  };
  expect(json(input)).toEqual({ "k=***": ["***", 1234567, "***!", "***"] });
});

test("leaves other JSON as it is", async () => {
  const { json } = createScrubber(["a-secret-that-is-not-there"]);
  await fc.assert(
    fc.property(fc.json(), (text) => {
      expect(JSON.stringify(json(JSON.parse(text)))).toBe(JSON.stringify(JSON.parse(text)));
    }),
  );
});
