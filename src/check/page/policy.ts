export interface CspViolation {
  directive: string;
  /** A URL, or a word such as `eval` or `blob`. */
  blockedUri: string;
}

const MAX_VIOLATIONS = 100;

/**
 * Zod 4, and therefore the official SDK, tests for eval with exactly `new Function("")` and has a fallback. That
 * call throws the same error as under the CSP, but is recorded separately from violations.
 */
export function watchEvalTests(): () => boolean {
  let wasTested = false;
  window.Function = new Proxy(Function, {
    construct(original, args, target) {
      if (args.length !== 1 || args[0] !== "") return Reflect.construct(original, args, target);
      wasTested = true;
      throw new EvalError("The content security policy does not allow 'unsafe-eval'.");
    },
  });
  Function.prototype.constructor = Function;
  return () => wasTested;
}

/** Collects the distinct violations that are passed to `record`, up to `MAX_VIOLATIONS`. */
export function collectViolations() {
  const violations = new Map<string, CspViolation>();
  return {
    getAll: () => [...violations.values()],
    record({ effectiveDirective: directive, blockedURI }: SecurityPolicyViolationEvent): void {
      const blocked = blockedURI.slice(0, 2000);
      if (violations.size < MAX_VIOLATIONS)
        violations.set(`${directive} ${blocked}`, { directive, blockedUri: blocked });
    },
  };
}
