import type { ComponentChild } from "preact";
import { useErrorBoundary, useState } from "preact/hooks";
import { getErrorMessage } from "../../common/errors.ts";

interface ErrorBoundaryProps {
  /** A change of `resetKey` clears the error and renders again. */
  resetKey: unknown;
  render(): ComponentChild;
}

/** Catches errors thrown by `render` or its descendants, and shows the message in place of that subtree. */
export function ErrorBoundary({ resetKey, render }: ErrorBoundaryProps) {
  const [failure, setFailure] = useState<{ resetKey: unknown; message: string }>();
  useErrorBoundary((error) => setFailure({ resetKey, message: getErrorMessage(error) }));
  if (!failure || failure.resetKey !== resetKey) return <RenderCallback render={render} />;
  return (
    <p class="wg-cell-note wg-cell-error" role="alert">
      <strong>This could not be drawn.</strong> {failure.message}
    </p>
  );
}

/** Calls `render` in a child component, because a boundary does not catch its own errors. */
function RenderCallback({ render }: Pick<ErrorBoundaryProps, "render">) {
  return <>{render()}</>;
}
