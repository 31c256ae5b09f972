import type { Kind } from "../../src/widgets/kind.ts";
import { builtInKinds } from "../../src/widgets/kinds/index.ts";
import { TOKENS } from "../../src/widgets/theme/tokens.ts";
import { formatCode, formatPage, formatTable, joinBlocks } from "./markdown.ts";

function renderKindSection({
  descriptor: { kind, description, dataShape, dataExample, hints = {} },
  size,
}: Kind): string {
  return joinBlocks(
    `## ${kind}`,
    description,
    `Data: ${dataShape}`,
    `\`\`\`json\n${JSON.stringify(dataExample)}\n\`\`\``,
    formatTable(
      ["Hint", "Meaning"],
      Object.entries(hints).map(([hint, meaning]) => [formatCode(hint), meaning]),
    ),
    `Its size in a dashboard is ${formatCode(size)}.`,
  );
}

export function renderKindsPage(): string {
  const intro =
    "The built-in kinds, as `list_widgets` describes them. [Widgets](../widgets.md) and [charts](../charts.md) explain how they behave.";
  return formatPage("Widget kinds", intro, ...[...builtInKinds.values()].map(renderKindSection));
}

export function renderTokensPage(): string {
  const rows = TOKENS.map((token) => [
    formatCode(token.name),
    token.type,
    formatCode(token.default),
    token.use,
  ]);
  return formatPage(
    "Theme tokens",
    "See [themes](../themes.md) for how to set them.",
    formatTable(["Token", "Type", "Light default", "Use"], rows),
  );
}
