// Loaded before the extension under test. pi emits `tool_result` only for calls that it executed.
import { appendFileSync } from "node:fs";

export default function observer(pi) {
  for (const type of ["tool_call", "tool_result", "tool_execution_end", "agent_end"]) {
    pi.on(type, ({ toolCallId, toolName, isError, result }) => {
      const line = JSON.stringify({ type, toolCallId, toolName, isError, result });
      appendFileSync(process.env.OBSERVER_LOG, `${line}\n`);
    });
  }
  pi.registerCommand("test-reload", { handler: (_line, ctx) => ctx.reload() });
}
