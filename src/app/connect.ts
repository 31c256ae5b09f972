// Use cases that connect a host, such as Claude or VS Code, to this server by URL.
import { z } from "zod";
import { requireUser } from "../auth/permissions.ts";
import { parseRequest } from "../common/validation.ts";
import type { StoreContext } from "./context.ts";
import { createHostConfig, getHost, type HostConfig, type HostName, hostNames } from "./host-config.ts";
import { createKey, createKeySchema } from "./keys.ts";

export const connectHostSchema = z.object({
  host: z.enum(hostNames),
  scopes: createKeySchema.shape.scopes,
  /** The origin at which the host reaches this server. */
  origin: z.url(),
});

export function listHosts(): { name: HostName; title: string }[] {
  return hostNames.map((name) => ({ name, title: getHost(name).title }));
}

/** Creates a key that is labelled with the host's title, and returns the host's configuration for that key. */
export async function connectHost(
  context: StoreContext,
  input: z.input<typeof connectHostSchema>,
): Promise<HostConfig> {
  requireUser(context.caller, "manage keys");
  const { host, scopes, origin } = parseRequest(connectHostSchema, input);
  const { key } = await createKey(context, { label: getHost(host).title, scopes });
  return createHostConfig(host, { url: origin, key });
}
