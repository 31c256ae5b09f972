// Whether a write took effect although its call ended in an error. A caller who is told only "failed" repeats it.
import { Refusal } from "../common/errors.ts";

/** The field `effect` of a refusal. A refusal without it means that the API changed nothing. */
type WriteEffect = "applied" | "unknown";

const EFFECT_TEXTS: Record<WriteEffect, string> = {
  applied: "The API accepted the request, so do not repeat it.",
  unknown: "The API may have acted on the request, so check before you try again.",
};

/** Returns `refusal` with `effect` in its details and its message. An effect that is already set is kept. */
export function addEffect(refusal: Refusal, effect: WriteEffect | undefined): Refusal {
  const { code, path, message, details } = refusal;
  if (!effect || details.effect) return refusal;
  return new Refusal(code, {
    path,
    message: `${message} ${EFFECT_TEXTS[effect]}`,
    details: { ...details, effect },
    cause: refusal,
  });
}

/** The effect of a write whose `guardedFetch` rejected with `refusal`, or `undefined` if it certainly had none. */
export function getFetchEffect({ code, details }: Refusal): WriteEffect | undefined {
  switch (code) {
    case "RESPONSE_TOO_LARGE":
      // Only the body of a 2xx response is read.
      return "applied";
    case "UPSTREAM_STATUS":
      return Math.floor(Number(details.status) / 100) === 4 ? undefined : "unknown";
    case "UPSTREAM_UNREACHABLE":
      return details.requestSent === false ? undefined : "unknown";
    case "UPSTREAM_TIMEOUT":
    case "UPSTREAM_REDIRECT":
      return "unknown";
    default:
      return undefined;
  }
}
