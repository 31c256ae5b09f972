import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { useLatest, useTask } from "../hooks.ts";
import type { Diagnostic } from "../json-text.ts";
import { Alert } from "../ui/page.tsx";
import type { EditorOptions } from "./codemirror.ts";

interface JsonEditorProps extends EditorOptions {
  /** If undefined, the previous diagnostics remain and are mapped through edits. */
  diagnostics?: Diagnostic[];
  /** Selected and scrolled into view whenever it changes. */
  selection?: Diagnostic;
}

/** A CodeMirror editor. The library is loaded when the first editor mounts. */
export function JsonEditor(props: JsonEditorProps) {
  const containerRef = useRef<HTMLDivElement>(null);
  const latestProps = useLatest(props);
  const loadTask = useTask(async () => {
    const { createEditor } = await import("./codemirror.ts");
    return containerRef.current && createEditor(containerRef.current, latestProps);
  });
  const editor = loadTask.result;
  const { text, diagnostics, selection } = props;

  // biome-ignore lint/correctness/useExhaustiveDependencies: the editor is created once.
  useEffect(() => {
    loadTask.run();
  }, []);
  useEffect(() => editor?.destroy, [editor]);
  useLayoutEffect(() => editor?.setText(text), [editor, text]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: `diagnostics` is compared by value.
  useLayoutEffect(() => {
    if (diagnostics) editor?.setDiagnostics(diagnostics);
  }, [editor, JSON.stringify(diagnostics)]);
  useLayoutEffect(() => {
    if (selection) editor?.selectRange(selection);
  }, [editor, selection]);

  return (
    <>
      <Alert error={loadTask.error} />
      <div class="editor" ref={containerRef} />
    </>
  );
}
