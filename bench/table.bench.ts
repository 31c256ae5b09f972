// A table from payload to HTML against react-dom/server, and paging through a million rows.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createElement, type ReactNode } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import type { JsonObject } from "../src/common/json.ts";
import { toHtml } from "../src/widgets/html.ts";
import type { Payload } from "../src/widgets/kind.ts";
import { builtInKinds } from "../src/widgets/kinds/index.ts";
import { selectTable } from "../src/widgets/kinds/table/select.ts";
import { createRenderContext, renderKind } from "../src/widgets/render.ts";
import type { TreeNode } from "../src/widgets/tree.ts";
import { measureElapsedMs, measureInterleaved, reportMeasurement } from "./measure.ts";

const PORTS = [
  "Rotterdam",
  "Singapore",
  "Santos",
  "Busan",
  "Felixstowe & Harwich",
  "Tanger Med",
  "São Paulo",
];
const STATUSES = ["Delivered", "In transit", "Delayed", "Draft"];

function createShipments(rowCount: number): JsonObject[] {
  return Array.from({ length: rowCount }, (_, row) => ({
    id: 10_000 + row,
    vessel: `Northern Tern ${(row * 7919) % rowCount}`,
    port: PORTS[row % PORTS.length],
    status: STATUSES[row % STATUSES.length],
    containers: (row * 104_729) % 24_000,
    value: ((row * 15_485_863) % 90_000_000) / 100,
    insured: row % 3 === 0,
    arrives: new Date(Date.UTC(2027, 0, 1 + (row % 700))).toISOString().slice(0, 10),
  }));
}

const renderTree = (payload: Payload) => renderKind(payload, createRenderContext({ kinds: builtInKinds }));

const REACT_NAMES: Record<string, string> = { class: "className", tabindex: "tabIndex" };

/**
 * Equivalent to compiled JSX for this markup. Every text and prop is precomputed, so React is timed on
 * creating and serializing elements only, while our time includes inferring types and formatting values.
 */
function createComponent(node: TreeNode): () => ReactNode {
  if (typeof node === "string") return () => node;
  const attrs = Object.entries(node.attrs ?? {}).map(([name, value]) => [REACT_NAMES[name] ?? name, value]);
  const props = Object.fromEntries(attrs);
  const [first, ...rest] = (node.children ?? []).map(createComponent);
  if (!first) return () => createElement(node.tag, props);
  if (rest.length === 0) return () => createElement(node.tag, props, first());
  return () => createElement(node.tag, props, first(), ...rest.map((child) => child()));
}

async function compareWithReact(name: string, data: unknown): Promise<void> {
  const payload = { kind: "table", data, meta: { title: name } };
  const table = createComponent(renderTree(payload));
  const ours = () => toHtml(renderTree(payload));
  const renderWithReact = () => renderToStaticMarkup(table());
  assert.equal(ours(), renderWithReact().replaceAll("&#x27;", "&#39;"));

  // Measuring bytes flattens the string, which both would otherwise leave to their caller.
  const createTimer = (render: () => string) => () => measureElapsedMs(() => Buffer.byteLength(render()));
  const ms = await measureInterleaved(
    { ours: createTimer(ours), react: createTimer(renderWithReact) },
    { rounds: 60, warmUp: 20 },
  );
  const perSecond = { ours: 1000 / ms.ours, baseline: 1000 / ms.react };
  reportMeasurement({
    name: `${name} to HTML, against react-dom/server`,
    unit: "renders/s",
    ...perSecond,
    atLeast: 2,
  });
}

await compareWithReact("1,000 x 8", createShipments(1000));
await compareWithReact(
  "Films, 3,201 x 16",
  JSON.parse(readFileSync("node_modules/vega-datasets/data/movies.json", "utf8")),
);

const largePayload = { kind: "table", data: createShipments(1_000_000) };
const queries: Record<string, JsonObject> = {
  "first page": {},
  "sort by number": { sort: "value" },
  "next page of that": { sort: "value", page: 1 },
  "sort by distinct text": { sort: "vessel" },
  "sort by date": { sort: "arrives", descending: true },
  "first search": { search: "santos" },
  "another search": { search: "tern 4711" },
};
for (const [name, query] of Object.entries(queries)) {
  reportMeasurement({
    name: `1,000,000 rows, ${name}`,
    unit: "ms",
    ours: await measureElapsedMs(() => selectTable(largePayload, query)),
  });
}
