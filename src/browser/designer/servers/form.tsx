import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { OperationInput, OperationResult } from "../api.ts";
import { useTask } from "../hooks.ts";
import { CheckboxGroup, Field } from "../ui/field.tsx";
import { Form, findErrorMessage } from "../ui/form.tsx";

export type RegisteredServer = OperationResult<"servers">[number];
export type ServerFields = OperationInput<"addServer">;

/** The changed fields that are safe to store in `localStorage`. */
export interface ServerDraft {
  name?: string;
  url?: string;
  header?: string;
}

interface ServerFormProps {
  /** The server being edited. Undefined when registering a new one. */
  stored?: RegisteredServer;
  draft?: ServerDraft;
  onDraftChange(draft: ServerDraft): void;
  submitLabel: string;
  onSubmit(fields: ServerFields): Promise<void>;
  /** Rendered beside the submit button. */
  children: ComponentChildren;
}

/** Matches a query, a fragment, a user name or a long path segment, any of which may contain a token. */
const POSSIBLE_CREDENTIAL = /[?#@]|[^/.]{16}/;

export function ServerForm({
  stored,
  draft,
  onDraftChange,
  submitLabel,
  onSubmit,
  children,
}: ServerFormProps) {
  const headerNames = stored?.headerNames ?? [];
  // These values are held only in component state, never in a draft.
  const [headerValue, setHeaderValue] = useState("");
  const [privateUrl, setPrivateUrl] = useState("");
  const [keepSelection, setKeepSelection] = useState(headerNames.length > 0 ? ["Keep"] : []);

  const { name = stored?.name ?? "", header = headerNames[0] ?? "Authorization" } = draft ?? {};
  const url = privateUrl || (draft?.url ?? stored?.url ?? "");
  function setUrl(text: string): void {
    const isPrivate = POSSIBLE_CREDENTIAL.test(text);
    setPrivateUrl(isPrivate ? text : "");
    onDraftChange({ ...draft, url: isPrivate ? "" : text });
  }

  const submitTask = useTask(() =>
    onSubmit({
      name,
      url,
      headers: keepSelection.length > 0 ? undefined : headerValue ? { [header]: headerValue } : {},
    }),
  );

  return (
    <Form
      task={submitTask}
      submitLabel={submitLabel}
      fieldPaths={["name", "url", "headers"]}
      footer={children}
    >
      <div class="columns wide">
        <Field
          required
          label="Name"
          placeholder="Helpdesk"
          value={name}
          error={findErrorMessage(submitTask.error, "name")}
          onChange={(name) => onDraftChange({ ...draft, name })}
        />
        <Field
          required
          label="URL"
          placeholder="https://helpdesk.example/mcp"
          value={url}
          help={stored && "A new URL withdraws the tools that you allowed."}
          error={findErrorMessage(submitTask.error, "url")}
          onChange={setUrl}
        />
      </div>
      {headerNames.length > 0 && (
        <CheckboxGroup
          label="Stored headers"
          options={{
            Keep: `${headerNames.join(", ")}. A URL on another host or port drops them all the same.`,
          }}
          value={keepSelection}
          onChange={setKeepSelection}
        />
      )}
      {keepSelection.length === 0 && (
        <div class="columns wide">
          <Field label="Header" value={header} onChange={(header) => onDraftChange({ ...draft, header })} />
          <Field
            label="Header value"
            type="password"
            help="Optional. It is stored encrypted."
            value={headerValue}
            error={findErrorMessage(submitTask.error, "headers")}
            onChange={setHeaderValue}
          />
        </div>
      )}
    </Form>
  );
}
