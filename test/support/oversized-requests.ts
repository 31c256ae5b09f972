// Tool calls within the request limits whose rendering would be huge. The tests check their results, and
// bench/data.bench.ts measures how long they block other requests.
const createList = <Item>(length: number, createItem: (index: number) => Item) =>
  Array.from({ length }, (_, index) => createItem(index));

const createFields = (count: number) =>
  Object.fromEntries(createList(count, (index) => [`f${index}`, index]));

function createSelfJoin(rowCount: number, columnCount: number) {
  const createGrid = (prefix: string) => ({
    columns: ["k", ...createList(columnCount - 1, (index) => `${prefix}${index}`)],
    rows: createList(rowCount, (row) => createList(columnCount, (column) => (row * column) % 10)),
  });
  return {
    keys: { a: createGrid("a"), b: createGrid("b") },
    steps: [{ id: "joined", step: "data:query", args: { from: "a", join: { from: "b", on: { k: "k" } } } }],
  };
}

const createWidgetCall = (widget: string, data: unknown) => ({
  name: "render_widget",
  args: { widget, data },
});

function createViewCall(params: object, widget: string, props: object, cellCount = 1) {
  const layout = createList(cellCount, () => ({ row: [{ widget, props }] }));
  return { name: "render-view", args: { ...params, layout } };
}

const createGroupCall = (kind: string, data: unknown) =>
  createWidgetCall("group", { items: createList(20, () => ({ kind, data })) });

const createRepeatedCall = (widget: string, value: unknown) =>
  createViewCall({ keys: { value } }, widget, { from: "value" }, 100);

const nestValue = (value: unknown, depth: number): unknown =>
  depth === 0 ? value : [nestValue(value, depth - 1)];

const JOINED_FIELD = { data: { fields: { rows: { $key: "joined" } } } };
const DENSE_MARKDOWN = "*a* **b** `c`\n\n";

export const oversizedRequests = {
  "a card of a 1,000,000-row join": () => createViewCall(createSelfJoin(1000, 25), "card", JOINED_FIELD),
  "a card of a 90,000-row join": () => createViewCall(createSelfJoin(300, 25), "card", JOINED_FIELD),
  "100 metrics of a 490,000-row join": () =>
    createViewCall(createSelfJoin(700, 3), "metrics", { from: "joined" }, 100),
  "100 metrics of a 90,000-row join": () =>
    createViewCall(createSelfJoin(300, 3), "metrics", { from: "joined" }, 100),
  "100 metrics of a 10,000-row join": () =>
    createViewCall(createSelfJoin(100, 3), "metrics", { from: "joined" }, 100),
  "100 tables of a 4,900-row join": () =>
    createViewCall(createSelfJoin(70, 25), "table", { from: "joined" }, 100),
  "100 charts of a 4,900-row join": () =>
    createViewCall(createSelfJoin(70, 25), "chart", { from: "joined" }, 100),
  "a card of a 4,900-row, 199-column join": () =>
    createViewCall(createSelfJoin(70, 100), "card", JOINED_FIELD),
  "a card of 100,000 fields": () => createWidgetCall("card", { fields: createFields(100_000) }),
  "a tree of 2,000,000 numbers": () =>
    createWidgetCall(
      "tree",
      createList(2_000_000, (index) => index % 10),
    ),
  "JSON of 1,000,000 deeply nested numbers": () =>
    createWidgetCall(
      "custom",
      nestValue(
        createList(1_000_000, () => 1),
        50,
      ),
    ),
  "metrics of 100,000 fields": () => createWidgetCall("metrics", createFields(100_000)),
  "metrics of 30,000 items": () =>
    createWidgetCall(
      "metrics",
      createList(30_000, (index) => ({ label: `m${index}`, value: index })),
    ),
  "200,000 characters of dense Markdown": () => createWidgetCall("markdown", DENSE_MARKDOWN.repeat(13_333)),
  "a group of 20 cards of 2,000 fields": () => createGroupCall("card", createFields(2000)),
  "a group of 20 long Markdown texts": () => createGroupCall("markdown", DENSE_MARKDOWN.repeat(10_000)),
  "100 cards of one 100,000-field key": () => createRepeatedCall("card", createFields(100_000)),
  "100 cards of one 3 MB text": () => createRepeatedCall("card", { text: "a b ".repeat(750_000) }),
  "100 trees of one 100,000-node key": () =>
    createRepeatedCall(
      "tree",
      createList(100_000, (index) => index),
    ),
  "100 cells of one long Markdown text": () => createRepeatedCall("markdown", DENSE_MARKDOWN.repeat(13_333)),
};
