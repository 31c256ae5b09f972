// One control of a form, and the conversion between its text and its field's value.
import { useLayoutEffect, useRef } from "preact/hooks";
import { BLANK_LABEL, type FormField, formatFieldValue } from "../../../widgets/kinds/form/fields.ts";

/** The reader's input in a control, before it is applied. */
export interface Draft {
  text: string;
  /** True if the input is not a valid value yet, such as a date without a year. */
  isIncomplete: boolean;
}

const ISO_DAY = /^\d{4}-\d\d-\d\d$/;
/** While its year is being typed, a date passes through the years 1, 19 and 199. */
const COMPLETE_DATE = /^[1-9]\d{3}-/;

/** Returns the field's type, or `text` if a control of that type could not display the applied value. */
function getControlType({ type, value }: FormField): FormField["type"] {
  if (value === undefined || type === "select") return type;
  if (type === "checkbox") return typeof value === "boolean" ? type : "text";
  const text = formatFieldValue(value);
  if (type === "date") return ISO_DAY.test(text) && new Date(text).toJSON()?.startsWith(text) ? type : "text";
  return type === "number" && /^-?\d+(\.\d+)?(e[+-]?\d+)?$/.test(text) ? type : "text";
}

/** A select's option values are JSON, so that the number 2024 and the string "2024" keep their types. */
export function formatControlText(field: FormField): string {
  const { value } = field;
  const type = getControlType(field);
  if (type === "checkbox") return value === true ? "true" : "";
  if (value === undefined) return "";
  return type === "select" ? JSON.stringify(value) : formatFieldValue(value);
}

export function parseControlText(field: FormField, text: string): unknown {
  if (text === formatControlText(field)) return field.value;
  if (text === "") return undefined;
  if (field.type === "select") return JSON.parse(text);
  if (field.type === "checkbox") return text === "true";
  if (!Array.isArray(field.value)) return parseScalar(field, text);
  // A list is displayed with commas, so it is edited with them.
  const items = text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
  return items.map((item) => (item === BLANK_LABEL ? null : parseScalar(field, item)));
}

function parseScalar(field: FormField, text: string): string | number {
  // A long integer stays text, so that it keeps every digit.
  const isNumber = field.type === "number" && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER;
  return isNumber ? Number(text) : text;
}

interface ControlProps {
  field: FormField;
  draft: Draft | undefined;
  /** Marks a control that does not show the applied value. */
  pendingLabel?: string;
  /** The label of a select's empty option. */
  emptyLabel: string;
  isDisabled?: boolean;
  /** `isTyping`: the reader used the keyboard in a text, number or date input, so more keys may follow. */
  onEdit(draft: Draft, isTyping: boolean): void;
  onBlur?(): void;
}

/** The input is uncontrolled while there is a draft: setting its value would reset a partly typed date or number. */
function Input({ field, draft, isDisabled, onEdit, onBlur }: ControlProps) {
  const ref = useRef<HTMLInputElement>(null);
  const isKeyDown = useRef(false);
  const type = getControlType(field);
  const appliedText = formatControlText(field);

  useLayoutEffect(() => {
    const input = ref.current;
    if (input && !draft && (input.value !== appliedText || input.validity.badInput))
      input.value = appliedText;
  }, [draft, appliedText]);

  function readInput({ value, validity }: HTMLInputElement, isTyping: boolean): void {
    const isIncomplete = validity.badInput || (type === "date" && value !== "" && !COMPLETE_DATE.test(value));
    const previous = draft ?? { text: appliedText, isIncomplete: false };
    if (value !== previous.text || isIncomplete !== previous.isIncomplete)
      onEdit({ text: value, isIncomplete }, isTyping);
  }

  return (
    <input
      ref={ref}
      class="wg-input"
      {...({ type } as { type: "text" })}
      aria-label={field.label}
      required={field.required}
      disabled={isDisabled}
      step={type === "number" ? "any" : undefined}
      // Without `max`, the year accepts six digits.
      max={type === "date" ? "9999-12-31" : undefined}
      placeholder={field.placeholder}
      onInput={(event) => readInput(event.currentTarget, type !== "date" || isKeyDown.current)}
      onKeyDown={() => {
        isKeyDown.current = true;
      }}
      // A date fires no input event while its value stays empty, as when its last part is cleared.
      onKeyUp={(event) => {
        isKeyDown.current = false;
        readInput(event.currentTarget, true);
      }}
      onBlur={() => {
        isKeyDown.current = false;
        onBlur?.();
      }}
    />
  );
}

export function Control(props: ControlProps) {
  const { field, draft, pendingLabel, emptyLabel, isDisabled, onEdit } = props;
  const { label, required, placeholder, options } = field;
  const type = getControlType(field);
  const text = draft?.text ?? formatControlText(field);
  const selectValue = (selectedText: string) => onEdit({ text: selectedText, isIncomplete: false }, false);
  const pendingMark = pendingLabel && <span class="wg-form-pending">{pendingLabel}</span>;
  if (type === "checkbox") {
    return (
      <label class="wg-form-check" data-pending={pendingLabel}>
        <input
          type="checkbox"
          aria-label={label}
          required={required}
          disabled={isDisabled}
          checked={text !== ""}
          onChange={(event) => selectValue(event.currentTarget.checked ? "true" : "")}
        />
        {label}
        {pendingMark}
      </label>
    );
  }
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: either branch is a control
    <label class="wg-form-field" data-pending={pendingLabel}>
      <span class="wg-form-label">
        {label}
        {pendingMark}
      </span>
      {type === "select" ? (
        <select
          class="wg-input"
          aria-label={label}
          required={required}
          disabled={isDisabled}
          value={text}
          onInput={(event) => selectValue(event.currentTarget.value)}
        >
          <option value="">{placeholder ?? (required ? "Choose…" : emptyLabel)}</option>
          {options.map(({ value, label }) => (
            <option key={JSON.stringify(value)} value={JSON.stringify(value)}>
              {label}
            </option>
          ))}
        </select>
      ) : (
        <Input {...props} />
      )}
    </label>
  );
}
