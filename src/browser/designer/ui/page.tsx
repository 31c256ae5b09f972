// Layout and status components shared by all pages.
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { QueryState } from "../hooks.ts";
import { buildLink } from "../route.ts";
import { Button } from "./button.tsx";
import { Icon, type IconName } from "./icon.tsx";

export const toSentenceCase = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Descriptions are written for models. The first sentence is enough for a user. */
export const getFirstSentence = (text: string) => text.replace(/(?<=\.) .*/s, "");

interface ContainerProps {
  title: string;
  toolbar?: ComponentChildren;
  children?: ComponentChildren;
}

interface PageProps extends ContainerProps {
  description?: string;
  /** The parent section, shown as a breadcrumb. A page with a parent uses the full-width layout. */
  parentSection?: string;
  badge?: ComponentChildren;
}

export function Page({ title, description, parentSection, badge, toolbar, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Vitrine`;
  }, [title]);
  return (
    <div class={parentSection ? "workbench" : "page"}>
      <div class="page-head">
        <div class="page-title">
          {parentSection && <a href={buildLink(parentSection.toLowerCase())}>{parentSection}</a>}
          <h1>{title}</h1>
          {badge}
          {description && <p class="muted">{description}</p>}
        </div>
        <div class="row">{toolbar}</div>
      </div>
      {children}
    </div>
  );
}

export function Panel({ title, toolbar, children }: ContainerProps) {
  return (
    <section class="panel">
      <div class="panel-head">
        <h2>{title}</h2>
        <div class="row">{toolbar}</div>
      </div>
      {children}
    </section>
  );
}

export function EmptyState({ icon, title, children }: ContainerProps & { icon: IconName }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Alert({ error, children }: { error?: { message: string }; children?: ComponentChildren }) {
  if (!error) return null;
  return (
    <div class="notice danger" role="alert">
      <Icon name="warning" />
      <span>{error.message}</span>
      {children}
    </div>
  );
}

export function Warning({ children }: { children: ComponentChildren }) {
  return (
    <p class="notice warning">
      <Icon name="warning" />
      <span>{children}</span>
    </p>
  );
}

export function Badge({
  tone,
  children,
}: {
  tone?: "success" | "warning" | "danger" | "accent";
  children: string;
}) {
  return <span class={`badge ${tone ?? ""}`}>{children}</span>;
}

export function QueryResult<Data>({
  query,
  children,
}: {
  query: QueryState<Data>;
  children(data: Data): ComponentChildren;
}) {
  return (
    <>
      <Alert error={query.error}>
        <Button onClick={query.reload}>Try again</Button>
      </Alert>
      {query.data !== undefined && children(query.data)}
      {query.data === undefined && !query.error && (
        <div class="empty loading" role="status" aria-label="Loading">
          <span class="spinner" />
        </div>
      )}
    </>
  );
}
