// The guide's examples. Together they import as they are.

export const schemaExample = {
  name: "depot",
  schema: {
    type: "object",
    required: ["name", "bays"],
    properties: {
      name: { type: "string" },
      bays: { type: "array", items: { type: "object", required: ["id", "pallets"] } },
    },
  },
};

export const actionExample = {
  name: "book-bay",
  description: "Books pallets into a bay, and answers with all bays.",
  definition: {
    kind: "http",
    method: "POST",
    url: "https://depot.example/bays/{bay}/bookings",
    headers: { Authorization: { secret: "depot-token", prefix: "Bearer " } },
    input: {
      type: "object",
      required: ["bay", "pallets"],
      properties: { bay: { type: "string" }, pallets: { type: "integer", minimum: 1 } },
    },
    output: { type: "object", required: ["bays"] },
  },
};

export const themeExample = {
  name: "harbour",
  extends: "dark",
  tokens: { accent: "#5eead4", radius: "10px" },
};

const bookingForm = {
  tag: "form",
  action: { ref: "book-bay", input: { bay: "id" } },
  children: [
    { tag: "input", attrs: { name: "pallets", type: "number", class: "wg-input", "aria-label": "Pallets" } },
    { tag: "button", attrs: { class: "wg-button" }, children: ["Book"] },
  ],
};

const askButton = {
  tag: "button",
  attrs: { class: "wg-button" },
  action: { definition: { kind: "prompt", text: ["Where can the next load for ", { bind: "id" }, " go?"] } },
  children: ["Full: ask"],
};

const bayRow = {
  tag: "div",
  attrs: { class: "wg-depot-bay" },
  children: [
    { tag: "b", children: [{ bind: "id" }] },
    {
      tag: "span",
      children: [
        {
          bind: "pallets",
          format: { type: "pluralize", forms: { one: "1 pallet", other: "{count} pallets" } },
        },
      ],
    },
    { when: "pallets", gte: 40, template: askButton, else: bookingForm },
  ],
};

export const widgetExample = {
  kind: "depot-bays",
  template: {
    tag: "section",
    attrs: { class: "wg-panel wg-depot" },
    children: [
      { tag: "div", attrs: { class: "wg-title" }, children: [{ bind: "name" }] },
      { widget: "chart", data: "bays", hints: { type: "bar", x: "id", y: "pallets" } },
      { each: "bays", key: "id", template: bayRow, empty: "No bays" },
    ],
  },
  descriptor: {
    description: "How full each bay of a depot is, with a form to book pallets.",
    dataShape: "{name, bays: [{id, pallets}]}",
    dataSchemaRef: "depot",
    dataExample: {
      name: "Maasvlakte",
      bays: [
        { id: "A1", pallets: 12 },
        { id: "A2", pallets: 40 },
      ],
    },
    styles: {
      ".wg-depot": { display: "flex", "flex-direction": "column", gap: "var(--wg-spacing)" },
      ".wg-depot-bay, .wg-depot-bay form": {
        display: "flex",
        "align-items": "center",
        gap: "var(--wg-spacing)",
      },
      ".wg-depot-bay span": { flex: "1", color: "var(--wg-muted)" },
      ".wg-depot-bay input": { width: "5em" },
    },
  },
};
