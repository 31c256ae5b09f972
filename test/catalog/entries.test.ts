import { beforeEach, expect, test } from "vitest";
import { createOperatorContext, type StoreContext } from "../../src/app/context.ts";
import { listEntries, removeEntries, saveEntries } from "../../src/app/entries.ts";
import { setSecret } from "../../src/app/secrets.ts";
import { ANONYMOUS_CALLER, createFullScopeCaller } from "../../src/auth/permissions.ts";
import { createCatalogCache } from "../../src/catalog/cache.ts";
import { openStore } from "../../src/store/store.ts";
import { createTempDirectory, registerCleanup } from "../support/cleanup.ts";

const store = openStore({ dataDir: createTempDirectory() });
registerCleanup(() => store.close());
const catalogs = createCatalogCache(store);
let id: string;
let context: StoreContext;
let accounts = 0;
beforeEach(async () => {
  const account = await store.accounts.add(`account-${accounts++}`);
  id = account.id;
  context = createOperatorContext({ store }, account);
});

const save = (...entries) => saveEntries(context, { entries });
const caller = async () => createFullScopeCaller((await store.accounts.findById(id)) as any);
const catalog = async () => catalogs.for(await caller());
const widget = (more = {}, described = {}) => ({
  kind: "w",
  template: "",
  descriptor: { description: "d", ...described },
  ...more,
});
const http = (more = {}) => ({ kind: "http", method: "GET", url: "https://x.test/", ...more });
const action = (more = {}) => ({ name: "a", definition: http(more) });

test.each([
  [7, "INVALID_SHAPE", ""],
  [{ name: "key", value: "hunter2hunter2" }, "INVALID_SHAPE", ""],
  [widget({ descriptor: {} }), "INVALID_SHAPE", "descriptor.description"],
  [widget({ template: undefined }), "INVALID_TEMPLATE", "template"],
  [widget({ kind: "a b" }), "INVALID_IDENTIFIER", "kind"],
  [widget({ kind: "table" }), "RESERVED_KIND", "kind"],
  [widget({ template: { tag: "script" } }), "INVALID_TEMPLATE", "template.tag"],
  [
    widget({ template: JSON.parse(`${"[".repeat(20_000)}${"]".repeat(20_000)}`) }),
    "INVALID_TEMPLATE",
    "template",
  ],
  [widget({ template: "x".repeat(65_536) }), "TOO_LARGE", ""],
  [widget({ template: { tag: "p", children: Array(2000).fill("") } }), "TOO_MANY_NODES", "template"],
  [widget({ load: { definition: http({ method: "POST" }) } }), "INVALID_ACTION", "load"],
  [widget({ load: { definition: http(), input: { id: "id" } } }), "INVALID_ACTION", "load.input.id"],
  [widget({}, { styles: { body: { color: "red" } } }), "INVALID_SHAPE", "descriptor.styles.body"],
  [widget({}, { dataSchema: { pattern: "(" } }), "INVALID_SHAPE", "descriptor.dataSchema.pattern"],
  [widget({}, { dataSchemaRef: "lost" }), "UNKNOWN_SCHEMA", "descriptor.dataSchemaRef"],
  [{ name: "dark", tokens: {} }, "RESERVED_THEME", "name"],
  [{ name: "t", tokens: { accent: "url(x)" } }, "INVALID_THEME", "tokens.accent"],
  [{ name: "t", extends: "lost", tokens: {} }, "INVALID_THEME", "extends"],
  [{ name: "t", extends: "t", tokens: {} }, "INVALID_THEME", "extends"],
  [{ ...action(), name: "Upper" }, "INVALID_IDENTIFIER", "name"],
  [action({ method: "TRACE" }), "INVALID_ACTION", "definition.method"],
  [action({ url: "http://example.com/" }), "INVALID_ACTION", "definition.url"],
  [action({ url: "https://user:pass@x.test/" }), "INVALID_ACTION", "definition.url"],
  [action({ url: "https://x.test/#a" }), "INVALID_ACTION", "definition.url"],
  [
    action({ url: "https://x.test{a}/", input: { type: "object", properties: { a: {} } } }),
    "INVALID_ACTION",
    "definition.url",
  ],
  [action({ url: "https://x.test/{a}" }), "INVALID_ACTION", "definition.url"],
  [action({ headers: { Host: "x" } }), "INVALID_ACTION", "definition.headers.Host"],
  [action({ headers: { a: "x\r\nb: y" } }), "INVALID_ACTION", "definition.headers.a"],
  [action({ input: { type: "array" } }), "INVALID_ACTION", "definition.input"],
])("rejects invalid entry %#, and saves none of its batch", async (entry, code, path) => {
  const refusal = await save({ name: "fine", schema: {} }, entry).catch((error) => error);
  expect(refusal.details.problems).toMatchObject([{ code, path, index: 1 }]);
  expect(await store.entries.list(id)).toEqual([]);
});

test("accepts entries in any order, and follows later edits of what they refer to", async () => {
  const child = { name: "child", extends: "base", tokens: { radius: "0" } };
  const base = { name: "base", extends: "dark", tokens: { accent: "red" } };
  await save(widget({}, { dataSchemaRef: "s" }), child, base, { name: "s", schema: { type: "object" } });
  expect((await catalog()).themes.get("child")?.tokens).toMatchObject({
    radius: "0",
    accent: "red",
    bg: "#0f131c",
  });
  await saveEntries(context, { entries: [{ name: "s", schema: { type: "array" } }], confirmation: true });
  const { kinds } = await catalog();
  expect(kinds.get("w")?.descriptor.dataSchema).toEqual({ type: "array" });
  expect(kinds.get("w")?.validate?.({}, kinds)?.path).toBe("data");
});

test("ignores what it does not support, with a note", async () => {
  const { notes } = await save(
    widget({}, { themes: { dark: "x" } }),
    { name: "t", tokens: {}, styles: {} },
    { resources: [] },
  );
  expect(notes.map(({ modelText }) => modelText.split(" ")[0])).toEqual([
    "descriptor.themes",
    "styles",
    "Settings",
  ]);
  expect((await listEntries(context)).map(({ entry }) => entry)).toEqual([
    { name: "t", tokens: {} },
    widget(),
  ]);
});

test("enforces the count limit, also for two concurrent writers", async () => {
  const schemas = (from, count) =>
    Array.from({ length: count }, (_, index) => ({ name: `s${from + index}`, schema: {} }));
  await save(...schemas(0, 49));
  const outcomes = await Promise.allSettled([save(...schemas(49, 1)), save(...schemas(50, 1))]);
  expect(outcomes.filter(({ status }) => status === "rejected")).toMatchObject([
    { reason: { code: "LIMIT_EXCEEDED" } },
  ]);
  expect((await save({ name: "s0", schema: { type: "null" } })).saved[0].outcome).toBe("changed");
});

test("refuses to remove a referenced entry", async () => {
  await setSecret(context, { name: "key", value: "long enough" });
  await save(
    widget({ load: { ref: "a" } }, { dataSchemaRef: "s" }),
    action({ query: { k: { secret: "key" } } }),
    { name: "s", schema: {} },
    { name: "base", tokens: {} },
    { name: "child", extends: "base", tokens: {} },
  );
  for (const [type, name] of [
    ["schema", "s"],
    ["action", "a"],
    ["secret", "key"],
    ["theme", "base"],
  ] as const) {
    await expect(removeEntries(context, [{ type, name }])).rejects.toMatchObject({
      code: `${type.toUpperCase()}_IN_USE`,
    });
  }
  await removeEntries(context, await listEntries(context));
  expect(await listEntries(context)).toEqual([]);
});

test.each([
  ["Key", "long enough", "INVALID_SECRET_NAME"],
  ["key", "1234567", "INVALID_SECRET_VALUE"],
  ["key", "é".repeat(2049), "SECRET_TOO_LARGE"],
])("rejects invalid secret %#", async (name, value, code) => {
  await expect(setSecret(context, { name, value })).rejects.toMatchObject({ code });
});

test("skips an invalid stored entry, and treats special names literally", async () => {
  await save(widget({ kind: "__proto__" }));
  const put = [
    { type: "widget", name: "broken", body: "{" },
    { type: "widget", name: "w", body: JSON.stringify(widget({ template: { tag: "script" } })) },
  ] as const;
  await store.entries.change(id, () => ({ put: [...put] }));
  const { kinds } = await catalog();
  expect(["__proto__", "broken", "w", "constructor"].filter((name) => kinds.has(name))).toEqual([
    "__proto__",
  ]);
  expect([...kinds.keys()].at(-1)).toBe("__proto__");
});

test("queries the store once for each version, and never for an anonymous caller", async () => {
  let queries = 0;
  const list = (account) => {
    queries++;
    return store.entries.list(account);
  };
  const countingCache = createCatalogCache({ entries: { ...store.entries, list } });
  await countingCache.for(ANONYMOUS_CALLER);
  await save(widget());
  const knownCaller = await caller();
  await Promise.all([countingCache.for(knownCaller), countingCache.for(knownCaller)]);
  await countingCache.for(knownCaller);
  expect(queries).toBe(1);
  await save(widget({ kind: "next" }));
  expect((await countingCache.for(await caller())).kinds.has("next")).toBe(true);
});
