import type { McpUiHostContext, McpUiStyles } from "@modelcontextprotocol/ext-apps/app-bridge";

export type Theme = "light" | "dark";

/** The background color of the host page, by theme. */
export const surfaceColors = { light: "#ffffff", dark: "#16181d" };

/** Light and dark values of the background, the text and the border of each role. */
const COLORS = {
  primary: [`${surfaceColors.light}, ${surfaceColors.dark}`, "#16181d, #f3f4f6", "#d1d5db, #3f4450"],
  secondary: ["#f6f7f9, #1f2229", "#4b5563, #c2c7d0", "#e5e7eb, #30343d"],
  tertiary: ["#eceef2, #2a2e37", "#5f6775, #a3aab6", "#f0f1f4, #262a32"],
  inverse: ["#16181d, #f3f4f6", "#ffffff, #16181d", "#3f4450, #d1d5db"],
  ghost: ["transparent, transparent", "#5f6775, #a3aab6", "transparent, transparent"],
  info: ["#eff6ff, #172a4a", "#1d4ed8, #93c5fd", "#93c5fd, #2f5aa8"],
  danger: ["#fef2f2, #421a1a", "#b91c1c, #fca5a5", "#fca5a5, #9b2f2f"],
  success: ["#f0fdf4, #12321f", "#166534, #86efac", "#86efac, #237544"],
  warning: ["#fffbeb, #3b2a0c", "#92400e, #fcd34d", "#fcd34d, #8a6412"],
  disabled: ["#f3f4f6, #23262e", "#9ca3af, #6b7280", "#e5e7eb, #30343d"],
};

const FONT_SIZES = {
  text: { xs: 12, sm: 14, md: 16, lg: 18 },
  heading: { xs: 12, sm: 14, md: 16, lg: 20, xl: 24, "2xl": 28, "3xl": 36 },
};

const OTHER_VARIABLES = {
  "--font-sans": 'system-ui, -apple-system, "Segoe UI", sans-serif',
  "--font-mono": "ui-monospace, Menlo, Consolas, monospace",
  "--font-weight-normal": "400",
  "--font-weight-medium": "500",
  "--font-weight-semibold": "600",
  "--font-weight-bold": "700",
  "--border-radius-xs": "2px",
  "--border-radius-sm": "4px",
  "--border-radius-md": "8px",
  "--border-radius-lg": "10px",
  "--border-radius-xl": "14px",
  "--border-radius-full": "9999px",
  "--border-width-regular": "1px",
  "--shadow-hairline": "0 0 0 1px rgb(0 0 0 / 0.05)",
  "--shadow-sm": "0 1px 2px rgb(0 0 0 / 0.08)",
  "--shadow-md": "0 4px 8px rgb(0 0 0 / 0.1)",
  "--shadow-lg": "0 12px 24px rgb(0 0 0 / 0.14)",
};

/** All 76 style variables of the specification. */
function createStyleVariables(): McpUiStyles {
  const variables: Record<string, string> = { ...OTHER_VARIABLES };
  for (const [role, [background, text, border]] of Object.entries(COLORS)) {
    variables[`--color-background-${role}`] = `light-dark(${background})`;
    variables[`--color-text-${role}`] = `light-dark(${text})`;
    variables[`--color-border-${role}`] = `light-dark(${border})`;
    if (!["tertiary", "ghost", "disabled"].includes(role)) {
      variables[`--color-ring-${role}`] = `light-dark(${text})`;
    }
  }
  for (const [family, sizes] of Object.entries(FONT_SIZES)) {
    for (const [size, pixels] of Object.entries(sizes)) {
      variables[`--font-${family}-${size}-size`] = `${pixels}px`;
      variables[`--font-${family}-${size}-line-height`] = family === "text" ? "1.5" : "1.25";
    }
  }
  return variables as McpUiStyles;
}

/** Creates a complete host context for an inline frame of `width` pixels, whose height follows its content. */
export function createHostContext(theme: Theme, width: number): McpUiHostContext {
  return {
    theme,
    styles: { variables: createStyleVariables() },
    displayMode: "inline",
    availableDisplayModes: ["inline", "fullscreen"],
    containerDimensions: { width },
    locale: "en-US",
    timeZone: "UTC",
    userAgent: "vitrine",
    platform: "web",
    deviceCapabilities: { touch: false, hover: true },
    safeAreaInsets: { top: 0, right: 0, bottom: 0, left: 0 },
  };
}
