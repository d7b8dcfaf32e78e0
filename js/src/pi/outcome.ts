// Turns a record into pi's answer to a tool call.
import type { ToolCallEventResult } from "@earendil-works/pi-coding-agent";
import { refusal } from "../call.ts";
import type { DecisionRecord, ToolCall } from "../types.ts";

export function resultOf({
  decision,
  ending,
  reason,
  tool,
}: DecisionRecord): ToolCallEventResult | undefined {
  if (decision === "allow") return undefined;
  const said =
    reason ?? `gate: a person denied this ${tool} call. Do not try it another way; ask what they want.`;
  return { block: true, reason: ending === "nobody-to-ask" ? `BLOCKED (headless): ${said}` : said };
}

/** The record of a call that met no usable policy. Nothing could mask its input, so that is left out. */
export function unjudged(call: ToolCall, runId: string, cwd: string, cause: string): DecisionRecord {
  const verdict = refusal(cause);
  return {
    runId,
    callId: call.toolCallId ?? "",
    tool: call.toolName,
    input: JSON.stringify("[not recorded]"),
    cwd,
    level: "low",
    verdict,
    decision: "deny",
    ending: "policy",
    reason: verdict.reason,
    decidedAt: Date.now(),
  };
}
