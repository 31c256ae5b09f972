interface TokenDefinition {
  name: string;
  /** Its value in the light theme. */
  default: string;
  type: "color" | "dimension" | "font-family" | "font-weight" | "number" | "shadow";
  use: string;
}

type TokenRow = [name: string, type: TokenDefinition["type"], light: string, use: string, dark?: string];

// css/tokens.css states the same values for the browser, and a test holds the two together.
const TOKEN_ROWS: TokenRow[] = [
  ["bg", "color", "#ffffff", "Page background", "#0f131c"],
  ["surface", "color", "#ffffff", "Panel background; follows bg when unset", "#161b26"],
  ["fg", "color", "#1f2430", "Main text", "#e5e9f0"],
  ["muted", "color", "#6b7280", "Labels and secondary text", "#8b93a7"],
  ["accent", "color", "#2563eb", "Links, focus rings and highlights", "#7aa2f7"],
  ["accent-fg", "color", "#ffffff", "Text on an accent fill", "#0f131c"],
  ["border", "color", "#e2e8f0", "Edges and rules", "#2a3140"],
  ["border-width", "dimension", "1px", "Width of edges and rules"],
  ["radius", "dimension", "6px", "Corners of controls and images; panels scale from it"],
  ["radius-sm", "dimension", "3px", "Corners of small parts, such as inline code"],
  ["radius-lg", "dimension", "12px", "Corners of large parts, such as hero images"],
  ["spacing", "dimension", "8px", "The usual gap"],
  ["spacing-sm", "dimension", "4px", "A tight gap"],
  ["spacing-lg", "dimension", "16px", "Panel padding and the gap between widgets"],
  ["font-family", "font-family", "system-ui, -apple-system, 'Segoe UI', sans-serif", "Body text"],
  ["font-mono", "font-family", "ui-monospace, SFMono-Regular, Menlo, monospace", "Code and JSON"],
  ["font-size", "dimension", "14px", "Body text"],
  ["font-size-sm", "dimension", "12px", "Captions, column headers and badges"],
  ["font-size-lg", "dimension", "18px", "Titles scale from it"],
  ["font-weight-bold", "font-weight", "600", "Titles and emphasis"],
  ["line-height", "number", "1.45", "Leading of body text"],
  ["shadow", "shadow", "0 1px 3px rgba(0, 0, 0, 0.12)", "Panel shadow", "0 1px 3px rgba(0, 0, 0, 0.6)"],
  ["danger", "color", "#b91c1c", "Failures and falls", "#f0a3a3"],
  ["success", "color", "#15803d", "Successes and rises", "#8fd19e"],
  ["warning", "color", "#b45309", "Things that need attention", "#e8b878"],
  ["info", "color", "#0369a1", "Neutral notices and work in progress", "#7cc4e8"],
  ["danger-fg", "color", "#ffffff", "Text on a danger fill", "#0f131c"],
  ["success-fg", "color", "#ffffff", "Text on a success fill", "#0f131c"],
  ["warning-fg", "color", "#ffffff", "Text on a warning fill", "#0f131c"],
  ["info-fg", "color", "#ffffff", "Text on an info fill", "#0f131c"],
  ["avatar-size", "dimension", "32px", "Side of an avatar image"],
  ["thumb-size", "dimension", "48px", "Side of a thumbnail image"],
];

export const TOKENS: TokenDefinition[] = TOKEN_ROWS.map(([name, type, light, use]) => ({
  name,
  default: light,
  type,
  use,
}));

export const PRESETS: Record<"light" | "dark", Record<string, string>> = {
  light: {},
  dark: Object.fromEntries(TOKEN_ROWS.flatMap(([name, , , , dark]) => (dark ? [[name, dark]] : []))),
};
