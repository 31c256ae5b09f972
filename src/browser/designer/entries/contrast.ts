// WCAG contrast ratios between text and background tokens.

import { inferColorScheme, type Tokens } from "../../../widgets/theme/theme.ts";
import { PRESETS, TOKENS } from "../../../widgets/theme/tokens.ts";

const MIN_CONTRAST_RATIO = 4.5;
const FILL_TOKENS = ["accent", "danger", "success", "warning", "info"];
/** `[text token, background token]` pairs. */
const TOKEN_PAIRS = [
  ["fg", "bg"],
  ...["fg", "muted", ...FILL_TOKENS].map((text) => [text, "surface"]),
  ...FILL_TOKENS.map((fill) => [`${fill}-fg`, fill]),
];
const DEFAULT_TOKENS = Object.fromEntries(TOKENS.map((token) => [token.name, token.default]));

let canvasContext: CanvasRenderingContext2D | null;

/**
 * Returns the RGB value of `layers` composited over white. A canvas parses every CSS colour syntax and blends
 * alpha.
 */
export function flattenColors(...layers: string[]): number[] {
  canvasContext ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  if (!canvasContext) return [0, 0, 0];
  for (const color of ["#fff", ...layers]) {
    canvasContext.fillStyle = color;
    canvasContext.fillRect(0, 0, 1, 1);
  }
  return [...canvasContext.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}

function computeLuminance(rgb: number[]): number {
  const linearize = (channel: number) =>
    channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4;
  const [red = 0, green = 0, blue = 0] = rgb.map((channel) => linearize(channel / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** Returns every token's value under `hostScheme`. A theme that sets its own background overrides that scheme. */
export function resolveTokens(tokens: Tokens, hostScheme: "light" | "dark"): Tokens {
  return {
    ...DEFAULT_TOKENS,
    ...PRESETS[inferColorScheme(tokens) ?? hostScheme],
    ...(tokens.bg && { surface: tokens.bg }),
    ...tokens,
  };
}

/** Returns a warning for each text token whose contrast is below `MIN_CONTRAST_RATIO`, keyed by token name. */
export function getContrastWarnings(tokens: Tokens): Map<string, string> {
  const warnings = new Map<string, string>();
  const themeScheme = inferColorScheme(tokens);
  for (const scheme of themeScheme ? [themeScheme] : (["dark", "light"] as const)) {
    const colors = resolveTokens(tokens, scheme);
    for (const [textToken = "", backgroundToken = ""] of TOKEN_PAIRS) {
      const [foreground = "", background = ""] = [colors[textToken], colors[backgroundToken]];
      if (![foreground, background].every((color) => CSS.supports("color", color) && !color.includes("var(")))
        continue;
      const luminances = [flattenColors(background, foreground), flattenColors(background)].map(
        (rgb) => computeLuminance(rgb) + 0.05,
      );
      const ratio = Math.max(...luminances) / Math.min(...luminances);
      if (ratio >= MIN_CONTRAST_RATIO) continue;
      const schemeSuffix = themeScheme ? "" : ` in a ${scheme} host`;
      const roundedRatio = Math.floor(ratio * 10) / 10;
      warnings.set(
        textToken,
        `${textToken} on ${backgroundToken} has a contrast of ${roundedRatio}:1${schemeSuffix}. Text needs ${MIN_CONTRAST_RATIO}:1.`,
      );
    }
  }
  return warnings;
}
