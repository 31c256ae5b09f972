// Drafts: unsaved edits, written to `localStorage` under their page's link on every change. They never
// contain secrets.
import { useState } from "preact/hooks";
import { browserTab } from "./api.ts";
import { useWindowEvent } from "./hooks.ts";
import { parseJsonText } from "./json-text.ts";
import { buildLink } from "./route.ts";
import { showToast } from "./ui/toast.tsx";

export interface Draft {
  /** The name displayed in draft lists. */
  name: string;
}

/** Drafts that `localStorage` rejected. They are lost when the tab closes. */
const memoryDrafts = new Map<string, string>();

addEventListener("beforeunload", (event) => {
  if (memoryDrafts.size > 0) event.preventDefault();
});

/** The key includes the account id, which isolates accounts that share a browser. */
const getStorageKey = (link: string) => `vitrine:${browserTab.accountId}:${link}`;

function getLocalStorage(): Record<string, string> {
  try {
    return localStorage;
  } catch {
    return {};
  }
}

function readDraft<Value>(link: string): Value | undefined {
  const { value } = parseJsonText(
    memoryDrafts.get(getStorageKey(link)) ?? getLocalStorage()[getStorageKey(link)] ?? "",
  );
  return typeof value === "object" && value !== null ? (value as Value) : undefined;
}

export function writeDraft(link: string, value: object | undefined): void {
  const key = getStorageKey(link);
  try {
    if (value) localStorage.setItem(key, JSON.stringify(value));
    else localStorage.removeItem(key);
    memoryDrafts.delete(key);
  } catch {
    if (!value) {
      memoryDrafts.delete(key);
      return;
    }
    if (!memoryDrafts.has(key))
      showToast("This browser cannot keep your edits. Save before you close the tab.");
    memoryDrafts.set(key, JSON.stringify(value));
  }
}

export function listDrafts(section: string): (Draft & { link: string })[] {
  const keys = new Set([...Object.keys(getLocalStorage()), ...memoryDrafts.keys()]);
  return [...keys]
    .filter((key) => key.startsWith(getStorageKey(buildLink(section, ""))))
    .sort()
    .map((key) => key.slice(getStorageKey("").length))
    .map((link) => ({ link, name: readDraft<Draft>(link)?.name ?? "" }));
}

/** Creates a draft and navigates to it. Each draft has a unique link, so that it never overwrites another. */
export function startDraft<Value extends Draft>(section: string, value?: Value): void {
  const link = buildLink(section, "draft", Date.now().toString(36));
  writeDraft(link, value);
  location.assign(link);
}

/**
 * Returns the draft for `link` and its setter. The draft is synchronized between browser tabs, so that no tab
 * overwrites another's edits. `onRemovedElsewhere` is called when another tab saves or discards it.
 */
export function useDraft<Value extends object>(link: string, onRemovedElsewhere?: () => void) {
  const [draft, setDraft] = useState(() => readDraft<Value>(link));
  useWindowEvent("storage", ({ key, newValue }) => {
    if (key !== getStorageKey(link)) return;
    setDraft(readDraft<Value>(link));
    if (newValue === null) onRemovedElsewhere?.();
  });
  function updateDraft(value: Value | undefined): void {
    writeDraft(link, value);
    setDraft(value);
  }
  return [draft, updateDraft] as const;
}
