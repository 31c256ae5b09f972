// Generates the configuration that connects a host to Vitrine.
import type { ResultMode } from "../config/settings.ts";

/** A credential that the server reads from the environment variable `variableName`. */
export interface Secret {
  variableName: string;
  /** Written only to a per-user file that has no reference syntax. If absent, the user adds the value. */
  value?: string;
}

export type Endpoint = { command: string; args: string[]; secrets: Secret[] } | { url: string; key?: string };

/** How a configuration file refers to a secret that is stored elsewhere. */
interface ReferenceSyntax {
  formatReference(variableName: string): string;
  formatInstruction(variableName: string, hostTitle: string): string;
  /** Top-level members of the file that declare the references. */
  declareReferences?(variableNames: string[]): object;
}

interface Host {
  title: string;
  /** The host runs in its vendor's cloud and accepts only a URL. */
  urlOnly?: boolean;
  /** The member of its JSON file that lists servers. */
  section?: string;
  where: string;
  /** Set for each host whose file is in the project directory, where it may be committed. */
  referenceSyntax?: ReferenceSyntax;
}

function createEnvironmentSyntax(prefix: string): ReferenceSyntax {
  return {
    formatReference: (variableName) => `\${${prefix}${variableName}}`,
    formatInstruction: (variableName, hostTitle) =>
      `Set the environment variable ${variableName} before you start ${hostTitle}.`,
  };
}

const inputSyntax: ReferenceSyntax = {
  formatReference: (variableName) => `\${input:${variableName}}`,
  formatInstruction: (variableName, hostTitle) =>
    `Enter ${variableName} when ${hostTitle} prompts for it, at the server's first start.`,
  declareReferences: (variableNames) => ({
    inputs: variableNames.map((id) => ({ type: "promptString", id, description: id, password: true })),
  }),
};

const API_KEY_VARIABLE = "VITRINE_API_KEY";

const hosts = {
  "claude-desktop": {
    title: "Claude Desktop",
    where:
      "Add this to claude_desktop_config.json (Settings > Developer > Edit Config), then restart the app.",
  },
  "claude-code": {
    title: "Claude Code",
    where: "Add this to .mcp.json in your project's directory.",
    referenceSyntax: createEnvironmentSyntax(""),
  },
  "claude.ai": {
    title: "claude.ai",
    urlOnly: true,
    where: "Paste this URL under Settings > Connectors > Add custom connector.",
  },
  chatgpt: {
    title: "ChatGPT",
    urlOnly: true,
    where: "Turn on developer mode, create a connector with no authentication, and paste this URL.",
  },
  vscode: {
    title: "VS Code",
    section: "servers",
    where: "Add this to .vscode/mcp.json.",
    referenceSyntax: inputSyntax,
  },
  cursor: {
    title: "Cursor",
    where: "Add this to .cursor/mcp.json.",
    referenceSyntax: createEnvironmentSyntax("env:"),
  },
} satisfies Record<string, Host>;

export type HostName = keyof typeof hosts;

export const hostNames = Object.keys(hosts) as HostName[];

export function getHost(name: HostName): Host {
  return hosts[name];
}

export interface HostConfig {
  /** The text to paste. */
  config: string;
  where: string;
  needsPublicUrl: boolean;
  /** One sentence for each secret that `config` omits, stating how to supply it. */
  secretInstructions: string[];
  /** The API key, if `config` contains only a reference to it. */
  key?: string;
}

function formatSecret({ referenceSyntax }: Host, { variableName, value }: Secret): string | undefined {
  return referenceSyntax ? referenceSyntax.formatReference(variableName) : value;
}

function createFileConfig(host: Host, server: object, secrets: Secret[]): HostConfig {
  const { title, section = "mcpServers", where, referenceSyntax } = host;
  const variableNames = secrets.map(({ variableName }) => variableName);
  const declarations = secrets.length > 0 && referenceSyntax?.declareReferences?.(variableNames);
  const secretInstructions = secrets.flatMap(({ variableName, value }) => {
    if (referenceSyntax) return referenceSyntax.formatInstruction(variableName, title);
    return value === undefined ? `Add ${variableName} to this config under "env".` : [];
  });
  const config = JSON.stringify({ ...declarations, [section]: { vitrine: server } }, null, 2);
  return { config, where, needsPublicUrl: false, secretInstructions };
}

/** Returns the configuration for the host `name`. `endpoint.url` is the server's origin. */
export function createHostConfig(
  name: HostName,
  endpoint: Endpoint,
  resultMode: ResultMode = "lean",
): HostConfig {
  // Claude Desktop's file takes commands only. It adds a URL as a connector, as claude.ai does.
  const host = getHost(name === "claude-desktop" && "url" in endpoint ? "claude.ai" : name);
  if ("command" in endpoint) {
    const { command, args, secrets } = endpoint;
    const variables = secrets.map((secret) => [secret.variableName, formatSecret(host, secret)]);
    const server = {
      type: name === "vscode" ? "stdio" : undefined,
      command,
      args: [...args, "--results", resultMode],
      env: secrets.length > 0 ? Object.fromEntries(variables) : undefined,
    };
    return createFileConfig(host, server, secrets);
  }

  const { key } = endpoint;
  const url = new URL("/mcp", endpoint.url);
  url.searchParams.set("results", resultMode);
  if (host.urlOnly) {
    if (key) url.searchParams.set("key", key);
    return {
      config: url.href,
      where: host.where,
      needsPublicUrl: url.protocol !== "https:",
      secretInstructions: [],
    };
  }
  const secret = { variableName: API_KEY_VARIABLE };
  const headers = key ? { "x-api-key": formatSecret(host, secret) } : undefined;
  return { ...createFileConfig(host, { type: "http", url: url.href, headers }, key ? [secret] : []), key };
}
