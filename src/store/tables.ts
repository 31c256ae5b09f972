// The tables as the last migration leaves them. Times are epoch milliseconds, and booleans are 0 or 1.

interface Timestamps {
  created_at: number;
  updated_at: number;
}

export interface Tables {
  facts: { name: string; value: string };
  accounts: { id: string; name: string; catalog_version: number; created_at: number };
  keys: {
    id: string;
    account_id: string;
    hash: string;
    label: string;
    scopes: string;
    modules: string | null;
    created_at: number;
    last_used_at: number | null;
  };
  revoked_keys: { hash: string; revoked_at: number };
  sign_ins: { hash: string; account_id: string; kind: "link" | "session"; expires_at: number };
  views: {
    id: string;
    /** An account's id, or `""` for anonymous callers. */
    owner: string;
    key_id: string | null;
    /** For a derived view, the id of the view that it was derived from. */
    base_id: string | null;
    /** The JSON of its writer's `Permissions`. Null in a view of format 1. */
    permissions: string | null;
    revision: number;
    bytes: number;
    pages: number;
    first_page: string;
    updated_at: number;
  };
  view_pages: { view_id: string; page: number; text: string };
  entries: Timestamps & { account_id: string; type: string; name: string; body: string; version: number };
  dashboards: Timestamps & {
    account_id: string;
    id: string;
    name: string;
    body: string;
    previous: string | null;
    version: number;
  };
  projects: Timestamps & { account_id: string; id: string; name: string; details: string };
  servers: Timestamps & {
    account_id: string;
    project_id: string;
    id: string;
    name: string;
    enabled: number;
    sealed_target: string;
    allowed_tools: string;
    timeout_ms: number | null;
  };
  rates: { name: string; full_at: number };
}
