// Every kind with real data, and with the text that tends to break layouts.
import { readFileSync } from "node:fs";
import { builtInKinds } from "../../src/widgets/kinds/index.ts";
import { loadDataset } from "./widgets.ts";

const example = (kind: string) => ({ kind, data: builtInKinds.get(kind)?.descriptor.dataExample });
const group = (items, hints = {}, meta = {}) => ({ kind: "group", data: { items }, hints, meta });

const LONG_WORD = "Rindfleischetikettierungsüberwachungsaufgabenübertragungsgesetz".repeat(2);
const ARABIC = "ميناء جبل علي هو أكبر ميناء في الشرق الأوسط.";
const JAPANESE = "横浜港は東京湾の北西側に位置する国際貿易港です";
const ICON = `data:image/png;base64,${readFileSync("node_modules/vega-datasets/data/ffox.png", "base64")}`;

const flare = loadDataset("flare");
const branch = ({ id, name }) => ({
  id,
  label: name,
  children: flare.filter((node) => node.parent === id).map(branch),
});

export const invoices = {
  kind: "table",
  meta: { title: "Invoices", subtitle: "January 2027" },
  hints: { formats: { amount: "currency", margin: "percent", due: "date" }, links: { site: "https://" } },
  data: {
    columns: ["invoice", "customer", "status", "amount", "margin", "due", "site"],
    rows: [
      [10482, "Harbour Freight Lines", "Paid", 12840.5, 0.31, "2027-01-04", "harbour.example"],
      [10483, "Alpine Cold Storage", "Pending", 980, 0.12, "2027-01-18", "alpine.example"],
      [10484, "Meridian Rail", "Overdue", 48200, -0.04, "2026-12-20", "meridian.example"],
      [10485, "Cedar Paper Mill", "Draft", 3150.25, null, null, "cedar.example"],
      [10486, "Tidewater Energy", "Processing", 127400, 0.27, "2027-02-01", "tidewater.example"],
    ],
  },
};

export const gallery = {
  tables: group([
    invoices,
    {
      kind: "table",
      data: loadDataset("movies").slice(0, 140),
      meta: { title: "Films" },
      hints: {
        columns: ["Title", "Major Genre", "US Gross", "Production Budget", "IMDB Rating", "IMDB Votes"],
        formats: {
          "US Gross": { type: "currency", decimals: 0 },
          "Production Budget": { type: "currency", compact: true },
        },
      },
    },
  ]),
  panels: group(
    [
      example("card"),
      { kind: "card", data: { title: "Adelie penguin", logo: ICON, ...loadDataset("penguins")[0] } },
      {
        kind: "tree",
        data: branch(flare[0]).children.slice(0, 4),
        hints: { expandDepth: 0 },
        meta: { title: "Packages" },
      },
      example("tree"),
      example("markdown"),
      example("custom"),
      {
        kind: "markdown",
        data: "# Release 2.4\n\nRun `vitrine serve`, then read [the guide](https://example.com).\n\n> Views last 7 days.\n\n1. Install\n2. Connect\n   - ~~restart~~\n\n```sh\nnpm start\n```",
      },
      { kind: "card", data: "All 14 berths are open", meta: { title: "Port status" } },
    ],
    { layout: "grid" },
    { title: "Overview", subtitle: "Updated hourly" },
  ),
  awkward: group([
    {
      kind: "card",
      data: {
        title: LONG_WORD,
        subtitle: ARABIC,
        [LONG_WORD]: LONG_WORD,
        الميناء: ARABIC,
        港: JAPANESE,
        none: null,
        tags: ["a", 1],
      },
    },
    {
      kind: "table",
      meta: { title: LONG_WORD, subtitle: JAPANESE },
      data: [
        { logo: ICON, name: ARABIC, [LONG_WORD]: 1, note: LONG_WORD },
        { logo: ICON, name: JAPANESE, note: { nested: true } },
      ],
    },
    {
      kind: "tree",
      data: { label: ARABIC, icon: "📁", children: [{ label: LONG_WORD, icon: ICON }, JAPANESE] },
    },
    { kind: "markdown", data: `${ARABIC}\n\n${LONG_WORD}\n\n|${LONG_WORD}|b|\n|-|-|\n|${JAPANESE}|2|` },
    { kind: "custom", data: { LONG_WORD } },
  ]),
  empty: group(
    [
      { kind: "table", data: [], hints: { columns: ["port", "berths"] }, meta: { title: "Ports" } },
      { kind: "table", data: [] },
      { kind: "card", data: {} },
      { kind: "tree", data: [] },
      { kind: "markdown", data: "" },
    ],
    { layout: "row" },
  ),
};
