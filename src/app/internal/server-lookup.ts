import { Refusal } from "../../common/errors.ts";
import { truncateText } from "../../common/text.ts";
import type { Project } from "../../store/projects.ts";
import type { RegisteredServer, ServerName } from "../../store/servers.ts";
import type { Store } from "../../store/store.ts";
import { ID_PATTERN } from "./identifiers.ts";

const quoteId = (id: string) => JSON.stringify(truncateText(id, 80));

/** Returns the project `id` among an account's `projects`. Another account's project is not found either. */
export function requireProject(projects: Project[], id: string): Project {
  const project = projects.find((each) => each.id === id);
  if (project) return project;
  throw new Refusal("NOT_FOUND", {
    message: `This account has no project ${quoteId(id)}. Each account has "default".`,
  });
}

export async function findProject(store: Store, accountId: string, id: string): Promise<Project> {
  return requireProject(await store.projects.list(accountId), id);
}

export async function findServer(
  store: Store,
  accountId: string,
  name: ServerName,
): Promise<RegisteredServer> {
  const server =
    ID_PATTERN.test(name.projectId) && ID_PATTERN.test(name.id) && (await store.servers.get(accountId, name));
  if (server) return server;
  const project = await findProject(store, accountId, name.projectId);
  const serverLabels = (await store.servers.list(accountId, project.id))
    .slice(0, 20)
    .map(({ id, name }) => (id === name ? quoteId(id) : `${quoteId(id)} (${name})`));
  const available = serverLabels.length > 0 ? `It has ${serverLabels.join(", ")}.` : "It has none yet.";
  const advice = "To add one, run: vitrine server add NAME (--url URL | -- COMMAND…)";
  throw new Refusal("NOT_FOUND", {
    message: `The project ${quoteId(project.id)} has no server ${quoteId(name.id)}. ${available} ${advice}`,
  });
}
