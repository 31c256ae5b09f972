import { useState } from "preact/hooks";
import { getAtPath, getOwn, isRecord } from "../../../common/json.ts";
import { callOperation } from "../api.ts";
import { useTask } from "../hooks.ts";
import { formatJson } from "../json-text.ts";
import { CodeBlock } from "../ui/code-block.tsx";
import { Field, ValueField } from "../ui/field.tsx";
import { Form, findErrorMessage } from "../ui/form.tsx";
import { Badge, EmptyState, Panel, Warning } from "../ui/page.tsx";

export function TestCallPanel({ entry, onPass }: { entry: unknown; onPass(entry: unknown): void }) {
  const [values, setValues] = useState<Record<string, unknown>>({});
  const readDefinition = (...path: string[]) => getAtPath(entry, ["definition", ...path]);
  const inputProperties = readDefinition("input", "properties");
  const names = Object.keys(isRecord(inputProperties) ? inputProperties : {});
  const method = String(readDefinition("method") ?? "");

  const testTask = useTask(async () => {
    const args = Object.fromEntries(names.map((name) => [name, getOwn(values, name)]));
    const result = await callOperation("testAction", { entry, args });
    onPass(entry);
    return result;
  });

  function renderField(name: string) {
    const type = String(readDefinition("input", "properties", name, "type") ?? "any");
    const setValue = (value: unknown) => setValues({ ...values, [name]: value });
    const commonProps = {
      label: name,
      placeholder: type,
      error: findErrorMessage(testTask.error, `args.${name}`),
    };
    if (type !== "string")
      return <ValueField key={name} {...commonProps} value={getOwn(values, name)} onChange={setValue} />;
    return (
      <Field
        key={name}
        {...commonProps}
        value={String(getOwn(values, name) ?? "")}
        onChange={(text) => setValue(text || undefined)}
      />
    );
  }

  if (readDefinition("kind") !== "http") {
    return (
      <Panel title="Test call">
        <EmptyState icon="actions" title="An http action can be tried here" />
      </Panel>
    );
  }
  return (
    <Panel
      title="Test call"
      toolbar={testTask.result && <Badge tone="success">{`Passed in ${testTask.result.elapsedMs} ms`}</Badge>}
    >
      <Form
        task={testTask}
        submitLabel="Send test call"
        icon="run"
        fieldPaths={names.map((name) => `args.${name}`)}
      >
        <p class="row">
          <Badge tone="accent">{method}</Badge> <code>{String(readDefinition("url") ?? "")}</code>
        </p>
        {names.length > 0 && <div class="columns">{names.map(renderField)}</div>}
        {method !== "GET" && <Warning>This is a real {method}, with your secrets and its effects.</Warning>}
      </Form>
      {testTask.result && (
        <CodeBlock label="Response" caption="Response" text={formatJson(testTask.result.response)} />
      )}
    </Panel>
  );
}
