import { Client } from "@modelcontextprotocol/client";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import { expect, test } from "vitest";
import { checkApp } from "../../src/check/index.ts";
import { getFindingCodes } from "../support/mcp-app.ts";

test.for([
  ["basic-vanillajs", "get-time", "Server Time"],
  ["basic-react", "get-time", "Server Time"],
  ["budget-allocator", "get-budget-data", "Marketing"],
  ["cohort-heatmap", "get-cohort-data", "M0"],
  ["customer-segmentation", "get-customer-data", "Enterprise"],
  ["scenario-modeler", "get-scenario-data", "MRR"],
  ["system-monitor", "get-system-info", "CPU"],
])("the official example %s is ok", async ([name, toolName, text]) => {
  const { createServer } = await import(`@modelcontextprotocol/server-${name}`);
  const [serverSide, clientSide] = InMemoryTransport.createLinkedPair();
  await createServer().connect(serverSide);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(clientSide);

  const result = await checkApp(client, { toolName });
  expect(getFindingCodes(result)).toEqual([]);
  expect(result.status).toBe("rendered");
  expect(result.snapshot?.tree).toContain(text);
  await client.close();
});
