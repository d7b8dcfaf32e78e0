// Past decisions, a line each.
import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import type { Decision, Ending } from "../types.ts";
import { type Line, note } from "./lines.ts";
import { ACTOR } from "./local-channel.ts";
import { brief, visible } from "./text.ts";
import { MARKS, shortPath, TONES } from "./verdicts.ts";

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

interface Outcome {
  tool: string;
  input: unknown;
  decision: Decision;
  ending: Ending;
  actor?: string;
}

export function summary({ tool, input, decision, ending, actor }: Outcome): string {
  const { command, path } = Object(input) as Record<string, unknown>;
  const subject = command ?? path ?? input;
  const text = brief(typeof subject === "string" ? subject : JSON.stringify(subject), 100);
  const person = actor === ACTOR ? "at the prompt" : `by ${actor}`;
  const how = ending === "person" && actor ? person : ENDINGS[ending];
  return visible(`${tool} ${text}: ${decision === "allow" ? "allowed" : "denied"} ${how}`);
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

interface Row {
  day: string;
  line: Line;
}

/** Undefined for a torn line, or one of another version. */
function rowOf(json: string): Row | undefined {
  try {
    const record = JSON.parse(json) as Outcome & { v: number; time: string };
    if (record.v !== 1) return undefined;
    const time = new Date(record.time);
    const decision = record.decision === "allow" ? "allow" : "deny";
    const gutter = `${time.toTimeString().slice(0, 8)} ${MARKS[decision]}`;
    return { day: time.toDateString(), line: { gutter, text: summary(record), tone: TONES[decision] } };
  } catch {
    return undefined;
  }
}

export function describeLog(path: string, limit: number): Line[] {
  const rows: Row[] = [];
  for (const json of tailOf(path).split("\n").reverse()) {
    const row = rowOf(json);
    if (row !== undefined && rows.push(row) >= limit) break;
  }
  if (rows.length === 0) return [note(shortPath(`No decisions in ${path}`))];
  const dated = rows
    .reverse()
    .flatMap(({ day, line }, i) => (day === rows[i - 1]?.day ? [line] : [note(day), line]));
  return [note(shortPath(`Recent decisions in ${path}`)), ...dated];
}
