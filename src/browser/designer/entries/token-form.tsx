// The theme form: one field for each token, with a colour picker or slider where its type has one.
import { getAtPath, isRecord } from "../../../common/json.ts";
import { TOKENS } from "../../../widgets/theme/tokens.ts";
import { useColorScheme, useQuery } from "../hooks.ts";
import { Field, Select } from "../ui/field.tsx";
import { findErrorMessage } from "../ui/form.tsx";
import { Warning } from "../ui/page.tsx";
import { flattenColors, getContrastWarnings, resolveTokens } from "./contrast.ts";
import type { EntryFormProps } from "./entry.ts";

type Token = (typeof TOKENS)[number];

const TOKEN_GROUPS: Record<string, (token: Token) => boolean> = {
  Colours: ({ type }) => type === "color",
  Type: ({ name }) => /^(font|line)-/.test(name),
  "Shape and space": ({ name, type }) => type !== "color" && !/^(font|line)-/.test(name),
};

const SUGGESTIONS: Partial<Record<Token["type"], string[]>> = {
  "font-family": [
    "system-ui, sans-serif",
    "Georgia, serif",
    "ui-rounded, sans-serif",
    "ui-monospace, monospace",
  ],
  shadow: ["none", "0 1px 3px rgba(0, 0, 0, 0.12)", "0 8px 24px rgba(0, 0, 0, 0.16)"],
};

function getSliderRange({ type, default: defaultValue }: Token) {
  if (type === "font-weight") return { min: 100, max: 900, step: 100, unit: "" };
  if (type === "number") return { min: 1, max: 2, step: 0.05, unit: "" };
  return (
    type === "dimension" && {
      min: 0,
      max: Math.max(8, Number.parseFloat(defaultValue) * 3),
      step: 1,
      unit: "px",
    }
  );
}

function TokenControl({
  token,
  value,
  onChange,
}: {
  token: Token;
  value: string;
  onChange(value: string): void;
}) {
  if (token.type === "color") {
    const hex = flattenColors(value).map((channel) => channel.toString(16).padStart(2, "0"));
    return (
      <input
        type="color"
        aria-label={`Pick ${token.name}`}
        value={`#${hex.join("")}`}
        onInput={({ currentTarget }) => onChange(currentTarget.value)}
      />
    );
  }
  const range = getSliderRange(token);
  if (!range) return null;
  const { unit, ...bounds } = range;
  return (
    <input
      type="range"
      aria-label={`Adjust ${token.name}`}
      {...bounds}
      value={Number.parseFloat(value)}
      onInput={({ currentTarget }) => onChange(currentTarget.value + unit)}
    />
  );
}

export function TokenForm({ value, problems, onChange }: EntryFormProps) {
  const themes = useQuery("themes", {}).data ?? [];
  const readText = (...path: string[]) => String(getAtPath(value, path) ?? "");
  const rawTokens = getAtPath(value, ["tokens"]);
  const ownTokens = Object.keys(isRecord(rawTokens) ? rawTokens : {}).map((name) => [
    name,
    readText("tokens", name),
  ]);
  const tokens = {
    ...themes.find(({ name }) => name === readText("extends"))?.tokens,
    ...Object.fromEntries(ownTokens),
  };
  const resolvedTokens = resolveTokens(tokens, useColorScheme());
  const warnings = getContrastWarnings(tokens);
  const baseThemeOptions = themes
    .filter(({ name }) => name !== readText("name"))
    .map(({ name }) => [name, name] as const);

  function renderField(token: Token) {
    const { name, type, use } = token;
    const setToken = (text: string) => onChange(["tokens", name], text || undefined);
    return (
      <div key={name} class="token">
        <Field
          label={name}
          help={use}
          value={readText("tokens", name)}
          placeholder={resolvedTokens[name]}
          suggestions={SUGGESTIONS[type]}
          error={findErrorMessage(problems, `tokens.${name}`)}
          prefix={<TokenControl token={token} value={resolvedTokens[name] ?? ""} onChange={setToken} />}
          onChange={setToken}
        />
        {warnings.has(name) && <Warning>{warnings.get(name)}</Warning>}
      </div>
    );
  }

  return (
    <div class="stack padded">
      <div class="columns">
        <Field
          label="Name"
          value={readText("name")}
          error={findErrorMessage(problems, "name")}
          onChange={(name) => onChange(["name"], name)}
        />
        <Select
          label="Extends"
          value={readText("extends")}
          options={[["", "Nothing"], ...baseThemeOptions]}
          onChange={(base) => onChange(["extends"], base || undefined)}
        />
      </div>
      {Object.entries(TOKEN_GROUPS).map(([title, isInGroup]) => (
        <div key={title}>
          <h3>{title}</h3>
          {TOKENS.filter(isInGroup).map(renderField)}
        </div>
      ))}
    </div>
  );
}
