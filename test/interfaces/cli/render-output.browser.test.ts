import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { createChecker } from "vitrine-mcp/check";
import { createTempDirectory } from "../../support/cleanup.ts";
import { runCli } from "../../support/server.ts";

const checker = createChecker();
afterAll(() => checker.close());

function createRows(rowCount: number, columnCount = 2) {
  return Array.from({ length: rowCount }, (_, rowIndex) =>
    Object.fromEntries(
      Array.from({ length: columnCount }, (_, columnIndex) => [
        `amount ${columnIndex}`,
        792_910_000 + rowIndex * columnCount + columnIndex,
      ]),
    ),
  );
}

function createTableCell(rows: object[], span: number) {
  return { widget: "table", span, props: { data: rows } };
}

async function renderFile(input: unknown, outputName: string, ...args: string[]) {
  const directory = createTempDirectory();
  const [inputPath, outputPath] = [join(directory, "input.json"), join(directory, outputName)];
  writeFileSync(inputPath, JSON.stringify(input));
  return { ...(await runCli(["render", inputPath, "--out", outputPath, ...args])), outputPath };
}

async function capturePage(html: string) {
  const notes: string[] = [];
  const png = await checker.screenshotPage(`<!doctype html><body style="margin:0">${html}`, {
    width: 600,
    onNote: (note) => notes.push(note),
  });
  return { width: png.readUInt32BE(16), height: png.readUInt32BE(20), notes };
}

function readPdfText(path: string) {
  return execFileSync("pdftotext", ["-layout", path, "-"], { encoding: "utf8" });
}

test.each(["page.svg", "page.pdf.txt", "page"])(
  "--out %s is refused before the input is read",
  async (name) => {
    const outputPath = join(createTempDirectory(), name);
    const { code, stderr } = await runCli(["render", "missing.json", "--out", outputPath]);
    expect(code).toBe(2);
    expect(stderr).toContain(".html, .htm, .png, .pdf");
    expect(existsSync(outputPath)).toBe(false);
  },
);

test.each([
  ["page.HTM", "<!doctype html>"],
  ["page.Png", "\x89PNG"],
  ["page.PDF", "%PDF-"],
])("--out %s writes that format", async (name, signature) => {
  const { outputPath } = await renderFile(createRows(2), name);
  expect(readFileSync(outputPath, "latin1").slice(0, signature.length)).toBe(signature);
});

test.each([
  ["a wide table", createRows(60, 25), 1500],
  ["narrow cells", { layout: [{ row: [0, 1, 2].map(() => createTableCell(createRows(5, 4), 4)) }] }, 60],
  [
    "tables that span pages",
    {
      layout: [
        { row: [createTableCell(createRows(150), 6), createTableCell(createRows(3), 6)] },
        { row: [createTableCell(createRows(70), 12)] },
      ],
    },
    446,
  ],
])("a PDF of %s has every value whole", async (_description, input, expectedCount) => {
  const { outputPath } = await renderFile(input, "page.pdf");
  expect(readPdfText(outputPath).match(/792,91\d,\d{3}/g)).toHaveLength(expectedCount);
});

test("in a PDF, the cell below a text that spans pages does not overlap it", async () => {
  const text = Array.from({ length: 150 }, () => "word ".repeat(30)).join("\n\n");
  const layout = [
    { row: [{ widget: "markdown", span: 6, props: { data: text } }, createTableCell(createRows(1), 6)] },
    { row: [{ widget: "markdown", span: 12, props: { data: "Footer" } }] },
  ];
  const { outputPath } = await renderFile({ layout }, "page.pdf");
  const pdfText = readPdfText(outputPath);
  expect(pdfText.match(/word/g)).toHaveLength(4500);
  expect(pdfText.trim()).toMatch(/792,910,001\s+Footer$/);
});

test("a chart taller than a PDF page is scaled to one, with each label beside its value", async () => {
  const data = Array.from({ length: 60 }, (_, index) => ({
    name: `Long category name ${index}`,
    total: 700 + index,
  }));
  const { outputPath } = await renderFile({ kind: "chart", data, hints: { type: "bar" } }, "page.pdf");
  const pdfText = readPdfText(outputPath);
  expect(pdfText.match(/\f/g)).toHaveLength(1);
  for (const { name, total } of data) expect(pdfText).toMatch(new RegExp(`${name} +${total}`));
});

test("a PNG is widened for a table that cannot wrap", async () => {
  const [row] = createRows(1, 20);
  const lines = [Object.keys(row), Object.keys(row).map(() => "---"), Object.values(row)];
  const data = lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
  const { outputPath, stderr } = await renderFile({ kind: "markdown", data }, "page.png");
  const width = readFileSync(outputPath).readUInt32BE(16);
  expect(width).toBeGreaterThan(1280);
  expect(stderr).toBe(`The page was widened from 960 to ${width} px to fit its content.\n`);
});

test("a PNG of a long table reports its row count", async () => {
  const { stderr, code } = await renderFile(createRows(2000), "page.png");
  expect(code).toBe(0);
  expect(stderr).toMatch(/cut in height.* the first \d{3} of 2,000 rows/);
});

test("a scroll container is shown whole in both directions", async () => {
  const html = '<div style="width:50%;max-height:100px;overflow:auto"><div style="width:500px;height:900px">';
  expect(await capturePage(html)).toMatchObject({ width: 1000, height: 900 });
});

test.each([
  ['<div style="height:20000px">', 16_384, "first 16384 of 20000 px"],
  [
    '<div style="width:50px;overflow:hidden"><div style="width:80px;height:200px">',
    200,
    "only 50 of its 80 px",
  ],
])("content that cannot fit is reported: %s", async (html, height, expectedText) => {
  expect(await capturePage(html)).toEqual({
    width: 600,
    height,
    notes: [expect.stringContaining(expectedText)],
  });
});

test("content wider than any image is refused", async () => {
  await expect(capturePage('<div style="width:20000px;height:9px">')).rejects.toMatchObject({
    code: "PAGE_TOO_WIDE",
  });
});
