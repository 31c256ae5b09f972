import { useLayoutEffect, useRef } from "preact/hooks";
import type { TreeElement } from "../../../widgets/tree.ts";
import { useFrameState } from "../state.ts";
import type { RenderElement } from "../vnode.tsx";
import { getDisabledReason, parseActionDescriptor } from "./availability.ts";
import { resetControl } from "./form-controls.ts";

const INTERACTIVE_TAG = /^(button|input|select|textarea|form|summary)$/i;
/** Overriding the role of these elements would break the enclosing table or list. */
const STRUCTURAL_TAG = /^(tr|td|th|li)$/i;

interface ActionElementProps {
  element: TreeElement;
  /** The element's `data-wg-action` attribute. */
  descriptorJson: string;
  renderElement: RenderElement;
}

/** Renders an action's element with its state. Uses `aria-disabled`, because a `disabled` button loses focus. */
export function ActionElement({ element, descriptorJson, renderElement }: ActionElementProps) {
  const frameState = useFrameState();
  const disabledReason = getDisabledReason(parseActionDescriptor(descriptorJson), frameState);
  const isBusy = frameState.pendingActions.includes(descriptorJson);
  const needsKeyboardSupport = !INTERACTIVE_TAG.test(element.tag);
  const ref = useRef<Element>(null);
  // After user input, a control's value no longer tracks its attributes.
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new `element` can have new attributes
  useLayoutEffect(() => {
    if (!isBusy && ref.current) resetControl(ref.current);
  }, [element, isBusy]);
  const needsRole = needsKeyboardSupport && !STRUCTURAL_TAG.test(element.tag);
  // Upper-case names override the tree's attributes, which `sanitizeAttributes` also converts to upper case.
  return renderElement({
    ref,
    ...(needsKeyboardSupport && { TABINDEX: "0" }),
    ...(needsRole && { ROLE: element.attrs?.role ?? "button" }),
    ...(isBusy && { "ARIA-BUSY": "true" }),
    ...(disabledReason && { "ARIA-DISABLED": "true", TITLE: disabledReason }),
  });
}
