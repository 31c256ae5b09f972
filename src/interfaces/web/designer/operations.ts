import { accountOperations } from "./account.ts";
import { dashboardOperations } from "./dashboards.ts";
import { entryOperations } from "./entries.ts";
import { previewOperations } from "./previews.ts";
import { serverOperations } from "./servers.ts";

export const operations = {
  ...accountOperations,
  ...entryOperations,
  ...previewOperations,
  ...dashboardOperations,
  ...serverOperations,
};

export type Operations = typeof operations;
