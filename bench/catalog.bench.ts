// The cost of stored entries: render_widget on a populated store, and an action against a bare fetch.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import autocannon from "autocannon";
import { callAction } from "../src/actions/call.ts";
import { createOperatorContext } from "../src/app/context.ts";
import { saveEntries } from "../src/app/entries.ts";
import { setSecret } from "../src/app/secrets.ts";
import { issueApiKey } from "../src/auth/keys.ts";
import { createFullScopeCaller } from "../src/auth/permissions.ts";
import { createCatalogCache } from "../src/catalog/cache.ts";
import { createGuard } from "../src/network/guard.ts";
import { openStore, type Store } from "../src/store/store.ts";
import type { HttpDefinition } from "../src/widgets/template/action-schema.ts";
import { createTempDirectory, createToolRequest, startProgram, startVitrine, type ToolCall } from "./load.ts";
import { measureElapsedMs, measureInterleaved, reportMeasurement } from "./measure.ts";

const ACCOUNT_COUNT = 1000;
const WIDGET_COUNT = 100;

const lineTemplate = { tag: "li", children: [{ bind: "customer" }, ": ", { bind: "total", format: "EUR" }] };

function createWidgetEntry(kind: string, load?: unknown) {
  const dataSchema = {
    type: "object",
    properties: { orders: { type: "array", items: { required: ["id"] } } },
  };
  const template = {
    tag: "ul",
    attrs: { class: "wg-panel" },
    children: [{ each: "orders", template: lineTemplate }],
  };
  return { kind, template, load, descriptor: { description: "Orders and their totals.", dataSchema } };
}

async function addAccount(store: Store, name: string) {
  const { id } = await store.accounts.add(name);
  return { id, key: (await issueApiKey(store, id, { scopes: ["execute"] })).key };
}

/** Two servers with the same accounts and keys. On one of them, each account has its widgets. */
async function startServers() {
  const [populatedDir, emptyDir] = [createTempDirectory(), createTempDirectory()];
  const emptyStore = openStore({ dataDir: emptyDir });
  const accounts = [];
  for (let index = 0; index < ACCOUNT_COUNT; index++)
    accounts.push(await addAccount(emptyStore, `account-${index}`));
  await emptyStore.close();
  cpSync(emptyDir, populatedDir, { recursive: true });

  const store = openStore({ dataDir: populatedDir });
  const first = await store.accounts.getByName("account-0");
  await saveEntries(createOperatorContext({ store }, first), {
    entries: Array.from({ length: WIDGET_COUNT }, (_, index) => createWidgetEntry(`orders-${index}`)),
  });
  await store.close();
  // Saving them account by account would take longer than the measurement.
  const database = new DatabaseSync(join(populatedDir, "vitrine.db"));
  database.exec(`insert or ignore into entries (account_id, type, name, body, version, created_at, updated_at)
      select a.id, e.type, e.name, e.body, 1, e.created_at, e.updated_at from accounts a, entries e;
      update accounts set catalog_version = 1`);
  database.close();
  const keys = accounts.map(({ key }) => key);
  const start = async (dataDir: string) => ({ keys, ...(await startVitrine(dataDir)) });
  return Promise.all([start(populatedDir), start(emptyDir)]);
}

/** Each request comes from the next account, so that cache hit rates are realistic. */
async function measureRequestRate(
  { url, keys }: { url: string; keys: string[] },
  call: ToolCall,
): Promise<number> {
  const requests = keys.map((key) => createToolRequest({ ...call, key }));
  let requestIndex = 0;
  const result = await autocannon({
    url: `${url}/mcp`,
    connections: 32,
    duration: 1,
    requests: [
      { setupRequest: (request) => ({ ...request, ...requests[requestIndex++ % requests.length] }) },
    ],
    verifyBody: (body) => String(body).includes('"viewId"'),
  });
  if (result.errors + result.non2xx + result.mismatches > 0) throw new Error("Some renders failed.");
  return result.requests.total / result.duration;
}

async function benchmarkPopulatedStore(): Promise<void> {
  const [populated, empty] = await startServers();
  const data = { orders: [{ id: 1, customer: "Harbour Café", total: 129.5 }] };
  const card = { name: "render_widget", args: { widget: "card", data: data.orders[0] } };
  const stored = { name: "render_widget", args: { widget: "orders-42", data } };
  const { baseline, ...rates } = await measureInterleaved(
    {
      "a card": () => measureRequestRate(populated, card),
      "a stored widget": () => measureRequestRate(populated, stored),
      baseline: () => measureRequestRate(empty, card),
    },
    { rounds: 3, warmUp: 3 },
  );
  for (const [label, ours] of Object.entries(rates)) {
    const name = `${label}, ${ACCOUNT_COUNT} accounts of ${WIDGET_COUNT} widgets, against a card on empty catalogs`;
    reportMeasurement({ name, unit: "requests/s", ours, baseline, atLeast: 0.85 });
  }
  await Promise.all([populated.stop(), empty.stop()]);
}

async function benchmarkAction(): Promise<void> {
  const api = await startProgram(["bench/orders-api.process.ts"]);
  const relay = await startProgram(["bench/relay.process.ts", api.url]);
  const dataDir = createTempDirectory();
  const store = openStore({ dataDir });
  const { key } = await addAccount(store, "shop");
  await setSecret(createOperatorContext({ store }, await store.accounts.getByName("shop")), {
    name: "token",
    value: "a-token-for-the-benchmark",
  });
  const headers = { authorization: { secret: "token", prefix: "Bearer " } };
  const definition: HttpDefinition = {
    kind: "http",
    method: "GET",
    url: api.url,
    headers,
    output: { required: ["orders"] },
  };
  await saveEntries(createOperatorContext({ store }, await store.accounts.getByName("shop")), {
    entries: [createWidgetEntry("orders", { definition })],
  });
  const account = await store.accounts.getByName("shop");
  const catalog = await createCatalogCache(store).for(createFullScopeCaller(account));
  const services = {
    store,
    guard: createGuard({ trustedOrigins: [api.url] }),
    settings: { actionsPerMinute: 1 },
  };
  const server = await startVitrine(dataDir, ["--trust-origin", api.url, "--actions-per-minute", "1000000"]);

  async function callTool(name: string, args: unknown) {
    const response = await fetch(`${server.url}/mcp`, createToolRequest({ name, args, key }));
    const { structuredContent } = (await response.json()).result;
    if (!structuredContent) throw new Error(`${name} failed.`);
    return structuredContent;
  }
  const fetchOrders = async () => (await fetch(api.url)).json();
  const render = { widget: "orders", data: await fetchOrders() };
  const { viewId } = await callTool("render_widget", render);
  const repeatCount = 200;
  const createMeanTimer = (run: () => Promise<unknown>) => async () =>
    (await measureElapsedMs(async () => {
      for (let round = 0; round < repeatCount; round++) await run();
    })) / repeatCount;
  const times = await measureInterleaved(
    {
      action: createMeanTimer(() => callTool("execute_action", { widget: "orders", action: "load", viewId })),
      render: createMeanTimer(() => callTool("render_widget", render)),
      call: createMeanTimer(() => callAction(services, { account, catalog, definition, args: {} })),
      baseline: createMeanTimer(fetchOrders),
      relayed: createMeanTimer(async () => (await fetch(`${relay.url}/fetch`)).json()),
      direct: createMeanTimer(async () => (await fetch(relay.url)).json()),
    },
    { rounds: 9, warmUp: 6 },
  );
  const { baseline } = times;
  const call = "an action's guarded, checked and scrubbed call, in process, against a bare fetch";
  reportMeasurement({ name: call, unit: "ms", ours: times.call, baseline, atMost: 2 });
  const overheadLabel = "what an action adds to rendering its answer, against a bare fetch";
  reportMeasurement({
    name: overheadLabel,
    unit: "ms",
    ours: times.action - times.render,
    baseline,
    atMost: 2,
  });
  const relayLabel =
    "for scale, what one bare fetch adds to a node:http server's answer, against a bare fetch";
  reportMeasurement({ name: relayLabel, unit: "ms", ours: times.relayed - times.direct, baseline });
  const totalLabel = "a whole execute_action call less the bare fetch, against that fetch";
  reportMeasurement({ name: totalLabel, unit: "ms", ours: times.action - baseline, baseline, atMost: 2 });
  await Promise.all([server.stop(), api.stop(), relay.stop(), store.close()]);
}

await benchmarkAction();
await benchmarkPopulatedStore();
