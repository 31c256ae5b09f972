import { serve } from "@hono/node-server";
import { createVitrine } from "vitrine-mcp";

const vitrine = await createVitrine({ demo: true, dataDir: process.env.VITRINE_DATA });

serve({ fetch: vitrine.fetch, hostname: "127.0.0.1", port: Number(process.env.PORT ?? 3010) }, ({ port }) =>
  console.log(`http://127.0.0.1:${port}/mcp`),
);
