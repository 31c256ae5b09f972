import type { JsonObject } from "../../../common/json.ts";
import { Field, ValueField } from "../ui/field.tsx";
import { findErrorMessage } from "../ui/form.tsx";
import { Panel } from "../ui/page.tsx";
import type { BuilderProps } from "./draft.ts";

export function SettingsPanel({ draft, problems, updateDraft }: BuilderProps) {
  const bindOptionalText = (field: "title" | "description") => ({
    value: draft[field] ?? "",
    onChange: (text: string) => updateDraft({ [field]: text || undefined }),
  });
  return (
    <Panel title="Dashboard">
      <div class="stack padded">
        <Field
          label="Name"
          value={draft.name}
          error={findErrorMessage(problems, "name")}
          onChange={(name) => updateDraft({ name })}
        />
        <details>
          <summary>Heading, refresh and starting keys</summary>
          <div class="stack">
            <Field label="Heading" placeholder={draft.name} {...bindOptionalText("title")} />
            <Field label="Description" {...bindOptionalText("description")} />
            <Field
              label="Refresh every (seconds)"
              type="number"
              value={String(draft.refreshSeconds ?? "")}
              error={findErrorMessage(problems, "refreshSeconds")}
              onChange={(text) => updateDraft({ refreshSeconds: text ? Number(text) : undefined })}
            />
            <ValueField
              isCode
              label="Starting keys"
              placeholder='{"region": "North"}'
              value={draft.keys}
              error={findErrorMessage(problems, "keys")}
              onChange={(keys) => updateDraft({ keys: keys as JsonObject })}
            />
          </div>
        </details>
      </div>
    </Panel>
  );
}
