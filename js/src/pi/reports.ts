// The text that `/perm` shows.
import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import type { Decision, DecisionRecord, Ending, Grant, Verdict } from "../types.ts";
import { readDocument } from "./document.ts";
import { plain, verdictLines } from "./preview.ts";
import type { Session } from "./session.ts";
import { brief, visible } from "./text.ts";

const LOG_TAIL_BYTES = 2 ** 24;
const ENDINGS: Record<Ending, string> = {
  policy: "by the policy",
  grant: "by a grant",
  person: "by a person",
  timeout: "on time-out",
  cancelled: "on abort",
  "channel-failure": "as asking failed",
  "nobody-to-ask": "with nobody to ask",
};

function indented(entries: readonly string[], depth: number): string[] {
  return entries.map((entry) => " ".repeat(depth) + visible(entry));
}

export function describePolicy({ places, policy, level }: Session): string {
  const { rules, toolRules, builtinLevels } = readDocument(policy.text);
  const head = [
    `Policy: ${places.policy}${policy.hasFile ? "" : " (no file, so the defaults apply)"}`,
    ...policy.faults.map((fault) => `Last good version shown: ${fault}`),
    ...(policy.hasProjectFile ? [`Tightened by: ${places.projectPolicy}`] : []),
    `Mode: ${level}`,
  ];
  if (policy.text === undefined) return head.join("\n");
  const lists = (["low", "medium", "high"] as const).flatMap((name) => [
    name,
    ...(["deny", "allow", "ask"] as const).flatMap((list) => {
      const entries = rules?.[name]?.[list] ?? [];
      return entries.length === 0 ? [`  ${list}: (none)`] : [`  ${list}:`, ...indented(entries, 4)];
    }),
  ]);
  const texts = (toolRules ?? []).map((rule) => JSON.stringify(rule));
  const foot =
    builtinLevels === false ? "The built-in levels are off." : "The built-in levels apply as well.";
  return [...head, ...lists, ...(texts.length > 0 ? ["toolRules", ...indented(texts, 2)] : []), foot].join(
    "\n",
  );
}

export function describeGrants(grants: readonly Grant[]): string {
  if (grants.length === 0) return "No grants in this session.";
  const lines = grants.map(({ tool, text }, index) => `${index + 1}. ${tool}: ${brief(text, 200)}`);
  return ["Allowed for this session:", ...indented(lines, 2)].join("\n");
}

function describeVerdict({ decision, step, rule, reason }: Verdict, level: string | undefined): string {
  return `Verdict at ${level}: ${decision} (${rule ?? step})\n${reason}`.trimEnd();
}

export function describeCommand(command: string, { gate, level }: Session): string {
  const { verdict, parts } = gate.explain({ toolName: "bash", input: { command } });
  return `${describeVerdict(verdict, level)}\n${plain(verdictLines(parts, { explainAllowed: true }))}`;
}

function subjectOf(tool: string, input: unknown): string {
  const { command, path } = Object(input) as Record<string, unknown>;
  const subject = command ?? path ?? input;
  return `${tool} ${brief(typeof subject === "string" ? subject : JSON.stringify(subject), 100)}`;
}

function outcomeOf({
  decision,
  ending,
  actor,
}: Pick<DecisionRecord, "decision" | "ending" | "actor">): string {
  const how = ending === "person" && actor ? `by ${visible(actor)}` : ENDINGS[ending];
  return `${decision === "allow" ? "allowed" : "denied"} ${how}`;
}

export function describeLast({ last, gate }: Session): string {
  if (!last) return "No call has been decided in this session. Try /perm why COMMAND.";
  const { record, call } = last;
  const { verdict, parts } = gate.explain(call);
  const said =
    record.reason && record.reason !== record.verdict.reason ? [`Told the model: ${record.reason}`] : [];
  return [
    `${subjectOf(record.tool, JSON.parse(record.input))}: ${outcomeOf(record)}`,
    describeVerdict(record.verdict, record.level),
    ...said,
    ...(verdict.decision === record.verdict.decision ? [] : [`Now it would be: ${verdict.decision}`]),
    gate.mask(plain(verdictLines(parts, { explainAllowed: true }))),
  ].join("\n");
}

interface LogLine {
  v: number;
  time: string;
  tool: string;
  input: unknown;
  decision: Decision;
  ending: Ending;
  actor?: string;
}

function tailOf(path: string): string {
  if (!existsSync(path)) return "";
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const bytes = Buffer.alloc(Math.min(size, LOG_TAIL_BYTES));
    return bytes.toString("utf8", 0, readSync(file, bytes, 0, bytes.length, size - bytes.length));
  } finally {
    closeSync(file);
  }
}

/** Undefined for a torn line, or one of another version. */
function logRow(text: string): string | undefined {
  try {
    const line = JSON.parse(text) as LogLine;
    const time = new Date(line.time).toTimeString().slice(0, 8);
    return line.v === 1 ? `${time} ${subjectOf(line.tool, line.input)}: ${outcomeOf(line)}` : undefined;
  } catch {
    return undefined;
  }
}

export function describeLog(path: string, limit: number): string {
  const rows: string[] = [];
  for (const text of tailOf(path).split("\n").reverse()) {
    const row = logRow(text);
    if (row !== undefined && rows.push(row) >= limit) break;
  }
  if (rows.length === 0) return `No decisions in ${path}`;
  return [`Recent decisions in ${path}`, ...indented(rows.reverse(), 2)].join("\n");
}
