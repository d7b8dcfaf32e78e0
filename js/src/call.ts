// Turns a host's tool call into the component's, refusing what should not be copied into its memory.
import type * as Wit from "../generated/interfaces/exports/gatepost-gate-gate.js";
import { messageOf } from "./errors.ts";
import type { ToolCall } from "./types.ts";

const MAX_INPUT_BYTES = 8 * 1024 * 1024;
const MAX_INPUT_DEPTH = 512;
const MAX_NAME_LENGTH = 64 * 1024;

/** The key of the indexes into `toolRules` that a predicate has ruled out. No caller's data can hold a symbol. */
export const SKIP_RULES = Symbol("skipRules");
export type NarrowedCall = ToolCall & { [SKIP_RULES]?: Uint32Array };

/** Counts a lower bound of the JSON's size, and stops at the limit however large the value is. */
function spend(budget: number, value: unknown, depth: number): number {
  let left = budget - (typeof value === "string" ? value.length + 2 : 1);
  if (typeof value !== "object" || value === null) return left;
  if (depth > MAX_INPUT_DEPTH) throw new Error("it is nested too deeply or contains itself");
  if (ArrayBuffer.isView(value) && value.byteLength > left) return -1;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length && left >= 0; i++) left = spend(left, value[i], depth + 1);
    return left;
  }
  for (const key of Object.keys(value)) {
    if (left < 0) break;
    left = spend(left - key.length, (value as Record<string, unknown>)[key], depth + 1);
  }
  return left;
}

function serialise(input: unknown): string {
  let text: string | undefined;
  let fits: boolean;
  try {
    fits = spend(MAX_INPUT_BYTES, input, 0) >= 0;
    if (fits) text = JSON.stringify(input);
  } catch (error) {
    throw new Error(`its input cannot be written as JSON: ${messageOf(error)}`);
  }
  if (fits && text === undefined) throw new Error("its input is missing");
  if (text === undefined || text.length > MAX_INPUT_BYTES) {
    throw new Error("its input is over the limit of 8 MiB; send it in smaller pieces");
  }
  return text;
}

export function isName(value: unknown): value is string {
  return typeof value === "string" && value.length <= MAX_NAME_LENGTH;
}

/** Throws, with a phrase for the model, if the call is malformed or oversized. */
export function lowerCall(call: NarrowedCall, id: string): Wit.Call {
  const { toolName, input, cwd, [SKIP_RULES]: skipRules } = call;
  if (!isName(toolName)) throw new Error("its tool name is not a short string");
  if (cwd !== undefined && !isName(cwd)) throw new Error("its working folder is not a path");
  return { id, tool: toolName, input: serialise(input), cwd, links: undefined, skipRules };
}

/** The verdict on a call that the component could not judge. */
export function refusal(cause: string): Wit.Verdict {
  const reason = `gate: the call was blocked because ${cause}`;
  return { decision: "deny", reason, step: "refused", paths: [] };
}
