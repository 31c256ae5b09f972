import type { JsonObject } from "../../../common/json.ts";

type FormControl = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const CONTROL_SELECTOR = "input, select, textarea";

/** A control named `elements` or `reportValidity` would shadow that member of its form, so neither is used. */
export function getFormControls(element: Element): FormControl[] {
  const form = element.closest("form");
  if (form) return [...form.querySelectorAll<FormControl>(CONTROL_SELECTOR)];
  return element.matches(CONTROL_SELECTOR) ? [element as FormControl] : [];
}

/** Returns whether all `controls` are valid. The browser reports the first invalid one to the user. */
export function validateControls(controls: FormControl[]): boolean {
  return controls.every((control) => control.reportValidity());
}

export function readControlValues(controls: FormControl[]): JsonObject {
  const entries = controls
    .filter((control) => control.name && !control.matches(":disabled"))
    .map((control) => [control.name, readControlValue(control)])
    .filter(([, value]) => value !== undefined);
  return Object.fromEntries(entries);
}

function readControlValue(control: FormControl): unknown {
  if (control instanceof HTMLSelectElement && control.multiple) {
    const selectedValues = [...control.selectedOptions].map((option) => option.value);
    return selectedValues.length > 0 ? selectedValues : undefined;
  }
  if (control instanceof HTMLInputElement) {
    if (control.type === "checkbox") return control.checked;
    if (control.type === "radio" && !control.checked) return undefined;
    if (/^(submit|button|reset|file)$/.test(control.type)) return undefined;
    if (/^(number|range)$/.test(control.type) && control.value) return control.valueAsNumber;
  }
  return control.value || undefined;
}

/** Resets `control`, a checkbox, radio button or select with its own action, to the state in its attributes. */
export function resetControl(control: Element): void {
  if (control instanceof HTMLInputElement) {
    // Checking a radio button unchecks the others in its group, so the whole group is reset.
    const radioGroup = [...document.querySelectorAll<HTMLInputElement>("input[type=radio]")].filter(
      ({ name, form }) => name === control.name && form === control.form,
    );
    for (const input of [control, ...radioGroup]) input.checked = input.defaultChecked;
  } else if (control instanceof HTMLSelectElement) {
    for (const option of control.options) option.selected = option.defaultSelected;
  }
}

/**
 * Whether `event` is the second or a later click of a double click. Handlers ignore it, so that a request is not
 * sent twice, or sent for another element that a fast response rendered under the pointer.
 */
export function isRepeatedClick(event: MouseEvent): boolean {
  return event.detail > 1;
}
