import { expect, test } from "vitest";
import { checkStyles, serializeStyles, validateInlineStyle } from "../../src/widgets/theme/styles.ts";
import { buildThemeCss, checkTokens } from "../../src/widgets/theme/theme.ts";
import { PRESETS, TOKENS } from "../../src/widgets/theme/tokens.ts";

const light = Object.fromEntries(TOKENS.map((token) => [token.name, token.default]));

function luminance(hex: string): number {
  const channels = [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16) / 255);
  const [red, green, blue] = channels.map((level) =>
    level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

test.each(["light", "dark"])("the %s theme meets WCAG AA, also on fills", (name) => {
  const colors = { ...light, ...PRESETS[name] };
  const fills = ["accent", "danger", "success", "warning", "info"];
  const onPanels = ["fg", "muted", ...fills].flatMap((text) => [
    [text, "bg"],
    [text, "surface"],
  ]);
  for (const pair of [...onPanels, ...fills.map((fill) => [`${fill}-fg`, fill])]) {
    const [darker, lighter] = pair.map((token) => luminance(colors[token]) + 0.05).sort((a, b) => a - b);
    expect(lighter / darker, pair.join(" on ")).toBeGreaterThanOrEqual(4.5);
  }
});

test("the defaults and custom variables are a valid theme", () => {
  expect(TOKENS).toHaveLength(32);
  expect(checkTokens({ ...light, "x-brand-2": "color-mix(in srgb, red, blue)" })).toBeUndefined();
});

test.each([
  ["acent", "red", "UNKNOWN_TOKEN"],
  ["x-Brand", "red", "UNKNOWN_TOKEN"],
  ["radius", 6, "INVALID_TOKEN_VALUE"],
  ...[
    "red; x: y",
    "URL (a)",
    "u\\72l(a)",
    "red /*",
    "rgb(0",
    "'a",
    "'a\n'",
    "image-set('a' 1x)",
    "</style>",
  ].map((value) => ["bg", value, "INVALID_TOKEN_VALUE"]),
])("the token %s: %j is refused", (name, value, reason) => {
  expect(checkTokens({ [name]: value })?.toJSON()).toMatchObject({
    code: "INVALID_TYPE",
    path: `theme.${name}`,
    reason,
  });
  expect(buildThemeCss({ [name]: value, spacing: "1px" })).toBe(
    ':root, :root[data-theme="dark"] { --wg-spacing: 1px; }',
  );
});

test.each([
  [{ bg: "#101010" }, ["color-scheme: dark", "--wg-fg: #e5e9f0", "--wg-surface: #101010"]],
  [{ bg: "#fdf6e3" }, ["color-scheme: light", "--wg-fg: #1f2430", "--wg-surface: #fdf6e3"]],
  [{ bg: "navy", fg: "white" }, ["color-scheme: dark"]],
  [{}, ["color-scheme: light", "--wg-bg: #ffffff"]],
])("the theme %j brings the colours that suit it", (tokens, expected) => {
  for (const declaration of expected) expect(buildThemeCss(tokens)).toContain(declaration);
});

test.each([
  "body",
  ".wg-a, p",
  "p:not(.wg-a)",
  "[class='.wg-a']",
  "~ .wg-a",
  ".wg-a > b",
  ".wg-a[",
  "@media .wg-a",
])("the selector %s is refused and never printed", (selector) => {
  const styles = { [selector]: { color: "red" } };
  expect(checkStyles(styles).map(({ path }) => path)).toEqual([`styles.${selector}`]);
  expect(serializeStyles(styles)).toBe("");
});

test("each bad declaration has its path, and the rest is printed", () => {
  const styles = { ".wg-a:is(b, i), .wg-b": { gap: "var(--wg-spacing)", "a:b": "c", background: "url(a)" } };
  expect(checkStyles(styles, "at").map(({ path }) => path.split(".").at(-1))).toEqual(["a:b", "background"]);
  expect(serializeStyles(styles)).toBe(".wg-a:is(b, i), .wg-b { gap: var(--wg-spacing); }");
});

test("a style attribute obeys the same rules", () => {
  expect(validateInlineStyle("color: red; width: calc(50% - 1px);")).toBeUndefined();
  expect(validateInlineStyle("color: red; background: url(a)")).toMatch(
    /"background" must not contain "url\("/,
  );
});
