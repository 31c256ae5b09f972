import type { Settings } from "../../../config/settings.ts";
import type { Tool } from "../tool.ts";
import { authorTools } from "./author.ts";
import { checkAppTool } from "./check/check-app.ts";
import { createComposeTools } from "./compose.ts";
import { dataTools } from "./data.ts";
import { showTools } from "./show.ts";

export function createTools(settings: Settings): ReadonlyMap<string, Tool> {
  return new Map(
    [...showTools, ...dataTools, ...createComposeTools(settings), ...authorTools, checkAppTool].map(
      (tool) => [tool.name, tool],
    ),
  );
}
