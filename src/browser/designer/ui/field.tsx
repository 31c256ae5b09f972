import type { ComponentChildren } from "preact";
import { useId, useState } from "preact/hooks";
import { describeInvalidJson, isInvalidJson } from "../invalid-json.ts";
import { parseJsonText } from "../json-text.ts";

interface BaseFieldProps {
  label: string;
  help?: string;
  error?: string;
  placeholder?: string;
  /** Autocomplete options: values, or values with labels. */
  suggestions?: readonly (string | { value: string; label: string })[];
  /** Renders an auto-sizing monospace textarea. */
  isCode?: boolean;
}

interface FieldProps extends BaseFieldProps {
  value: string;
  required?: boolean;
  "data-invalid-json"?: true;
  type?: "password" | "number";
  /** Rendered before the input, such as a colour swatch. */
  prefix?: ComponentChildren;
  onChange(value: string): void;
}

export function Field({
  label,
  help,
  error,
  suggestions,
  isCode,
  prefix,
  onChange,
  type,
  ...rest
}: FieldProps) {
  const id = useId();
  const attributes = {
    ...rest,
    id,
    spellcheck: false,
    autocomplete: type === "password" ? "new-password" : "off",
    "aria-invalid": Boolean(error),
    "aria-describedby": `${id}-note`,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onChange(currentTarget.value),
  };
  const options =
    suggestions?.map((suggestion) => (typeof suggestion === "string" ? { value: suggestion } : suggestion)) ??
    [];
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <div class="control">
        {prefix}
        {isCode && <textarea {...attributes} rows={1} />}
        {!isCode && !type && <input {...attributes} list={options.length > 0 ? `${id}-list` : undefined} />}
        {type === "password" && <input {...attributes} type="password" />}
        {type === "number" && <input {...attributes} type="number" step="any" />}
      </div>
      <datalist id={`${id}-list`}>
        {options.map((option) => (
          <option key={option.value} {...option} />
        ))}
      </datalist>
      <small id={`${id}-note`} class={error ? "error" : "muted"} role={error ? "alert" : undefined}>
        {error ?? help}
      </small>
    </div>
  );
}

/** Free text may begin with a bracket too, as a Markdown link or a data shape does. */
const JSON_START_IN_TEXT = /^\s*(\{\s*("|$)|\[\s*(["{[\d]|$))/;
const JSON_START = /^\s*[[{]/;

/** Returns the JSON value of `text`. If there is none, returns `InvalidJson` if it matches `jsonStart`, or else `text`. */
function parseFieldText(text: string, jsonStart: RegExp): unknown {
  const { value, syntaxError } = parseJsonText(text);
  if (!syntaxError) return value;
  return jsonStart.test(text) ? { $invalidJson: text } : text;
}

function formatFieldValue(value: unknown, jsonStart: RegExp): string {
  if (isInvalidJson(value)) return value.$invalidJson;
  const isPlainText = typeof value === "string" && parseFieldText(value, jsonStart) === value;
  return isPlainText ? value : (JSON.stringify(value) ?? "");
}

interface ValueFieldProps extends BaseFieldProps {
  value: unknown;
  /** Whether the value may be prose, in which a leading bracket need not start JSON. */
  allowsFreeText?: boolean;
  onChange(value: unknown): void;
}

/** A field for any JSON value. Blank text is `undefined`. */
export function ValueField({ value, allowsFreeText, onChange, ...rest }: ValueFieldProps) {
  const [typedText, setTypedText] = useState("");
  const jsonStart = allowsFreeText ? JSON_START_IN_TEXT : JSON_START;
  const formatted = formatFieldValue(value, jsonStart);
  const text =
    formatFieldValue(parseFieldText(typedText, jsonStart), jsonStart) === formatted ? typedText : formatted;
  function handleChange(text: string): void {
    setTypedText(text);
    onChange(parseFieldText(text, jsonStart));
  }
  return (
    <Field
      {...rest}
      {...(isInvalidJson(value) && { error: describeInvalidJson(value), "data-invalid-json": true })}
      value={text}
      onChange={handleChange}
    />
  );
}

interface SelectProps {
  label: string;
  value: string;
  /** `[value, label]` pairs. */
  options: (readonly [string, string])[];
  /** Exposes `label` to screen readers only. */
  isLabelHidden?: boolean;
  onChange(value: string): void;
}

export function Select({ label, value, options, isLabelHidden, onChange }: SelectProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={isLabelHidden ? "unseen" : undefined}>
        {label}
      </label>
      <select id={id} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
        {options.map(([option, name]) => (
          <option key={option} value={option}>
            {name}
          </option>
        ))}
      </select>
    </div>
  );
}

interface CheckboxGroupProps<Value> {
  label: string;
  /** Maps each value to its description. */
  options: Record<Value & string, string>;
  value: Value[];
  onChange(value: Value[]): void;
}

export function CheckboxGroup<Value extends string>({
  label,
  options,
  value,
  onChange,
}: CheckboxGroupProps<Value>) {
  const toggleOption = (option: Value) =>
    onChange(value.includes(option) ? value.filter((selected) => selected !== option) : [...value, option]);
  return (
    <fieldset class="choices">
      <legend>{label}</legend>
      {(Object.keys(options) as Value[]).map((option) => (
        <label key={option}>
          <input type="checkbox" checked={value.includes(option)} onChange={() => toggleOption(option)} />
          <span>
            {option} <small class="muted">{options[option]}</small>
          </span>
        </label>
      ))}
    </fieldset>
  );
}
