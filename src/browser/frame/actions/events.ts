// Delegated event listeners for all links, forms and actions. A sandbox without `allow-forms` never fires
// `submit`, and a navigation would unload the frame, so click and key events are handled and their defaults
// prevented.
import { isSafeLink } from "../../../widgets/url.ts";
import { openLink } from "../host-requests.ts";
import { parseActionDescriptor } from "./availability.ts";
import {
  getFormControls,
  isRepeatedClick,
  readControlValues,
  resetControl,
  validateControls,
} from "./form-controls.ts";
import { runAction } from "./run.ts";

const ACTION_SELECTOR = "[data-wg-action]";
const BUTTON_INPUT_SELECTOR = "[type=submit], [type=button], [type=reset]";
const SUBMIT_SELECTOR = "button:not([type=button], [type=reset]), input[type=submit]";
const FIELD_SELECTOR = `input:not(${BUTTON_INPUT_SELECTOR}), select, textarea`;
/** Includes fields, so that a click on a field inside a row with an action does not trigger that action. */
const CLICK_TARGET_SELECTOR = `${ACTION_SELECTOR}, a[href], area[href], button, input, select, textarea, label, summary`;
const MAX_LABEL_LENGTH = 40;
const MIDDLE_BUTTON = 1;

export function addInteractionListeners(): void {
  addEventListener("click", handleClick);
  addEventListener("auxclick", (event) => {
    if (event.button === MIDDLE_BUTTON) handleLinkClick(event);
  });
  addEventListener("keydown", handleKeyDown);
  addEventListener("submit", (event) => event.preventDefault());
  addEventListener("change", ({ target }) => {
    if (target instanceof Element && target.matches(ACTION_SELECTOR)) triggerAction(target);
  });
}

function findClickTarget({ target }: Event): Element | null {
  return target instanceof Element ? target.closest(CLICK_TARGET_SELECTOR) : null;
}

function handleLinkClick(event: MouseEvent): void {
  const href = findClickTarget(event)?.getAttribute("href");
  if (!href) return;
  event.preventDefault();
  if (isSafeLink(href) && !isRepeatedClick(event)) openLink(href);
}

function handleClick(event: MouseEvent): void {
  handleLinkClick(event);
  const target = findClickTarget(event);
  if (!target || target.matches(`form, ${FIELD_SELECTOR}`)) return;
  const form = target.matches(SUBMIT_SELECTOR) ? target.closest("form") : null;
  if (form) event.preventDefault();
  const actionElement = [target, form].find((element) => element?.matches(ACTION_SELECTOR));

  if (actionElement && !isRepeatedClick(event)) triggerAction(actionElement, target);
}

function handleKeyDown(event: KeyboardEvent): void {
  const { target, key } = event;
  if (!(target instanceof Element) || event.isComposing || (key !== "Enter" && key !== " ")) return;
  const activatedElement = findActivatedElement(target, key);
  if (!activatedElement) return;
  event.preventDefault();
  if (event.repeat) return;
  if (activatedElement.matches("form") || !(activatedElement instanceof HTMLElement))
    triggerAction(activatedElement);
  else activatedElement.click();
}

/** Returns the element that `key`, which is Enter or Space, activates while `target` has focus. */
function findActivatedElement(target: Element, key: string): Element | null {
  if (target.matches(FIELD_SELECTOR)) return key === "Enter" ? findDefaultButton(target) : null;
  return target.matches(ACTION_SELECTOR) ? target : null;
}

/**
 * Returns the element that Enter in `field` activates. As in a native form, there is none among several plain
 * buttons.
 */
function findDefaultButton(field: Element): Element | null {
  const form = field.matches(`input:not(${ACTION_SELECTOR})`) ? field.closest("form") : null;
  if (!form) return null;
  const actionElements = form.querySelectorAll(ACTION_SELECTOR);
  const onlyAction = actionElements.length === 1 ? actionElements.item(0) : null;
  return form.querySelector(SUBMIT_SELECTOR) ?? (form.matches(ACTION_SELECTOR) ? form : onlyAction);
}

/** Returns the name of the action in messages to the reader. */
function getActionLabel(element: Element): string {
  const text = element.matches(FIELD_SELECTOR) ? "" : element.textContent?.trim();
  const label = element.getAttribute("aria-label") ?? text;
  return label && label.length <= MAX_LABEL_LENGTH ? `“${label}”` : "The action";
}

async function triggerAction(actionElement: Element, activatedElement = actionElement): Promise<void> {
  const descriptorJson = actionElement.getAttribute("data-wg-action") ?? "";
  const controls =
    parseActionDescriptor(descriptorJson).kind === "http" ? getFormControls(actionElement) : [];
  if (!validateControls(controls)) return resetControl(actionElement);

  const values = readControlValues(controls);
  const isApplied = await runAction(descriptorJson, getActionLabel(activatedElement), values);
  // The form is reset to prevent a duplicate submission, unless its values changed during the request.
  const isUnchanged = JSON.stringify(values) === JSON.stringify(readControlValues(controls));
  const isSubmission = activatedElement.matches(`form, ${SUBMIT_SELECTOR}`);
  const form = actionElement.closest("form");
  if (form && isApplied && isUnchanged && isSubmission) HTMLFormElement.prototype.reset.call(form);
  resetControl(actionElement);
}
