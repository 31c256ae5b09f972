import type { Services } from "../../app/services.ts";

export interface Env {
  Variables: { services: Services; requestId: string };
}
