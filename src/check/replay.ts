// Records the widget's tool calls, so that further renders get the same responses and cause no new side effects.
import type { Connection } from "../network/mcp/connect.ts";
import type { AppCall } from "./app-call.ts";
import type { CheckContext, RecordedCall } from "./context.ts";
import type { WidgetServices } from "./render/recorder.ts";

type CallTool = WidgetServices["callTool"];

/** Returns a `callTool` that sends each call to `server` and appends it to `context.recordedCalls`. */
export function createRecordingCallTool(context: CheckContext, server: Connection): CallTool {
  return (name, args) => {
    const response = server.callTool(name, args, context.callOptions);
    context.recordedCalls.push({ name, argsJson: JSON.stringify(args), response });
    return response;
  };
}

/** Returns a `callTool` for one render, which sends a call to `server` only if no recorded call matches it. */
export function createReplayingCallTool(context: CheckContext, server: Connection, app: AppCall): CallTool {
  const callAndRecord = createRecordingCallTool(context, server);
  const replayedCalls = new Set<RecordedCall>();
  return async (name, args) => {
    const argsJson = JSON.stringify(args);
    const sameToolCalls = context.recordedCalls.filter((call) => call.name === name);
    const identicalCalls = sameToolCalls.filter((call) => call.argsJson === argsJson);
    // A write's arguments may contain a new id or timestamp in each render, so only a read is sent again.
    const isReadOnly = app.tools.find((tool) => tool.name === name)?.annotations?.readOnlyHint === true;
    const candidates = identicalCalls.length > 0 || isReadOnly ? identicalCalls : sameToolCalls;
    const call = candidates.find((candidate) => !replayedCalls.has(candidate)) ?? candidates.at(-1);
    if (call) {
      replayedCalls.add(call);
      return call.response;
    }
    if (name !== app.tool.name || (isReadOnly && argsJson !== JSON.stringify(app.args))) {
      return callAndRecord(name, args);
    }
    const outcome = await app.outcome;
    if ("failure" in outcome) throw new Error(outcome.failure);
    return outcome.result;
  };
}
