// The module that the views benchmark loads into its server.
import { setTimeout as sleep } from "node:timers/promises";
import { defineModule } from "../src/dashboards/modules/define.ts";

export default defineModule({
  name: "bench",
  steps: [
    { id: "bench:wait", dataType: "bench:any", requires: [], produces: [], execute: () => sleep(200, {}) },
  ],
});
