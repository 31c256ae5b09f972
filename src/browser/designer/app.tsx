import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";
import { browserTab, callOperation, type OperationResult, SIGNED_OUT_EVENT } from "./api.ts";
import { DashboardBuilder } from "./dashboards/builder.tsx";
import { DashboardList } from "./dashboards/list.tsx";
import { EntryEditor } from "./entries/editor.tsx";
import { EntryList } from "./entries/list.tsx";
import { useQuery, useTask, useWindowEvent } from "./hooks.ts";
import { KeysPage } from "./pages/keys.tsx";
import { SecretsPage } from "./pages/secrets.tsx";
import { StartPage } from "./pages/start.tsx";
import { buildLink, useRoute } from "./route.ts";
import { ServerList } from "./servers/list.tsx";
import { ServerPage } from "./servers/server.tsx";
import { Button } from "./ui/button.tsx";
import { CodeBlock } from "./ui/code-block.tsx";
import { Dialog } from "./ui/dialog.tsx";
import { Icon, type IconName } from "./ui/icon.tsx";
import { Alert, EmptyState, Page, QueryResult, toSentenceCase } from "./ui/page.tsx";
import { Toasts } from "./ui/toast.tsx";

const NAVIGATION: Record<string, IconName[]> = {
  "": ["start", "dashboards"],
  Catalog: ["widgets", "themes", "schemas", "actions", "secrets"],
  Connections: ["servers", "keys"],
};

function renderRoute(
  [section, source = "", id = ""]: string[],
  account: OperationResult<"account">,
): ComponentChild {
  if (!section || section === "start") return <StartPage hosts={account.hosts} />;
  if (section === "dashboards") return id ? <DashboardBuilder source={source} id={id} /> : <DashboardList />;
  if (section === "servers") return id ? <ServerPage projectId={source} id={id} /> : <ServerList />;
  if (section === "secrets") return <SecretsPage initialName={id} />;
  if (section === "keys") return <KeysPage />;
  const type = (["widget", "theme", "schema", "action"] as const).find(
    (entryType) => `${entryType}s` === section,
  );
  if (type) return id ? <EntryEditor type={type} source={source} id={id} /> : <EntryList type={type} />;
  return (
    <Page title="Not found">
      <EmptyState icon="start" title="There is no such page" />
    </Page>
  );
}

function Shell({ account }: { account: OperationResult<"account"> }) {
  const route = useRoute();
  const link = buildLink(...route);
  const signOut = useTask(async () => {
    const { ok } = await fetch("/logout", { method: "POST" });
    if (!ok) throw new Error("The server did not sign you out.");
    location.reload();
  });
  browserTab.accountId = account.id;
  useWindowEvent("hashchange", () => {
    scrollTo(0, 0);
    document.querySelector("main")?.focus({ preventScroll: true });
  });

  return (
    <div class="shell">
      <header class="sidebar">
        <a class="brand" href="#/">
          <Icon name="logo" /> Vitrine
        </a>
        <nav aria-label="Sections">
          {Object.entries(NAVIGATION).map(([group, sections]) => (
            <div key={group}>
              {group && <p>{group}</p>}
              {sections.map((section) => (
                <a
                  key={section}
                  href={buildLink(section)}
                  aria-current={section === (route[0] || "start") ? "page" : undefined}
                >
                  <Icon name={section} />
                  {toSentenceCase(section)}
                </a>
              ))}
            </div>
          ))}
        </nav>
        <div class="account">
          <span class="clip">{account.name}</span>
          <Button variant="quiet" onClick={() => signOut.run()}>
            Sign out
          </Button>
          <Alert error={signOut.error} />
        </div>
      </header>
      <main tabIndex={-1}>
        <div key={link}>{renderRoute(route, account)}</div>
      </main>
    </div>
  );
}

function SignInInstructions() {
  return (
    <>
      <p class="muted">Run this where Vitrine is installed, and open the link that it prints.</p>
      <CodeBlock label="Sign-in command" text="vitrine login" />
    </>
  );
}

export function App() {
  const account = useQuery("account", {});
  const [isSignedOut, setIsSignedOut] = useState(false);
  useWindowEvent(SIGNED_OUT_EVENT, () => setIsSignedOut(true));

  /** The sign-in link opens in another tab, so this tab checks the session when it regains focus. */
  const resumeSession = useTask(async () => {
    const { id } = await callOperation("account", {});
    if (id === account.data?.id) setIsSignedOut(false);
    else location.reload();
  });
  useWindowEvent("focus", () => {
    if (isSignedOut) resumeSession.run();
  });

  if (isSignedOut && !account.data) {
    return (
      <main class="sign-in stack">
        <Icon name="logo" />
        <h1>Sign in to Vitrine</h1>
        <SignInInstructions />
      </main>
    );
  }
  return (
    <>
      <QueryResult query={account}>{(data) => <Shell account={data} />}</QueryResult>
      {isSignedOut && (
        <Dialog title="Your sign-in has ended" onClose={() => setIsSignedOut(false)}>
          <p>Your unsaved edits are kept in this browser.</p>
          <SignInInstructions />
          <footer>
            <Button variant="primary" isBusy={resumeSession.isBusy} onClick={() => resumeSession.run()}>
              I have signed in
            </Button>
          </footer>
        </Dialog>
      )}
      <Toasts />
    </>
  );
}
