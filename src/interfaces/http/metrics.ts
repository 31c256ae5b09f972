import { Hono } from "hono";
import { collectDefaultMetrics, Histogram, Registry } from "prom-client";
import type { Services } from "../../app/services.ts";
import type { Env } from "./env.ts";

const BUCKET_SECONDS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 45];

/** Prometheus metrics, served on a separate port so that clients of the main port cannot read them. */
export function createMetricsApp({ events }: Services): Hono<Env> {
  const register = new Registry();
  collectDefaultMetrics({ register });
  const createHistogram = (name: string, help: string, labelNames: string[]) =>
    new Histogram({ name, help, labelNames, buckets: BUCKET_SECONDS, registers: [register] });

  const requests = createHistogram("vitrine_request_seconds", "HTTP requests.", ["route", "status"]);
  const calls = createHistogram("vitrine_tool_call_seconds", "MCP tool calls.", ["tool", "outcome"]);
  events.on("request", ({ route, status, ms }) => requests.observe({ route, status }, ms / 1000));
  events.on("toolCall", ({ tool, outcome, ms }) => calls.observe({ tool, outcome }, ms / 1000));

  return new Hono<Env>().get("/metrics", async (c) =>
    c.body(await register.metrics(), 200, { "Content-Type": register.contentType }),
  );
}
