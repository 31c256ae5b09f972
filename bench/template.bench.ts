// A stored template against React's server renderer, printing the same markup.
import { createElement as h } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { toHtml } from "../src/widgets/html.ts";
import { createRenderContext } from "../src/widgets/render.ts";
import { compileTemplate } from "../src/widgets/template/template.ts";
import { measureElapsedMs, measureInterleaved, reportMeasurement } from "./measure.ts";

const TONES: Record<string, string> = { late: "wg-status-danger", sent: "wg-status-success" };
const createCell = (child: unknown, name = "wg-cell") => ({
  tag: "td",
  attrs: { class: name },
  children: [child],
});
const row = {
  tag: "tr",
  attrs: { class: "wg-row" },
  children: [
    createCell({
      tag: "a",
      attrs: { href: { bind: "id", prefix: "https://shop.example/orders/" } },
      children: [{ bind: "id" }],
    }),
    createCell({ bind: "customer" }),
    createCell({ bind: "items" }, "wg-number"),
    createCell({
      tag: "span",
      attrs: { class: { bind: "status", map: TONES } },
      children: [{ bind: "status" }],
    }),
    createCell({ when: "note", template: { tag: "em", children: [{ bind: "note" }] }, else: "none" }),
  ],
};
const template = { tag: "table", children: [{ tag: "tbody", children: [{ each: ".", template: row }] }] };

function createOrders(length: number) {
  return Array.from({ length }, (_, index) => ({
    id: `A-${1000 + index}`,
    customer: index % 7 ? `Depot ${index}` : `Mill & Dock ${index}`,
    items: index % 13,
    status: index % 3 ? "sent" : "late",
    note: index % 4 ? "" : "Leave at the gate",
  }));
}

function Orders({ orders }: { orders: ReturnType<typeof createOrders> }) {
  const rows = orders.map(({ id, customer, items, status, note }) =>
    h(
      "tr",
      { key: id, className: "wg-row" },
      h(
        "td",
        { className: "wg-cell" },
        h("a", { href: `https://shop.example/orders/${encodeURIComponent(id)}` }, id),
      ),
      h("td", { className: "wg-cell" }, customer),
      h("td", { className: "wg-number" }, items),
      h("td", { className: "wg-cell" }, h("span", { className: TONES[status] }, status)),
      h("td", { className: "wg-cell" }, note ? h("em", null, note) : "none"),
    ),
  );
  return h("table", null, h("tbody", null, rows));
}

const { render } = compileTemplate({ kind: "orders", template });

for (const rowCount of [200, 10, 2000]) {
  const orders = createOrders(rowCount);
  const ours = () =>
    toHtml(render({ kind: "orders", data: orders }, createRenderContext({ kinds: new Map() })));
  const baseline = () => renderToStaticMarkup(h(Orders, { orders }));
  if (ours() !== baseline()) throw new Error("The template and React render different markup.");
  const repeatCount = 20_000 / rowCount;
  // Measuring bytes flattens the string, as sending it would.
  const createRateSampler = (renderHtml: () => string) => async () =>
    (repeatCount * 1000) /
    (await measureElapsedMs(() =>
      Array.from({ length: repeatCount }, () => Buffer.byteLength(renderHtml())),
    ));
  const rates = await measureInterleaved({
    ours: createRateSampler(ours),
    baseline: createRateSampler(baseline),
  });
  const name = `a template of ${rowCount} rows, against react-dom/server`;
  reportMeasurement({ name, unit: "renders/s", ...rates, atLeast: rowCount === 200 ? 2 : undefined });
}
