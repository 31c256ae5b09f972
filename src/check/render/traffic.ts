/** A tool call, request or socket that the widget waits for. */
export interface PendingOperation {
  kind: "tool" | "request" | "socket";
  /** A tool's name or a URL. */
  name: string;
  /** An identical operation, or three of the same `name`, completed before, so this is probably polling. */
  isRepeat: boolean;
}

/** Tracks the widget's messages and requests, to determine whether it is idle. */
export interface TrafficTracker {
  pending: Set<PendingOperation>;
  /** Incremented for every message, request and response. */
  eventCount: number;
  /** The widget repeated an identical operation. */
  isPolling: boolean;
  /** While a WebSocket is open the clock is not advanced, because its peer runs in real time. */
  openSocketCount: number;
  /** Registers a pending operation, and returns the function that completes it. */
  begin(kind: PendingOperation["kind"], name: string, detail?: string): () => void;
}

export function createTrafficTracker(): TrafficTracker {
  const completedKeys = new Set<string>();
  const completionCounts = new Map<string, number>();
  const traffic: TrafficTracker = {
    pending: new Set(),
    eventCount: 0,
    isPolling: false,
    openSocketCount: 0,
    begin(kind, name, detail = "") {
      const key = `${name} ${detail}`;
      const entry = {
        kind,
        name,
        isRepeat: completedKeys.has(key) || (completionCounts.get(name) ?? 0) >= 3,
      };
      traffic.isPolling ||= completedKeys.has(key);
      traffic.pending.add(entry);
      traffic.eventCount++;
      return () => {
        if (!traffic.pending.delete(entry)) return;
        completedKeys.add(key);
        completionCounts.set(name, (completionCounts.get(name) ?? 0) + 1);
        traffic.eventCount++;
      };
    },
  };
  return traffic;
}
