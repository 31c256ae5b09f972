import * as z from "zod";
import { isRecord, type JsonObject } from "../common/json.ts";

/**
 * The names of all host profiles. A profile renders the same tool result again under other host conditions.
 *
 * @example
 * await checkApp(server, { toolName: "forecast", profiles: [...profileNames] });
 */
export const profileNames = ["dark", "narrow", "strict", "stripped", "reload"] as const;

/**
 * One of `profileNames`.
 *
 * @example
 * const profiles: ProfileName[] = ["dark", "narrow"];
 */
export type ProfileName = (typeof profileNames)[number];

const textSchema = z.string().min(1).max(5000);

const targetSchema = z
  .strictObject({
    testId: textSchema.optional(),
    role: z
      .strictObject({
        role: textSchema,
        name: z.string().max(5000).optional(),
        exact: z.boolean().optional(),
      })
      .optional(),
    text: textSchema.optional(),
    css: textSchema.optional(),
    nth: z.int().min(0).optional(),
    // Ignored. It is accepted so that an entry of a snapshot's `elements` is a valid target.
    ambiguous: z.boolean().optional(),
  })
  .refine((target) => target.testId ?? target.role ?? target.text ?? target.css, {
    message: "A target needs one of testId, role, text or css.",
  });

/**
 * Selects an element by the first present of `testId`, `role`, `text` and `css`. `nth` is the zero-based index
 * among several matches.
 *
 * @example
 * const target: Target = { role: { role: "button", name: "Save" } };
 */
export type Target = z.infer<typeof targetSchema>;

const assertionSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("textVisible"), text: textSchema }),
  z.object({ type: z.literal("elementVisible"), target: targetSchema }),
  z.object({ type: z.literal("elementHidden"), target: targetSchema }),
  z.object({ type: z.literal("inputValue"), target: targetSchema, equals: z.string() }),
  z.object({ type: z.literal("widgetToolCalled"), toolName: textSchema }),
]);
export type Assertion = z.infer<typeof assertionSchema>;

const waitMsSchema = z.int().min(0).max(30_000);
const scrollAmountSchema = z.number().positive().max(1000);

export const stepSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("click"),
    target: targetSchema,
    clickType: z.enum(["left", "double", "right"]).optional(),
  }),
  z.object({ kind: z.literal("type"), target: targetSchema, text: z.string().max(5000) }),
  z.object({ kind: z.literal("key"), key: textSchema }),
  z.object({
    kind: z.literal("scroll"),
    direction: z.enum(["up", "down"]),
    amount: scrollAmountSchema.optional(),
  }),
  z.object({ kind: z.literal("wait"), ms: waitMsSchema }),
  z.object({ kind: z.literal("assert"), assertion: assertionSchema }),
]);

/**
 * One interaction with the widget, or one assertion. Targets and assertions are retried for 4 s. A `scroll` step's
 * `amount` is in units of 100 px (default 3), and a `wait` step's `ms` is at most 30,000.
 *
 * @example
 * const steps: Step[] = [
 *   { kind: "click", target: { text: "Refresh" } },
 *   { kind: "assert", assertion: { type: "widgetToolCalled", toolName: "get-stock" } },
 * ];
 */
export type Step = z.infer<typeof stepSchema>;

/** Mouse and keyboard input by coordinates, for a caller that works from screenshots. */
export const actionSchema = z.object({
  action: z.enum([
    "screenshot",
    "left_click",
    "double_click",
    "right_click",
    "mouse_move",
    "type",
    "key",
    "scroll",
    "wait",
  ]),
  coordinate: z.tuple([z.number(), z.number()]).optional(),
  text: z.string().max(5000).optional(),
  scrollDirection: z.enum(["up", "down", "left", "right"]).optional(),
  scrollAmount: scrollAmountSchema.optional(),
  duration: waitMsSchema.optional().describe("Milliseconds to wait."),
});

/**
 * Mouse or keyboard input. `coordinate` is `[x, y]` in CSS pixels from the viewport's top left corner,
 * `scrollAmount` is in units of 100 px (default 3), and `duration` is in milliseconds (default 250).
 *
 * @example
 * await widget.act({ action: "left_click", coordinate: [120, 48] });
 */
export type Action = z.infer<typeof actionSchema>;

const pixelCountSchema = z.int().min(1).max(8192);

/** The options that the CLI, REST, MCP and the library share. Unknown fields are ignored. */
export const checkOptionsSchema = z.object({
  toolName: z.string().min(1).describe("The app tool to run and render."),
  // A Zod record would drop a key named __proto__.
  parameters: z
    .custom<JsonObject>(isRecord, "expected an object")
    .meta({ type: "object" })
    .default({})
    .describe("The tool's arguments."),
  includeSnapshot: z.boolean().default(true).describe("Return the accessibility tree and its controls."),
  includeScreenshot: z.boolean().default(false).describe("Return an image of the viewport."),
  injectOpenAiCompat: z.boolean().default(false).describe("Give the widget ChatGPT's window.openai."),
  viewport: z
    .object({ width: pixelCountSchema.default(1280), height: pixelCountSchema.default(800) })
    .default({ width: 1280, height: 800 }),
  theme: z.enum(["light", "dark"]).default("light").describe("The host's theme in the main render."),
  profiles: z
    .array(z.enum(profileNames))
    .max(profileNames.length)
    .default([])
    .describe("Further renders of the same result, each as some real host would deliver it."),
  steps: z.array(stepSchema).max(50).default([]).describe("What to do in the widget before the verdict."),
  audit: z.boolean().default(false).describe("Also report axe's accessibility findings."),
});
export type ResolvedCheckOptions = z.output<typeof checkOptionsSchema>;

/**
 * The options of one check. Only `toolName` is required.
 *
 * | Option | Default | Meaning |
 * |---|---|---|
 * | `toolName` | | The app tool to call and render |
 * | `parameters` | `{}` | The tool's arguments |
 * | `includeSnapshot` | `true` | Return the accessibility tree and its controls |
 * | `includeScreenshot` | `false` | Return an image of the viewport |
 * | `injectOpenAiCompat` | `false` | Define ChatGPT's `window.openai` in the widget |
 * | `viewport` | 1280 × 800 | `width` and `height` in CSS pixels, at most 8192 each |
 * | `theme` | `"light"` | The host's theme in the main render |
 * | `profiles` | `[]` | Additional renders of the same tool result |
 * | `steps` | `[]` | At most 50 steps to run before the verdict |
 * | `audit` | `false` | Also report axe's accessibility violations |
 *
 * @example
 * const options: CheckOptions = { toolName: "forecast", parameters: { city: "Oslo" }, profiles: ["dark"] };
 */
export type CheckOptions = z.input<typeof checkOptionsSchema> & {
  /** Aborts the check. The call rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called at the start of each stage with a short description, such as "Listing tools". */
  onProgress?: (stage: string) => void;
  /** The timeout of this check, in milliseconds. Default: the checker's `timeoutMs`. */
  timeoutMs?: number;
  /**
   * Whether the widget may reach the loopback origins that it declares. Default: `true` for a stdio server and for
   * a trusted loopback URL.
   */
  trustLoopback?: boolean;
  /** Identifies the caller of a shared checker, so that one tenant cannot block all others. */
  tenantId?: string;
};
