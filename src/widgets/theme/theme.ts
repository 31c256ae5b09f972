import type { ErrorCode } from "../../common/error-codes.ts";
import { Refusal } from "../../common/errors.ts";
import { isRecord } from "../../common/json.ts";
import { formatSuggestion } from "../../common/suggestions.ts";
import { validateCssValue } from "./styles.ts";
import { PRESETS, TOKENS } from "./tokens.ts";

/** Whether a colour is nearer to black than to white. It reads hex, `rgb()` and `hsl()`. */
function isDark(color = ""): boolean | undefined {
  const text = color.trim().toLowerCase();
  if (text === "black" || text === "white") return text === "black";
  const numbers = text.match(/[\d.]+/g)?.map(Number) ?? [];
  if (text.startsWith("hsl")) return (numbers[2] ?? 100) < 50;

  const hex = /^#([0-9a-f]{3,8})$/.exec(text)?.[1];
  const pairs = hex && (hex.length < 6 ? hex.replace(/./g, "$&$&") : hex).match(/../g);
  if (!pairs && !text.startsWith("rgb")) return undefined;
  const [red = 0, green = 0, blue = 0] = pairs ? pairs.map((pair) => Number.parseInt(pair, 16)) : numbers;
  return 0.299 * red + 0.587 * green + 0.114 * blue < 128;
}

/** Returns the color scheme that `tokens` imply, or `undefined` if they set no background or text color. */
export function inferColorScheme(tokens: Record<string, string>): "light" | "dark" | undefined {
  if (Object.keys(tokens).length === 0) return "light";
  const background = tokens.surface ?? tokens.bg;
  if (background === undefined && tokens.fg === undefined) return undefined;
  return (isDark(background) ?? isDark(tokens.fg) === false) ? "dark" : "light";
}

/** Bare token names to CSS values. */
export type Tokens = Record<string, string>;

const CUSTOM_NAME = /^x-[a-z0-9][a-z0-9-]*$/;
const DEFAULTS = new Map(TOKENS.map((token) => [token.name, token.default]));
const LIGHT_COLORS = Object.keys(PRESETS.dark).map((name) => [name, DEFAULTS.get(name) ?? ""] as const);

export const TOKEN_RULES =
  'A theme maps bare token names to CSS strings ("6px", not 6). Token t becomes the variable --wg-t, and ' +
  "names like x-brand add variables of your own. A value must not contain ; { } < > @, a backslash, a " +
  "comment, url(, image-set( or expression(, nor leave a bracket or quote open. Unset tokens keep their defaults.";

const isToken = (name: string) => DEFAULTS.has(name) || CUSTOM_NAME.test(name);

function validateToken(name: string, value: unknown): { reason: string; message: string } | undefined {
  if (!isToken(name)) {
    const advice = formatSuggestion(name.replace(/^--wg-/, ""), DEFAULTS.keys());
    const message = `Unknown theme token "${name}".${advice} Use a name from list_theme_tokens, or x-<name> for your own.`;
    return { reason: "UNKNOWN_TOKEN", message };
  }
  const problem = validateCssValue(value);
  return problem
    ? { reason: "INVALID_TOKEN_VALUE", message: `Theme token "${name}" ${problem}.` }
    : undefined;
}

/** Returns an error if `tokens` is invalid. Its `reason` distinguishes an unknown name from an invalid value. */
export function checkTokens(
  tokens: unknown,
  path = "theme",
  code: ErrorCode = "INVALID_TYPE",
): Refusal | undefined {
  if (!isRecord(tokens))
    return new Refusal(code, { path, message: `"${path}" must be an object of token → CSS string.` });
  for (const [name, value] of Object.entries(tokens)) {
    const problem = validateToken(name, value);
    if (problem)
      return new Refusal(code, {
        path: `${path}.${name}`,
        message: problem.message,
        details: { reason: problem.reason },
      });
  }
  return undefined;
}

/** Notes on the `var(--wg-…)` in a text that no theme sets, and that have no fallback. */
export function findUnknownVariables(text: string): string[] {
  const names = [...text.matchAll(/var\(\s*--wg-([\w-]{1,60})\s*\)/g)].map(([, name = ""]) => name);
  return [...new Set(names)]
    .filter((name) => !isToken(name))
    .map(
      (name) =>
        `var(--wg-${name}) is not a theme token. list_theme_tokens has them.${formatSuggestion(name, DEFAULTS.keys())}`,
    );
}

function serializeVariables(tokens: readonly (readonly [string, string])[]): string {
  return tokens.map(([name, value]) => `--wg-${name}: ${value};`).join(" ");
}

/**
 * A theme as CSS. One that sets its own background also gets the unset colours of the scheme that suits it:
 * those of the host could be white text on a white panel.
 */
export function buildThemeCss(tokens: Tokens): string {
  const safe = Object.entries(tokens).filter(([name, value]) => !validateToken(name, value));
  const validTokens = Object.fromEntries(safe);
  if (validTokens.bg && !validTokens.surface) safe.push(["surface", validTokens.bg]);

  const rules: string[] = [];
  const scheme = inferColorScheme(validTokens);
  if (scheme) {
    const colors = scheme === "dark" ? Object.entries(PRESETS.dark) : LIGHT_COLORS;
    const unset = colors.filter(([name]) => !safe.some(([set]) => set === name));
    rules.push(`:root { color-scheme: ${scheme}; ${serializeVariables(unset)} }`);
  }
  if (safe.length > 0) rules.push(`:root, :root[data-theme="dark"] { ${serializeVariables(safe)} }`);
  return rules.join("\n");
}
