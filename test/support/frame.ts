// The real frame in real Chromium, mounted by the checker.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";
import { type Checker, createChecker, type LiveWidget } from "../../src/check/index.ts";
import { createFileFixture } from "./cleanup.ts";

const getChecker = createFileFixture(
  () => createChecker({ queue: true, warmContextCount: 0, timeoutMs: 80_000 }),
  (checker) => checker.close(),
);

/** Such as `theme`, `viewport`, `profile`, `hostContext`, `hostCapabilities` and `deliver: false`. */
export type FrameOptions = Partial<Parameters<Checker["open"]>[1]>;

/** Calls a tool and renders its result. The frame closes when the current test ends. */
async function openFrame(client: Client, toolName: string, parameters: object, options: FrameOptions = {}) {
  const live = await getChecker().open(client, {
    toolName,
    parameters: { ...parameters },
    viewport: { width: 760, height: 700 },
    includeSnapshot: false,
    ...options,
  });
  onTestFinished(() => live.close());
  return live;
}

export const openWidget = (client: Client, input: object, options?: FrameOptions) =>
  openFrame(client, "render_widget", input, options);

export const openView = (client: Client, input: object, options?: FrameOptions) =>
  openFrame(client, "render-view", input, options);

/** Returns every finding so far, such as console errors, horizontal overflow and axe violations. */
export async function collectFindings(live: LiveWidget) {
  const { findings } = await live.verdict({ includeSnapshot: false });
  return [...findings, ...(await live.audit())].map(({ code, message }) => `${code}: ${message}`);
}

export const getFrameText = (live: LiveWidget, selector = "body") =>
  live.frame.locator(selector).first().innerText();

/** Returns the arguments of the frame's completed calls to the tool `name`. */
export const getToolCallArguments = (live: LiveWidget, name: string): any[] =>
  live.recording.toolCalls.filter((call) => call.name === name).map((call) => call.args);

/** Saves a screenshot for manual review, if the variable SCREENSHOTS names a directory. */
export async function saveScreenshot(live: LiveWidget, name: string) {
  const outputDirectory = process.env.SCREENSHOTS;
  if (!outputDirectory) return;
  mkdirSync(outputDirectory, { recursive: true });
  await live.page.locator("iframe").screenshot({ path: join(outputDirectory, `${name}.png`) });
}

type Interceptor = (call: { name: string; arguments?: any }, proceed: () => Promise<any>) => Promise<any>;

/** Wraps `client` so that `interceptor` can delay each tool call, fail it or change its result. */
export function interceptToolCalls(client: Client, interceptor: Interceptor): Client {
  const callTool = async (call: any, options: any) => interceptor(call, () => client.callTool(call, options));
  return Object.assign(Object.create(client), { callTool });
}
