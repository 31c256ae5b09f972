import type { JsonEntryType } from "../../../catalog/entry.ts";
import type { Problem } from "../../../common/errors.ts";
import { getAtPath } from "../../../common/json.ts";
import type { OperationResult } from "../api.ts";
import { type Draft, startDraft } from "../drafts.ts";
import { useWindowEvent } from "../hooks.ts";
import { formatJson, type JsonPath, parseJsonText, stripCodeFences } from "../json-text.ts";
import { showToast } from "../ui/toast.tsx";

export type ListedEntry = OperationResult<"entries">[number];

export interface EntryDraft extends Draft {
  text: string;
  /** The version of the stored entry that the edits are based on. */
  version?: number;
}

/** The props that the editor passes to a form. */
export interface EntryFormProps {
  /** Undefined while the text is not valid JSON. */
  value: unknown;
  /** Paths are relative to `value`. */
  problems: Problem[];
  onChange(path: JsonPath, value: unknown): void;
}

export const SECTIONS: Record<JsonEntryType, { title: string; description: string }> = {
  widget: {
    title: "Widgets",
    description: "Your own kinds. An agent drafts one, you save it here, and every host can show it.",
  },
  theme: {
    title: "Themes",
    description: "Colours, type and spacing for any widget. An agent picks one by its name.",
  },
  schema: {
    title: "Schemas",
    description: "Shapes of data that widgets share. Data that does not fit is refused.",
  },
  action: {
    title: "Actions",
    description: "The HTTP calls and prompts behind a widget's buttons, and a dashboard's data.",
  },
};

const MAX_FILE_BYTES = 4 * 2 ** 20;

/** Returns the name of the entry `value`, or of its first item if it is an array. */
export function getEntryName(value: unknown): string {
  const [entry] = [value].flat();
  const name = getAtPath(entry, ["kind"]) ?? getAtPath(entry, ["name"]);
  return typeof name === "string" ? name : "";
}

export function createEntryDraft(text: string, version?: number): EntryDraft {
  return { text, version, name: getEntryName(parseJsonText(text).value) };
}

export function startEntryDraft(type: JsonEntryType, pastedText: string): void {
  startDraft(`${type}s`, createEntryDraft(stripCodeFences(pastedText)));
}

export function cloneEntry({ type, name, entry }: ListedEntry): void {
  const copy = { ...Object(entry), [type === "widget" ? "kind" : "name"]: `${name}-copy` };
  startDraft(`${type}s`, createEntryDraft(formatJson(copy)));
}

export function downloadJson(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([`${text}\n`], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: `${name || "draft"}.json` }).click();
  URL.revokeObjectURL(href);
}

/** Opens `file` as a new draft. Unlike `file.text()`, `FileReader` honours a UTF-16 byte order mark. */
export function openEntryFile(type: JsonEntryType, file: File | undefined): void {
  if (!file) return;
  if (file.size > MAX_FILE_BYTES) {
    showToast(`${file.name} is over 4 MB. Use vitrine import for it.`);
    return;
  }
  const reader = new FileReader();
  reader.onerror = () => showToast(`${file.name} cannot be read.`);
  reader.onload = () => {
    const text = String(reader.result);
    if (/[\0\uFFFD]/.test(text)) showToast(`${file.name} is not UTF-8 text. Save it as UTF-8.`);
    else startEntryDraft(type, text);
  };
  reader.readAsText(file);
}

/** Opens a file that is dropped anywhere on the page as a new draft. */
export function useFileDrop(type: JsonEntryType): void {
  const acceptFileDrag = (event: DragEvent) =>
    event.dataTransfer?.types.includes("Files") && event.preventDefault();
  useWindowEvent("dragover", acceptFileDrag);
  useWindowEvent("drop", (event) => {
    acceptFileDrag(event);
    openEntryFile(type, event.dataTransfer?.files[0]);
  });
}
