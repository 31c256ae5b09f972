import { expect, test } from "vitest";
import { createRowLayout, getCellElements, getTextContent } from "../support/dashboards.ts";
import { oversizedRequests } from "../support/oversized-requests.ts";
import { callTool, startServer } from "../support/server.ts";

const client = await (await startServer()).client();

const matchRefusalAfter = (cellCount: number) =>
  new RegExp(
    `\\nCells:(\\n[^\\n]+){${cellCount}}\\n\\nNotes:(\\n.*)*With the cells before it, its data is too much`,
  );

const EXPECTED_TEXTS: Record<keyof typeof oversizedRequests, RegExp> = {
  "a card of a 1,000,000-row join": /could not be shown: .* at most 10,204 rows, and got 1,000,000/,
  "a card of a 90,000-row join": /could not be shown: .* at most 10,204 rows, and got 90,000/,
  "100 metrics of a 490,000-row join": /could not be shown: .* at most 100,000 rows, and got 490,000/,
  "100 metrics of a 90,000-row join": /could not be shown: "metrics" reads at most 100,000 values/,
  "100 metrics of a 10,000-row join": matchRefusalAfter(3),
  "100 tables of a 4,900-row join": matchRefusalAfter(12),
  "100 charts of a 4,900-row join": /\nCells:\nchart /,
  "a card of a 4,900-row, 199-column join": /could not be shown: .* at most 2,512 rows, and got 4,900/,
  "a card of 100,000 fields": /Showing the first 2,000 fields of 100,000\./,
  "a tree of 2,000,000 numbers": /Showing the first 10,000 nodes of 2,000,000\./,
  "JSON of 1,000,000 deeply nested numbers": /Showing only the first 50,000 values\./,
  "metrics of 100,000 fields": /TOO_LARGE.*a record of 10,000 fields/,
  "metrics of 30,000 items": /Showing 24 of 30,000 metrics\./,
  "200,000 characters of dense Markdown": /199,995 characters/,
  "a group of 20 cards of 2,000 fields": /TOO_LARGE.*too much data to show together/,
  "a group of 20 long Markdown texts": /TOO_LARGE.*too much data to show together/,
  "100 cards of one 100,000-field key": matchRefusalAfter(2),
  "100 cards of one 3 MB text": matchRefusalAfter(2),
  "100 trees of one 100,000-node key": matchRefusalAfter(2),
  "100 cells of one long Markdown text": matchRefusalAfter(1),
};

test.each(Object.entries(oversizedRequests))(
  "%s says what it omits or refuses",
  async (title, createCall) => {
    const { name, args } = createCall();
    const { content } = await callTool(client, name, args);
    expect(content[0].text).toMatch(EXPECTED_TEXTS[title as keyof typeof oversizedRequests]);
  },
);

test("a small cell after one that was too large is still shown", async () => {
  const createCell = (data: unknown) => ({ widget: "card", props: { data } });
  const layout = createRowLayout(
    createCell({ a: { $key: "text" }, b: { $key: "copy" }, c: { $key: "third" } }),
    createCell({ status: "open" }),
  );
  const steps = ["text", "copy", "third"].map((id) => ({
    id,
    step: "data:sql",
    args: { sql: "SELECT repeat('a ', 1500000) AS text" },
  }));
  const cells = getCellElements(await callTool(client, "render-view", { steps, layout }));
  expect(cells.map(getTextContent)).toEqual([
    expect.stringContaining("It has too much data to show."),
    expect.stringContaining("open"),
  ]);
});

test("a truncated tree keeps its leading branches whole", async () => {
  const data = ["first", "second", "third"].map((label) => ({ label, children: Array(6000).fill("leaf") }));
  const { content } = await callTool(client, "render_widget", { widget: "tree", data, format: "html" });
  expect(content[0].text.match(/first<|second<|third</g)).toEqual(["first<", "second<"]);
  expect(content[0].text.match(/>leaf</g)).toHaveLength(9998);
  expect(content[0].text).toContain("Showing the first 10,000 nodes of 18,003.");
});
