// Masks every string of a tool's result before the model, a script or the session file gets it.
import type { ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";

type Mask = (text: string) => string;

const NOTICE = "gate: the tool ran, but its output is withheld because secrets in it could not be masked";

export const WITHHELD: ToolResultEventResult = {
  content: [{ type: "text", text: NOTICE }],
  details: {},
  isError: true,
};

/** Returns the value itself if nothing in it was masked. */
function maskDeep<T>(value: T, mask: Mask, above = new Set<unknown>()): T {
  if (typeof value === "string") return mask(value) as T;
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value) || above.has(value))
    return value;
  above.add(value);
  const before = Object.entries(value);
  const after = before.map(([key, item]) => [
    Array.isArray(value) ? key : mask(key),
    maskDeep(item, mask, above),
  ]);
  above.delete(value);
  if (before.every(([key, item], i) => key === after[i]?.[0] && Object.is(item, after[i]?.[1]))) return value;
  return (Array.isArray(value) ? after.map(([, item]) => item) : Object.fromEntries(after)) as T;
}

/** Undefined if the result holds no secret. */
export function maskResult(event: ToolResultEvent, mask: Mask): ToolResultEventResult | undefined {
  const content = event.content.map((block) => (block.type === "text" ? maskDeep(block, mask) : block));
  const details = maskDeep(event.details, mask);
  const structuredContent = maskDeep(event.structuredContent, mask);
  const unchanged =
    content.every((block, i) => block === event.content[i]) &&
    details === event.details &&
    structuredContent === event.structuredContent;
  return unchanged ? undefined : { content, details, structuredContent };
}
