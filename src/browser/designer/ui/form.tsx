import type { ComponentChildren } from "preact";
import type { Problem } from "../../../common/errors.ts";
import { Button } from "./button.tsx";
import type { IconName } from "./icon.tsx";
import { Alert } from "./page.tsx";

export const matchesPath = (path: string) => (problem: Pick<Problem, "path">) =>
  problem.path === path || problem.path.startsWith(`${path}.`);

/** Returns the message of the first problem at `path` or below it. */
export function findErrorMessage(
  problems: Problem | Problem[] | undefined,
  path: string,
): string | undefined {
  return [problems ?? []].flat().find(matchesPath(path))?.message;
}

interface FormProps {
  task: { run(): unknown; isBusy?: boolean; error?: Problem };
  /** The submit button's text. */
  submitLabel: string;
  icon?: IconName;
  /** Paths whose errors are displayed by a field. Other errors are displayed below the form. */
  fieldPaths: string[];
  /** Rendered beside the submit button. */
  footer?: ComponentChildren;
  children: ComponentChildren;
}

export function Form({ task, submitLabel, icon, fieldPaths, footer, children }: FormProps) {
  function handleSubmit(event: Event): void {
    event.preventDefault();
    task.run();
  }
  return (
    <form class="stack padded" onSubmit={handleSubmit}>
      {children}
      <div class="row submit">
        <Button variant="primary" icon={icon} isBusy={task.isBusy}>
          {submitLabel}
        </Button>
        {footer}
      </div>
      {!fieldPaths.some((path) => findErrorMessage(task.error, path)) && <Alert error={task.error} />}
    </form>
  );
}
