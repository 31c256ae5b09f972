import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { listFiles } from "../../scripts/project.js";

const pages = ["README.md", ...listFiles("docs", /\.md$/)];

function listAnchors(file: string) {
  const headings = [...readFileSync(file, "utf8").matchAll(/^#+ (.+)$/gm)];
  return headings.map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w\- ]/g, "")
      .replaceAll(" ", "-"),
  );
}

test.each(pages)("the links of %s resolve", (page) => {
  const prose = readFileSync(page, "utf8").replace(/```[\s\S]*?```|`[^`\n]*`/g, "");
  const brokenLinks = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(
    ([, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      return !existsSync(file) || (anchor && !listAnchors(file).includes(anchor));
    },
  );
  expect(brokenLinks.map(([link]) => link)).toEqual([]);
});

test("the README lists every page", () => {
  const readme = readFileSync("README.md", "utf8");
  expect(pages.slice(1).filter((page) => !readme.includes(`(${page})`))).toEqual([]);
});
