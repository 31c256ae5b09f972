import { type ComponentChildren, render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./button.tsx";

interface DialogProps {
  title: string;
  isWide?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

export function Dialog({ title, isWide, onClose, children }: DialogProps) {
  const dialogRef = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialogRef.current;
    element?.showModal();
    // `close()` restores focus to the previously focused element.
    return () => element?.close();
  }, []);
  // `close` fires one frame late, also after unmounting, when a new dialog may already be open.
  function handleClose(): void {
    if (dialogRef.current) onClose();
  }
  return (
    <dialog ref={dialogRef} class={isWide ? "wide" : undefined} aria-label={title} onClose={handleClose}>
      <div class="stack">
        <h2>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

/**
 * Resolves to the selected choice, or to `undefined` on Cancel or Escape. The last of `choices` is the
 * destructive one.
 */
export function showChoiceDialog<Choice extends string>(
  title: string,
  body: ComponentChildren,
  choices: Choice[],
  isWide = false,
) {
  const container = document.body.appendChild(document.createElement("div"));
  return new Promise<Choice | undefined>((resolve) => {
    function closeDialog(choice?: Choice): void {
      resolve(choice);
      render(null, container);
      container.remove();
    }
    render(
      <Dialog title={title} isWide={isWide} onClose={() => closeDialog()}>
        {body}
        <footer>
          <Button onClick={closeDialog}>Cancel</Button>
          {choices.map((choice) => (
            <Button
              key={choice}
              variant={choice === choices.at(-1) ? "danger" : undefined}
              onClick={() => closeDialog(choice)}
            >
              {choice}
            </Button>
          ))}
        </footer>
      </Dialog>,
      container,
    );
  });
}

export async function confirmAction(
  title: string,
  consequence: string,
  confirmLabel: string,
): Promise<boolean> {
  return (await showChoiceDialog(title, <p class="muted">{consequence}</p>, [confirmLabel])) === confirmLabel;
}
