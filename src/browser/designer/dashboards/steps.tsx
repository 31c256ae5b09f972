import { useState } from "preact/hooks";
import { getAtPath, getOwn } from "../../../common/json.ts";
import type { StepRef } from "../../../dashboards/params.ts";
import { useQuery } from "../hooks.ts";
import { setValueAtPath } from "../json-text.ts";
import { Button } from "../ui/button.tsx";
import { confirmAction } from "../ui/dialog.tsx";
import { Field, ValueField } from "../ui/field.tsx";
import { findErrorMessage } from "../ui/form.tsx";
import { Alert, Badge, EmptyState, Panel } from "../ui/page.tsx";
import { type BuilderProps, listAvailableKeys } from "./draft.ts";
import { Picker } from "./picker.tsx";

const ARGUMENT_EXAMPLES: Record<string, string> = {
  where: '{"region": {"$key": "region"}}',
  groupBy: '["region"]',
  aggregate: '{"revenue": {"sum": "amount"}}',
  sort: '["-revenue"]',
  select: '["region", "revenue"]',
  join: '{"from": "regions", "on": {"region": "id"}}',
};

function StepForm({ index, step, ...builderProps }: BuilderProps & { index: number; step: StepRef }) {
  const { draft, manifest, problems, updateDraft } = builderProps;
  const [isOpen, setIsOpen] = useState(!step.args);
  const registeredServers = useQuery("servers", step.step === "mcp:call" ? {} : undefined).data;
  const descriptor = manifest?.steps.find(({ id }) => id === step.step);
  // A built-in step has a signature such as "{path, format?}", whose required arguments are listed first
  // here. A module's step has `argsSchema`.
  const signature = String(getAtPath(descriptor, ["args"]) ?? "");
  const signatureNames = [/\w+(?=[,}])/g, /\w+(?=\?)/g].flatMap((names) => signature.match(names) ?? []);
  const schemaNames = Object.keys(Object(getAtPath(descriptor, ["argsSchema", "properties"])));
  const names = [...new Set([...signatureNames, ...schemaNames, ...Object.keys(step.args ?? {})])];

  const suggestions = {
    from: listAvailableKeys(draft, manifest).filter((key) => key !== step.id),
    path: step.step === "file:read" ? manifest?.files.map(({ path }) => path) : undefined,
    action: manifest?.actions.map(({ action }) => action),
    server: manifest?.servers.map(({ server }) => ({
      value: server,
      label: registeredServers?.find(({ id }) => id === server)?.name ?? server,
    })),
    tool: manifest?.servers.find(({ server }) => server === step.args?.server)?.tools.map(({ tool }) => tool),
  };
  const updateStep = (next: StepRef) => updateDraft({ steps: draft.steps.with(index, next) });
  const stepProblem = problems.find(({ path }) => path === `steps.${index}`);

  async function removeStep(): Promise<void> {
    if (
      await confirmAction(
        `Remove the step ${step.id}?`,
        "Whatever reads its result loses its data.",
        "Remove",
      )
    ) {
      updateDraft({ steps: draft.steps.toSpliced(index, 1) });
    }
  }

  return (
    <details class="step" open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>
        <strong class={stepProblem ? "error" : undefined}>{step.id}</strong> <Badge>{step.step}</Badge>
      </summary>
      <fieldset class="stack" aria-label={`Step ${index + 1}`}>
        <Field
          label="id"
          value={step.id}
          error={findErrorMessage(problems, `steps.${index}.id`)}
          onChange={(id) => updateStep({ ...step, id })}
        />
        {names.map((name) => (
          <ValueField
            key={name}
            label={name}
            placeholder={
              getOwn(ARGUMENT_EXAMPLES, name) ?? (signature.includes(`${name}?`) ? "Optional" : undefined)
            }
            isCode={Object.hasOwn(ARGUMENT_EXAMPLES, name)}
            suggestions={getOwn<Parameters<typeof Field>[0]["suggestions"]>(suggestions, name)}
            value={getOwn(step.args ?? {}, name)}
            onChange={(value) =>
              updateStep({ ...step, args: Object(setValueAtPath(step.args, [name], value)) })
            }
          />
        ))}
        {descriptor?.description && (
          <details>
            <summary>About this step</summary>
            <small class="muted">{descriptor.description}</small>
          </details>
        )}
        <div class="row">
          <Button variant="quiet" icon="delete" onClick={removeStep}>
            Remove step
          </Button>
        </div>
        {/* Rendered last: it appears asynchronously, and would otherwise shift the focused field. */}
        <Alert error={stepProblem} />
      </fieldset>
    </details>
  );
}

export function StepsPanel(builderProps: BuilderProps) {
  const { draft, manifest, updateDraft } = builderProps;
  function addStep(step: string): void {
    const baseId = step.slice(step.indexOf(":") + 1);
    let id = baseId;
    for (let suffix = 2; draft.steps.some((existing) => existing.id === id); suffix++)
      id = `${baseId}${suffix}`;
    updateDraft({ steps: [...draft.steps, { id, step }] });
  }
  return (
    <Panel title="Steps" toolbar={<Picker itemName="step" options={manifest?.steps} onPick={addStep} />}>
      {draft.steps.length === 0 && (
        <EmptyState icon="actions" title="Read a file, or call a server or an API" />
      )}
      {draft.steps.map((step, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the step's id is editable.
        <StepForm key={index} {...builderProps} index={index} step={step} />
      ))}
    </Panel>
  );
}
