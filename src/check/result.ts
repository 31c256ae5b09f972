import * as z from "zod";
import { profileNames, stepSchema } from "./options.ts";

const findingSchema = z.object({
  code: z.string(),
  severity: z.enum(["error", "warning"]),
  message: z.string(),
  fix: z.string(),
  profile: z.string().optional(),
});

const snapshotSchema = z.object({
  mode: z.literal("a11y"),
  tree: z.string().describe("The ARIA snapshot of the widget's body."),
  elements: z
    .array(
      z.object({
        role: z.object({ role: z.string(), name: z.string().optional(), exact: z.boolean().optional() }),
        testId: z.string().optional(),
        ambiguous: z.boolean().optional(),
        nth: z.int().optional(),
      }),
    )
    .describe("The controls. Each entry is a valid target of a step."),
  truncated: z.boolean().optional(),
  capturedAt: z.int(),
  note: z.string().optional().describe("Why the tree is empty."),
});

/**
 * The widget's ARIA `tree` (at most 32,000 characters) and its controls as `elements` (at most 100), each a valid
 * `Target`. `capturedAt` is in milliseconds since the Unix epoch.
 *
 * @example
 * const { tree, elements } = await widget.snapshot();
 */
export type Snapshot = z.infer<typeof snapshotSchema>;

const screenshotSchema = z.object({ mimeType: z.enum(["image/png", "image/jpeg"]), base64: z.string() });

/**
 * An image of the viewport, of at most 256 KiB: a PNG if that fits, otherwise a JPEG.
 *
 * @example
 * if (result.screenshot) await writeFile("widget.png", result.screenshot.base64, "base64");
 */
export type Screenshot = z.infer<typeof screenshotSchema>;

const toolCallSchema = z.object({
  name: z.string(),
  args: z.record(z.string(), z.unknown()),
  ok: z.boolean(),
  result: z.unknown().optional(),
  error: z.string().optional(),
  elapsedMs: z.int(),
});

/**
 * A completed tool call that the widget made. `ok` is `false` if the call failed or its result has `isError`.
 *
 * @example
 * expect(result.widgetToolCalls).toMatchObject([{ name: "reorder", args: { count: 8 }, ok: true }]);
 */
export type WidgetToolCall = z.infer<typeof toolCallSchema>;

const stepResultSchema = z.object({
  step: stepSchema,
  ok: z.boolean(),
  reason: z.string().optional(),
  widgetToolCalls: z.array(toolCallSchema),
  followUps: z.array(z.string()).describe("The messages that the widget sent to the chat during the step."),
  elapsedMs: z.int(),
});

/**
 * The outcome of one `Step`, with the tool calls and chat messages (`followUps`) that the widget sent during it.
 *
 * @example
 * const { ok, reason } = await widget.step({ kind: "click", target: { text: "Save" } });
 */
export type StepResult = z.infer<typeof stepResultSchema>;

const verdictSchema = z.object({
  status: z.enum([
    "resource_read_failed",
    "mount_failed",
    "screenshot_failed",
    "bridge_timeout",
    "render_error",
    "blank_screenshot",
    "rendered",
  ]),
  ok: z.boolean().describe("No finding has the severity error."),
  findings: z.array(findingSchema),
  bridgeInitialized: z.boolean(),
  consoleErrors: z.array(z.string()).optional(),
  blockedRequests: z.array(z.string()).optional(),
  snapshot: snapshotSchema.optional(),
  screenshot: screenshotSchema.optional(),
  widgetToolCalls: z.array(toolCallSchema),
  messages: z.array(z.string()).describe("The text of each message that the widget sent to the chat."),
  links: z.array(z.string()).optional().describe("The links that the widget asked the host to open."),
  size: z.object({ width: z.number(), height: z.number() }).optional().describe("The frame, in pixels."),
  steps: z.array(stepResultSchema).optional().describe("The steps that ran. The first failure ends them."),
});
/**
 * The verdict on one render, with its evidence. `ok` is `true` if no finding is an error, and `status` tells how
 * far the render got.
 *
 * @example
 * const { ok, status, findings } = await widget.verdict();
 */
export type Verdict = z.infer<typeof verdictSchema>;

export const checkResultSchema = verdictSchema.extend({
  resourceUri: z.string(),
  profiles: z
    .array(
      verdictSchema
        .pick({ status: true, ok: true, findings: true, size: true, screenshot: true })
        .extend({ profile: z.enum(profileNames) }),
    )
    .optional(),
  timings: z.object({ renderMs: z.int(), totalMs: z.int() }),
});
/**
 * The main render's `Verdict`, with `resourceUri`, `profiles` and `timings` (in milliseconds). `ok` and `findings`
 * also cover the static checks and every profile.
 *
 * @example
 * const result = await checkApp(server, { toolName: "forecast" });
 * if (!result.ok) console.error(result.findings);
 */
export type CheckResult = z.infer<typeof checkResultSchema>;
