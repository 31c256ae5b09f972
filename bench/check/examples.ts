/**
 * The official example servers that need no network, with a text that each one's rendered widget contains.
 * The system monitor is left out: it never stops changing, so the baseline would always time out.
 */
export const examples = [
  { name: "basic-vanillajs", toolName: "get-time", expectedText: "Server Time" },
  { name: "basic-react", toolName: "get-time", expectedText: "Server Time" },
  { name: "budget-allocator", toolName: "get-budget-data", expectedText: "Marketing" },
  { name: "cohort-heatmap", toolName: "get-cohort-data", expectedText: "M0" },
  { name: "customer-segmentation", toolName: "get-customer-data", expectedText: "Enterprise" },
  { name: "scenario-modeler", toolName: "get-scenario-data", expectedText: "MRR" },
] as const;

export type Example = (typeof examples)[number];

/** A render that failed fast must not be counted. */
export function assertRendered(example: Example, output: string): void {
  if (!output.includes(example.expectedText))
    throw new Error(`${example.name} did not render: ${output.slice(0, 500)}`);
}
