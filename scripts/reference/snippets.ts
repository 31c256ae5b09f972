import { readFileSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "../project.js";

const SNIPPET = /^(<!-- (examples\/\S+) -->\n```\w*\n)[\s\S]*?^```$/gm;

/** Fills each code block that follows a comment naming a file in examples/ with that file, which a test runs. */
export function embedSnippets(page: string): string {
  return page.replace(
    SNIPPET,
    (_block, opening, file) => `${opening}${readFileSync(join(projectRoot, file), "utf8")}\`\`\``,
  );
}
