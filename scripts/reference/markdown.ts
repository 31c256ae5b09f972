/** In a table cell, `|` would end the cell and `<name>` would be parsed as an HTML tag. */
function escapeTableCell(text: string): string {
  const escapeOutsideCode = (part: string, index: number) =>
    index % 2 ? part : part.replaceAll("<", "&lt;");
  return text.split("`").map(escapeOutsideCode).join("`").replaceAll("|", "\\|").replace(/\s+/g, " ");
}

export function formatTable(header: string[], rows: string[][]): string {
  if (rows.length === 0) return "";
  return [header, header.map(() => "---"), ...rows]
    .map((row) => `| ${row.map(escapeTableCell).join(" | ")} |`)
    .join("\n");
}

export function formatCode(text: string): string {
  return `\`${text}\``;
}

export function joinBlocks(...parts: string[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function formatPage(title: string, ...parts: string[]): string {
  return `${joinBlocks("<!-- Generated from the code by `npm run docs`. -->", `# ${title}`, ...parts)}\n`;
}
