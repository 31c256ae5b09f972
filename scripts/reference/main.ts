// Writes docs/reference/ and the docs' snippets from the code. With --check it only reports stale files.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { listFiles, projectRoot } from "../project.js";
import { renderCommandsPage, renderSettingsPage } from "./commands.ts";
import { renderFindingsPage } from "./findings.ts";
import { renderKindsPage, renderTokensPage } from "./kinds.ts";
import { embedSnippets } from "./snippets.ts";
import { renderToolsPage } from "./tools.ts";

process.chdir(projectRoot);
mkdirSync("docs/reference", { recursive: true });

const handwrittenPages = ["README.md", ...listFiles("docs", /^docs\/[^/]+\.md$/)];
const pages = {
  ...Object.fromEntries(handwrittenPages.map((file) => [file, embedSnippets(readFileSync(file, "utf8"))])),
  "docs/reference/tools.md": renderToolsPage(),
  "docs/reference/kinds.md": renderKindsPage(),
  "docs/reference/tokens.md": renderTokensPage(),
  "docs/reference/findings.md": renderFindingsPage(),
  "docs/reference/commands.md": renderCommandsPage(),
  "docs/reference/settings.md": renderSettingsPage(),
};

for (const [file, text] of Object.entries(pages)) {
  if (existsSync(file) && readFileSync(file, "utf8") === text) continue;
  if (process.argv.includes("--check")) {
    console.error(`${file} is stale. Run: npm run docs`);
    process.exitCode = 1;
  } else writeFileSync(file, text);
}
