import { useState } from "preact/hooks";
import { callOperation, type OperationResult } from "../api.ts";
import { useQuery, useTask } from "../hooks.ts";
import { formatJson } from "../json-text.ts";
import { SegmentedControl } from "../ui/button.tsx";
import { CodeBlock } from "../ui/code-block.tsx";
import { Form } from "../ui/form.tsx";
import { getFirstSentence, Page, Panel, QueryResult, Warning } from "../ui/page.tsx";
import { PreviewFrame } from "../ui/preview-frame.tsx";
import { ScopeCheckboxes, type Scopes } from "./keys.tsx";

type HostsProps = Pick<OperationResult<"account">, "hosts">;

function ConnectHost({ hosts }: HostsProps) {
  const [title, setTitle] = useState("Claude Code");
  const [scopes, setScopes] = useState<Scopes>(["execute"]);
  const host = hosts.find((candidate) => candidate.title === title)?.name ?? "claude-code";
  const connectTask = useTask(async () => ({
    title,
    ...(await callOperation("connectHost", { host, scopes })),
  }));
  const connection = connectTask.result;
  return (
    <Panel title="Connect your host">
      <Form task={connectTask} submitLabel="Make a key and config" icon="keys" fieldPaths={[]}>
        <SegmentedControl
          label="Host"
          options={hosts.map((candidate) => candidate.title)}
          value={title}
          onChange={setTitle}
        />
        <ScopeCheckboxes value={scopes} onChange={setScopes} />
      </Form>
      {connection && (
        <CodeBlock
          label="Host config"
          caption={`${connection.title}: ${connection.where}${connection.key ? "" : " The key shows only now."}`}
          text={connection.config}
        />
      )}
      {connection?.key && (
        <CodeBlock
          label="API key"
          caption={`${connection.secretInstructions.join(" ")} The key shows only now.`}
          text={connection.key}
        />
      )}
      {connection?.needsPublicUrl && (
        <Warning>
          A connector needs a public https address: serve with <code>--public-url</code>. For Claude Desktop
          on this machine, run <code>vitrine connect claude-desktop</code>.
        </Warning>
      )}
    </Panel>
  );
}

function GalleryItem({ kind, description = "", data, scene }: OperationResult<"gallery">[number]) {
  const [view, setView] = useState<"Live" | "Call">("Live");
  const toolCall = { name: "render_widget", arguments: { widget: kind, data } };
  return (
    <Panel
      title={kind}
      toolbar={
        <SegmentedControl
          label={`View of ${kind}`}
          options={["Live", "Call"]}
          value={view}
          onChange={setView}
        />
      }
    >
      <div hidden={view !== "Live"}>
        <PreviewFrame title={`The ${kind} widget`} scene={scene} />
      </div>
      {view === "Call" && <CodeBlock label={`The call for ${kind}`} text={formatJson(toolCall)} />}
      <p class="caption">{getFirstSentence(description)}</p>
    </Panel>
  );
}

/** These kinds are listed first, in this order. */
const FEATURED_KINDS = ["metrics", "chart", "table"];
const getGalleryRank = ({ kind }: { kind: string }) =>
  FEATURED_KINDS.includes(kind) ? FEATURED_KINDS.indexOf(kind) : FEATURED_KINDS.length;

export function StartPage({ hosts }: HostsProps) {
  const gallery = useQuery("gallery", {});
  return (
    <Page
      title="Give your agent a screen"
      description="Connect a host, then ask for a chart, a table or a whole dashboard."
    >
      <ConnectHost hosts={hosts} />
      <div>
        <h2>Gallery</h2>
        <p class="muted">Every kind that your agents can show, in the frame that hosts mount.</p>
      </div>
      <QueryResult query={gallery}>
        {(items) => (
          <div class="halves">
            {[0, 1].map((column) => (
              <div key={column} class="stack">
                {items
                  .toSorted((a, b) => getGalleryRank(a) - getGalleryRank(b))
                  .filter((_, index) => index % 2 === column)
                  .map((item) => (
                    <GalleryItem key={item.kind} {...item} />
                  ))}
              </div>
            ))}
          </div>
        )}
      </QueryResult>
    </Page>
  );
}
