import { useState } from "preact/hooks";
import { Button } from "./button.tsx";
import { showToast } from "./toast.tsx";

interface CodeBlockProps {
  label: string;
  text: string;
  caption?: string;
  /** A text to compare with. Lines of `text` that it does not contain are highlighted. */
  diffBase?: string;
}

const normalizeLine = (line: string) => line.trim().replace(/,$/, "");

/** Each line sets `--indent`, so that it keeps its indentation when it wraps. */
function renderLines(text: string, diffBase?: string) {
  const baseLines = new Set(diffBase?.split("\n").map(normalizeLine));
  return text.split("\n").map((line) => {
    const Line = diffBase === undefined || baseLines.has(normalizeLine(line)) ? "span" : "mark";
    // biome-ignore lint/correctness/useJsxKeyInIterable: a line has no identity other than its index.
    return <Line style={{ "--indent": line.search(/[^ ]|$/) }}>{line || <br />}</Line>;
  });
}

export function CodeBlock({ label, text, caption, diffBase }: CodeBlockProps) {
  const [copiedText, setCopiedText] = useState("");
  async function copyText(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setCopiedText(text);
    } catch {
      showToast("The browser did not allow copying. Select the text instead.");
    }
  }
  return (
    <figure class="code" aria-label={label}>
      {caption && <figcaption>{caption}</figcaption>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scroll container must be focusable. */}
      <pre tabIndex={0}>{renderLines(text, diffBase)}</pre>
      <Button
        variant="quiet"
        icon={copiedText === text ? "done" : "copy"}
        label={`Copy: ${label}`}
        onClick={copyText}
      />
    </figure>
  );
}
