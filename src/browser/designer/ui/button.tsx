import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon.tsx";

interface ButtonProps {
  variant?: "primary" | "danger" | "quiet";
  icon?: IconName;
  /** The accessible name, for an icon-only button or one whose text is ambiguous outside its table row. */
  label?: string;
  /** Shows a spinner. The button stays enabled, because a disabled button loses focus. */
  isBusy?: boolean;
  disabled?: boolean;
  /** If omitted, the button submits its form. */
  onClick?(): void;
  children?: ComponentChildren;
}

export function Button({ variant, icon, label, isBusy, disabled, onClick, children }: ButtonProps) {
  return (
    <button
      type={onClick ? "button" : "submit"}
      class={`button ${variant ?? ""} ${children ? "" : "square"}`}
      title={children ? undefined : label}
      aria-label={label}
      aria-busy={isBusy}
      disabled={disabled}
      onClick={onClick && (() => onClick())}
    >
      {isBusy ? <span class="spinner" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface SegmentedControlProps<Value> {
  label: string;
  options: readonly Value[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

export function SegmentedControl<Value extends string>({
  label,
  options,
  value,
  onChange,
}: SegmentedControlProps<Value>) {
  return (
    <fieldset class="switch" aria-label={label}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}
