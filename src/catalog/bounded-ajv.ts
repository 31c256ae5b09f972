// An Ajv instance for untrusted schemas, with bounded compilation and validation time.

import { _, Ajv, type Options } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import { RE2JS } from "re2js";
import { z } from "zod";
import { getErrorMessage } from "../common/errors.ts";
import { isRecord, type JsonObject } from "../common/json.ts";

const MAX_FORMATTED_LENGTH = 8192;

const FORMAT_SCHEMAS = {
  date: z.iso.date(),
  "date-time": z.iso.datetime({ offset: true }),
  // The pattern of `<input type="email">`.
  email: z.email({ pattern: z.regexes.html5Email }),
  uri: z.url(),
  uuid: z.guid(),
  ipv4: z.ipv4(),
  ipv6: z.ipv6(),
};

/** The values of the `format` keyword that are enforced for an action's arguments. */
export const STRING_FORMATS = Object.fromEntries(
  Object.entries(FORMAT_SCHEMAS).map(([name, formatSchema]) => [
    name,
    (text: string) => text.length <= MAX_FORMATTED_LENGTH && formatSchema.safeParse(text).success,
  ]),
);

export const MAX_PATTERN_LENGTH = 1000;
const MAX_PATTERN_STATES = 5000;
/** Matching takes at worst the text's length times the pattern's states. */
const MAX_MATCH_STEPS = 20_000_000;
const MAX_RUN_MS = 750;
/** The limit for all runs in one event loop tick, such as those of one group or one entry. */
const MAX_TICK_MS = 1500;
const STEPS_PER_CHECK = 32;

export class ValidationLimitError extends Error {}

export class InvalidPatternError extends Error {
  readonly pattern: string;

  constructor(pattern: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.pattern = pattern;
  }
}

// Ajv is synchronous, so all schemas share one budget.
const cpuBudget: { checkedAt: number; stepCount: number; runMs: number; tickMs: number; cpuMs?: number } = {
  checkedAt: 0,
  stepCount: 0,
  runMs: 0,
  tickMs: 0,
};

/**
 * Throws `ValidationLimitError` if the budget is exceeded. It counts CPU time, so machine load causes no rejection.
 * `process.cpuUsage` is slow, so it is read at most once per millisecond.
 */
function checkCpuBudget(): void {
  const now = performance.now();
  if (now - cpuBudget.checkedAt < 1) return;
  const { user, system } = process.cpuUsage();
  const cpuMs = (user + system) / 1000;
  const elapsedMs = Math.min(now - cpuBudget.checkedAt, cpuMs - (cpuBudget.cpuMs ?? cpuMs));
  if (cpuBudget.tickMs === 0 && elapsedMs > 0) queueMicrotask(() => Object.assign(cpuBudget, { tickMs: 0 }));
  Object.assign(cpuBudget, {
    checkedAt: now,
    cpuMs,
    runMs: cpuBudget.runMs + elapsedMs,
    tickMs: cpuBudget.tickMs + elapsedMs,
  });
  if (cpuBudget.runMs > MAX_RUN_MS || cpuBudget.tickMs > MAX_TICK_MS) throw new ValidationLimitError();
}

function countStep(): void {
  if (++cpuBudget.stepCount % STEPS_PER_CHECK === 0) checkCpuBudget();
}

/** Runs a compilation or a validation. Throws `ValidationLimitError` on a timeout or a stack overflow. */
export function runWithLimits<Result>(run: () => Result): Result {
  cpuBudget.checkedAt = performance.now();
  cpuBudget.runMs = 0;
  cpuBudget.cpuMs = undefined;
  try {
    return run();
  } catch (error) {
    throw error instanceof RangeError ? new ValidationLimitError(error.message, { cause: error }) : error;
  }
}

function compilePattern(pattern: string): RE2JS {
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw new InvalidPatternError(pattern, `A pattern must have at most ${MAX_PATTERN_LENGTH} characters.`);
  }
  try {
    return RE2JS.compile(RE2JS.translateRegExp(pattern));
  } catch (error) {
    const rule = "Patterns use RE2 syntax, which has no lookaround and no backreferences.";
    throw new InvalidPatternError(pattern, `${getErrorMessage(error)}. ${rule}`, { cause: error });
  }
}

function createLinearMatcher(pattern: string) {
  checkCpuBudget();
  const compiled = compilePattern(pattern);
  const stateCount = compiled.programSize();
  if (stateCount > MAX_PATTERN_STATES)
    throw new InvalidPatternError(pattern, "The pattern's counted repeats are too large.");
  return {
    test(text: string): boolean {
      if (text.length * stateCount > MAX_MATCH_STEPS) throw new ValidationLimitError();
      checkCpuBudget();
      return compiled.test(text);
    },
    // Ajv uses this as the pattern's cache key.
    toString: () => pattern,
  };
}

function sortObjectKeys(_key: string, value: unknown): unknown {
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
}

/** Replaces Ajv's `uniqueItems`, which takes quadratic time. */
function hasUniqueItems(isEnabled: boolean, items: unknown[]): boolean {
  checkCpuBudget();
  return (
    !isEnabled || new Set(items.map((item) => JSON.stringify(item, sortObjectKeys))).size === items.length
  );
}

export function getSchemaDialect(schema: JsonObject): typeof Ajv | typeof Ajv2020 {
  return typeof schema.$schema === "string" && /draft-0[467]/.test(schema.$schema) ? Ajv : Ajv2020;
}

const OPTIONS: Options = {
  strict: false,
  logger: false,
  meta: false,
  validateSchema: false,
  formats: STRING_FORMATS,
  ownProperties: true,
  verbose: true,
  // Inlining a large definition at each of many references would multiply the code.
  inlineRefs: 8,
  loopRequired: 20,
  loopEnum: 20,
  code: { optimize: false, regExp: Object.assign(createLinearMatcher, { code: "createLinearMatcher" }) },
};

/** Each schema gets its own instance, so an `$id` of one account does not resolve in another. */
export function createBoundedAjv(
  schema: JsonObject,
  options: Pick<Options, "allErrors" | "validateFormats">,
): Ajv | Ajv2020 {
  const ajv = new (getSchemaDialect(schema))({ ...OPTIONS, ...options });
  ajv.removeKeyword("id").removeKeyword("uniqueItems");
  ajv.addKeyword({
    keyword: "uniqueItems",
    type: "array",
    schemaType: "boolean",
    validate: hasUniqueItems,
    errors: false,
    error: { message: "must not hold the same item twice" },
  });
  for (const rule of Object.values(ajv.RULES.all)) {
    if (typeof rule !== "object" || !("code" in rule.definition)) continue;
    const { code } = rule.definition;
    rule.definition.code = (keyword, ruleType) => {
      countStep();
      keyword.gen.code(_`${keyword.gen.scopeValue("func", { ref: countStep })}()`);
      code(keyword, ruleType);
    };
  }
  return ajv;
}
