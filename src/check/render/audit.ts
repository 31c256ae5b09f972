import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type { AxeResults, RunOptions } from "axe-core";
import { createFinding, type Finding } from "../findings.ts";
import type { MountedWidget } from "./mount.ts";

// These rules apply to the host's page, which provides the title, the language and the landmarks.
const PAGE_RULES = [
  "bypass",
  "document-title",
  "html-has-lang",
  "landmark-one-main",
  "page-has-heading-one",
  "region",
];

const axeOptions: RunOptions = {
  iframes: false,
  preload: false,
  resultTypes: ["violations"],
  rules: Object.fromEntries(PAGE_RULES.map((rule) => [rule, { enabled: false }])),
};

export async function auditAccessibility({ frame, health }: MountedWidget): Promise<Finding[]> {
  const axeSource = await readFile(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
  const expression = `${axeSource};axe.run(document, ${JSON.stringify(axeOptions)}).then((results) => results.violations)`;
  const violations = await health.watch(frame.evaluate<AxeResults["violations"]>(expression));
  return violations.map(({ id, help, helpUrl, nodes }) => {
    const selectors = nodes.slice(0, 3).map((node) => node.target.join(" "));
    const remainder = nodes.length > selectors.length ? ` and ${nodes.length - selectors.length} more` : "";
    const fix = nodes[0]?.failureSummary?.replace(/\s+/g, " ") ?? `See ${helpUrl}`;
    return createFinding("accessibility", `${help} (${id}): ${selectors.join(", ")}${remainder}.`, fix);
  });
}
