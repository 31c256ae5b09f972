import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { bracketMatching, foldGutter, foldKeymap, indentOnInput } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { type Diagnostic, stripCodeFences } from "../json-text.ts";
import { getCompletions, type Vocabulary } from "./completion.ts";
import { editorTheme } from "./theme.ts";

export interface EditorOptions {
  label: string;
  text: string;
  placeholder?: string;
  vocabulary?: Vocabulary;
  onChange(text: string): void;
}

const externalChange = Annotation.define<boolean>();

/** Pasted text with fenced JSON replaces the whole document. The change can be undone. */
function handleFencedPaste(event: ClipboardEvent, view: EditorView): boolean {
  const pastedText = event.clipboardData?.getData("text/plain") ?? "";
  const insert = stripCodeFences(pastedText);
  if (!/^[ \t]*(```|~~~)/m.test(pastedText) || !/^[[{]/.test(insert)) return false;
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
  return true;
}

/** By default, Chromium adds an inline style to text typed over a selection, which violates the page's CSP. */
function handleTypingOverSelection({ inputType, data }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

export function createEditor(container: HTMLElement, options: { readonly current: EditorOptions }) {
  // In a shadow root CodeMirror uses `adoptedStyleSheets`, so the CSP need not allow inline styles.
  const root = container.attachShadow({ mode: "open" });
  const { label, text, placeholder: placeholderText = "" } = options.current;
  const view = new EditorView({
    root,
    parent: root,
    doc: text,
    extensions: [
      json(),
      editorTheme,
      lineNumbers(),
      foldGutter(),
      history(),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      highlightActiveLine(),
      placeholder(placeholderText),
      autocompletion({
        override: [(context) => getCompletions(context, options.current.vocabulary)],
        icons: false,
      }),
      // Tab is not bound, so that it moves focus out of the editor.
      keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...foldKeymap, ...lintKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      // The `drop` handler leaves dropped files to the page.
      EditorView.domEventHandlers({
        paste: handleFencedPaste,
        beforeinput: handleTypingOverSelection,
        drop: (event) => Boolean(event.dataTransfer?.files.length),
      }),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        if (docChanged && !transactions.some((transaction) => transaction.annotation(externalChange))) {
          options.current.onChange(state.doc.toString());
        }
      }),
    ],
  });
  const clampOffset = (offset: number) => Math.min(offset, view.state.doc.length);

  return {
    destroy: () => view.destroy(),

    setText(insert: string): void {
      const { doc, selection } = view.state;
      if (insert === doc.toString()) return;
      view.dispatch({
        changes: { from: 0, to: doc.length, insert },
        selection: { anchor: Math.min(selection.main.head, insert.length) },
        annotations: externalChange.of(true),
      });
    },

    setDiagnostics(marks: Diagnostic[]): void {
      const lintDiagnostics = marks.map(({ from, to, message }) => ({
        from: clampOffset(from),
        to: clampOffset(to),
        message,
        severity: "error" as const,
      }));
      view.dispatch(setDiagnostics(view.state, lintDiagnostics));
    },

    selectRange({ from, to }: Diagnostic): void {
      const effects = EditorView.scrollIntoView(clampOffset(from), { y: "center" });
      view.dispatch({ selection: { anchor: clampOffset(from), head: clampOffset(to) }, effects });
      view.focus();
    },
  };
}
