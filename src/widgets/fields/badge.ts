import { getOwn, isRecord } from "../../common/json.ts";
import { splitWords } from "../../common/text.ts";
import { el, type TreeElement } from "../tree.ts";

export const TONES = ["success", "warning", "danger", "info", "accent", "neutral"];

/** Matched as whole values, so that `not paid` does not get the tone of `paid`. */
const STATUSES_BY_TONE = {
  success:
    "ok,active,success,successful,succeeded,paid,done,complete,completed,delivered,passed,pass,passing,healthy," +
    "approved,online,up,live,resolved,ready,available,in stock,on time,on track,operational,merged,won,confirmed,true",
  warning:
    "pending,warning,warn,delayed,degraded,on hold,paused,waiting,at risk,low stock,medium,moderate,review," +
    "in review,needs review,unpaid,due,expiring,maintenance,backordered",
  danger:
    "failed,fail,failing,failure,error,critical,fatal,blocked,down,offline,overdue,past due,rejected,declined," +
    "disputed,expired,unhealthy,out of stock,outage,urgent,high,severe,late,lost,churned,timed out",
  info: "open,new,info,running,in progress,processing,shipped,in transit,queued,scheduled,sent,trial,trialing,building",
};

const TONE_BY_STATUS = new Map(
  Object.entries(STATUSES_BY_TONE).flatMap(([tone, statuses]) =>
    statuses.split(",").map((status) => [status, tone] as const),
  ),
);

/** Returns the badge renderer of one field. `setting` is its `badges` hint, which may map values to tones. */
export function createBadgeRenderer(setting: unknown): (status: string, text: string) => TreeElement {
  const attrsByStatus = new Map<string, Record<string, string>>();
  return (status, text) => {
    let attrs = attrsByStatus.get(status);
    if (!attrs) {
      const hintedTone = isRecord(setting) ? getOwn(setting, status) : undefined;
      const tone =
        TONES.find((name) => name === hintedTone) ??
        TONE_BY_STATUS.get(splitWords(status).join(" ")) ??
        "neutral";
      attrs = { class: tone === "neutral" ? "wg-status" : `wg-status wg-status-${tone}` };
      attrsByStatus.set(status, attrs);
    }
    return el("span", attrs, [text]);
  };
}
