// A form is a dashboard's filter bar, or sends a message to the conversation.
import { useEffect, useRef, useState } from "preact/hooks";
import { type Form, type FormField, getValueLabel, readForm } from "../../../widgets/kinds/form/fields.ts";
import { getReadOnlyReason } from "../actions/availability.ts";
import { getFormControls, isRepeatedClick, validateControls } from "../actions/form-controls.ts";
import { sendMessage } from "../host-requests.ts";
import { refreshView } from "../refresh.ts";
import { useFrameState } from "../state.ts";
import { isDashboard } from "../tool-result.ts";
import { Control, type Draft, formatControlText, parseControlText } from "./form-control.tsx";
import { type LiveKind, type LiveProps, useSlice } from "./live-kind.ts";

export const liveForm: LiveKind<Form> = { select: readForm, Component: LiveForm };

/** A typed date is applied after this delay without a keystroke. */
const DATE_DEBOUNCE_MS = 700;

/** Text and number fields are applied on submit. Other fields are applied on change. */
const needsSubmit = ({ type }: FormField) => type === "text" || type === "number";

interface FilterDraft extends Draft {
  /** The pending refresh that sends this draft. */
  request?: Promise<void>;
}

function useDrafts() {
  const [drafts] = useState(() => new Map<string, FilterDraft>());
  const [, setRenderCount] = useState(0);
  return { drafts, rerender: () => setRenderCount((count) => count + 1) };
}

function LiveForm({ mark, source }: LiveProps<Form>) {
  const { scene } = useFrameState();
  const form = useSlice(source, {}).slice ?? { fields: [] };
  return isDashboard(scene) && mark.hints?.mode !== "message" ? (
    <FilterBar {...form} />
  ) : (
    <MessageForm {...form} />
  );
}

function FilterBar({ title, submit, fields }: Form) {
  const frameState = useFrameState();
  const formRef = useRef<HTMLFormElement>(null);
  const dateTimer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const latestFields = useRef(fields);
  latestFields.current = fields;
  const { drafts, rerender } = useDrafts();
  const readOnlyReason = getReadOnlyReason(frameState);
  const appliesOnChange = !submit;
  useEffect(() => () => clearTimeout(dateTimer.current), []);

  for (const field of fields) {
    const draft = drafts.get(field.name);
    if (!draft || draft.request || draft.isIncomplete) continue;
    // While a refresh runs, the applied value may be about to change, so a draft that equals it is retained.
    if (!frameState.isRefreshing && draft.text === formatControlText(field)) drafts.delete(field.name);
  }

  /** Applies every complete draft. */
  async function applyDrafts(): Promise<void> {
    clearTimeout(dateTimer.current);
    dateTimer.current = undefined;
    const entries = latestFields.current.flatMap((field) => {
      const draft = drafts.get(field.name);
      const isValid = draft && !draft.isIncomplete && !(field.required && draft.text === "");
      return isValid ? [{ field, draft, value: parseControlText(field, draft.text) ?? null }] : [];
    });
    if (entries.length === 0) return;
    const request = refreshView(Object.fromEntries(entries.map(({ field, value }) => [field.name, value])));
    for (const { draft } of entries) draft.request = request;
    rerender();
    await request;
    for (const { field, draft } of entries) {
      if (draft.request !== request) continue;
      draft.request = undefined;
      // A select or checkbox draft that was not applied is reverted. Typed text is kept and stays marked as
      // pending.
      const isChoice = field.type === "select" || field.type === "checkbox";
      if (appliesOnChange && isChoice && drafts.get(field.name) === draft) drafts.delete(field.name);
    }
    rerender();
  }

  function editField(field: FormField, draft: Draft, isTyping: boolean): void {
    drafts.set(field.name, draft);
    rerender();
    if (!appliesOnChange || needsSubmit(field)) return;
    clearTimeout(dateTimer.current);
    dateTimer.current = undefined;
    if (draft.isIncomplete) return;
    if (isTyping && draft.text !== "") dateTimer.current = setTimeout(applyDrafts, DATE_DEBOUNCE_MS);
    else applyDrafts();
  }

  function getPendingLabel(field: FormField): string | undefined {
    const draft = drafts.get(field.name);
    if (
      !draft ||
      (!draft.isIncomplete &&
        JSON.stringify(parseControlText(field, draft.text)) === JSON.stringify(field.value))
    )
      return undefined;
    return draft.request ? "Applying…" : "Not applied";
  }

  /** Applies the drafts, or refreshes if there are none. */
  function submitForm(event: MouseEvent): void {
    if (isRepeatedClick(event) || !isValidForm(formRef.current)) return;
    if (drafts.size > 0) applyDrafts();
    else refreshView();
  }

  const hasButton = !appliesOnChange || fields.some((field) => needsSubmit(field) || field.type === "date");
  return (
    <form ref={formRef} class="wg-form wg-form-filter">
      {title && <div class="wg-title">{title}</div>}
      <div class="wg-form-fields">
        {fields.map((field) => (
          <Control
            key={field.name}
            field={field}
            draft={drafts.get(field.name)}
            pendingLabel={getPendingLabel(field)}
            emptyLabel="All"
            isDisabled={readOnlyReason !== undefined}
            onEdit={(draft, isTyping) => editField(field, draft, isTyping)}
            onBlur={() => {
              if (dateTimer.current !== undefined) applyDrafts();
            }}
          />
        ))}
        {hasButton && !readOnlyReason && (
          <button type="submit" class="wg-button" onClick={submitForm}>
            {submit ?? "Apply"}
          </button>
        )}
      </div>
      {readOnlyReason && <p class="wg-form-locked">The filters cannot be changed. {readOnlyReason}</p>}
    </form>
  );
}

function isValidForm(form: HTMLFormElement | null): boolean {
  return form !== null && validateControls(getFormControls(form));
}

function MessageForm({ title, submit, fields }: Form) {
  const { isPreview } = useFrameState();
  const formRef = useRef<HTMLFormElement>(null);
  const { drafts, rerender } = useDrafts();
  const [isSending, setIsSending] = useState(false);

  async function sendValues(event: MouseEvent): Promise<void> {
    if (isRepeatedClick(event) || isSending || isPreview || !isValidForm(formRef.current)) return;
    const lines = fields.map((field) => {
      const draft = drafts.get(field.name);
      return formatMessageLine(field, draft ? parseControlText(field, draft.text) : field.value);
    });
    setIsSending(true);
    const heading = title ?? submit;
    await sendMessage((heading === undefined ? lines : [heading, ...lines]).join("\n"));
    setIsSending(false);
  }

  return (
    <form ref={formRef} class="wg-form wg-panel">
      {title && <div class="wg-title">{title}</div>}
      <div class="wg-form-fields">
        {fields.map((field) => (
          <Control
            key={field.name}
            field={field}
            draft={drafts.get(field.name)}
            emptyLabel="Choose…"
            onEdit={(draft) => {
              drafts.set(field.name, draft);
              rerender();
            }}
          />
        ))}
      </div>
      <button type="submit" class="wg-button wg-button-primary" aria-busy={isSending} onClick={sendValues}>
        {submit ?? "Send"}
      </button>
    </form>
  );
}

function formatMessageLine(field: FormField, value: unknown): string {
  const label = getValueLabel(field, value) ?? "(empty)";
  const isRelabelled = field.type === "select" && value !== undefined && label !== String(value);
  return `${field.label}: ${label}${isRelabelled ? ` (${value})` : ""}`;
}
