// CSS variables are inherited by the shadow root, so the editor uses the page's colour scheme.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const baseTheme = EditorView.theme({
  "&": { height: "100%", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65" },
  ".cm-content": { padding: "12px 10px 12px 0", caretColor: "var(--text) !important" },
  ".cm-gutters": {
    background: "var(--panel) !important",
    color: "var(--muted) !important",
    border: "0 !important",
  },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 4px 0 14px", fontSize: "11px", lineHeight: "20.6px" },
  ".cm-foldGutter": { opacity: "0" },
  ".cm-gutters:hover .cm-foldGutter": { opacity: "1" },
  ".cm-activeLine": { background: "none !important" },
  "&.cm-focused .cm-activeLine": { background: "var(--hover) !important" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-lintRange-error": { background: "var(--danger-soft)", textDecoration: "underline wavy var(--danger)" },
  ".cm-tooltip": {
    background: "var(--panel) !important",
    border: "1px solid var(--line) !important",
    borderRadius: "8px",
    boxShadow: "var(--lift)",
    overflow: "hidden",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "3px 10px", fontFamily: "var(--mono)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": {
    background: "var(--accent-soft) !important",
    color: "var(--accent) !important",
  },
  ".cm-diagnostic": { maxWidth: "420px", padding: "6px 10px" },
});

const highlightStyle = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: tags.string, color: "var(--success)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--warning)" },
  { tag: [tags.bracket, tags.separator], color: "var(--muted)" },
]);

export const editorTheme = [baseTheme, syntaxHighlighting(highlightStyle)];
