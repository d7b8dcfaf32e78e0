// What a person is shown about a call, as lines that any front end can lay out.
import { resolve } from "node:path";
import type { Decision, Part, Question } from "../types.ts";
import { type DiffLine, diff } from "./diff.ts";
import { expandHome } from "./host.ts";
import { readBounded } from "./read-file.ts";
import { brief, count, visible, visibleLines } from "./text.ts";

export type Tone = "text" | "muted" | "accent" | "success" | "warning" | "error";

/** The gutter is ours and the text may be the agent's, which therefore cannot pass for a line of ours. */
export interface Line {
  gutter: string;
  text: string;
  tone: Tone;
}

const MAX_PART_LENGTH = 150;
const MAX_COMPARED_BYTES = 2 ** 20;
const MARKS: Record<Decision, string> = { allow: "✓ ", ask: "? ", deny: "✗ " };
const TONES: Record<Decision, Tone> = { allow: "success", ask: "warning", deny: "error" };
const DIFF_TONES: Record<DiffLine["mark"], Tone> = {
  "+": "success",
  "-": "error",
  " ": "muted",
  "…": "muted",
};
const BLANK: Line = { gutter: "", text: "", tone: "text" };

export function note(text: string, tone: Tone = "muted"): Line {
  return { gutter: "", text: visible(text), tone };
}

export function quote(text: string, tone: Tone = "text"): Line[] {
  return visibleLines(text).map((line) => ({ gutter: "│ ", text: line, tone }));
}

export function sections(...blocks: readonly Line[][]): Line[] {
  return blocks
    .filter((block) => block.length > 0)
    .flatMap((block, i) => (i === 0 ? block : [BLANK, ...block]));
}

export function plain(lines: readonly Line[]): string {
  return lines.map(({ gutter, text }) => gutter + text).join("\n");
}

/** Each command with its verdict. Those at fault come first, so no number of harmless ones can bury them. */
export function verdictLines(parts: readonly Part[], { explainAllowed = false } = {}): Line[] {
  const ordered = (["deny", "ask", "allow"] as const).flatMap((decision) =>
    parts.filter((part) => part.decision === decision),
  );
  return ordered.flatMap(({ text, decision, why, effects }): Line[] => {
    const command = { gutter: MARKS[decision], text: brief(text, MAX_PART_LENGTH), tone: TONES[decision] };
    if (decision === "allow" && !explainAllowed) return [command];
    const details = [why, ...effects.filter((effect) => !why.includes(effect))].filter(Boolean);
    return [command, { gutter: "  ", text: visible(details.join("; ")), tone: "text" }];
  });
}

function diffLines(before: string, after: string): Line[] {
  return diff(before, after).map(({ mark, text }) => ({
    gutter: `${mark} `,
    text: visible(text),
    tone: DIFF_TONES[mark],
  }));
}

/** A write is compared with the file it replaces. If that cannot be read, all of the new text is shown. */
function writeLines(path: string, content: string, mask: (text: string) => string): Line[] {
  let old: string | undefined;
  try {
    old = readBounded(path, MAX_COMPARED_BYTES)?.toString();
  } catch {
    return [note("Replaces the file with:"), ...diffLines("", content)];
  }
  const lines = diffLines(mask(old ?? ""), content);
  const total = (gutter: string): number => lines.filter((line) => line.gutter === gutter).length;
  const summary = old === undefined ? count(lines.length, "line") : `+${total("+ ")} -${total("- ")}`;
  return [note(`${old === undefined ? "New file" : "Changes"} (${summary}):`), ...lines];
}

/** A replacement in pi's spelling or in Oh My Pi's. */
function replacementOf(edit: unknown): [string, string] | undefined {
  const { oldText, newText, old_string, new_string } = Object(edit) as Record<string, unknown>;
  const [before, after] = [oldText ?? old_string, newText ?? new_string];
  return typeof before === "string" && typeof after === "string" ? [before, after] : undefined;
}

/** The main part of a call's input, and the arguments that it accounts for. */
interface Subject {
  lines: Line[];
  shown: string[];
}

function subjectOf(
  question: Question,
  input: Record<string, unknown>,
  mask: (text: string) => string,
): Subject {
  const { tool, parts, cwd } = question;
  const { command, path, content, edits } = input;
  if ((tool === "bash" || tool === "powershell") && typeof command === "string") {
    const listed = parts.length === 1 && brief(parts[0]?.text ?? "", MAX_PART_LENGTH) === command.trim();
    return { lines: listed ? [] : quote(command), shown: ["command", "timeout"] };
  }
  if (tool === "write" && typeof path === "string" && typeof content === "string") {
    const target = resolve(cwd, expandHome(path.replace(/^@/, "")));
    return { lines: writeLines(target, content, mask), shown: ["content"] };
  }
  const replacements = tool === "edit" ? (Array.isArray(edits) ? edits : [input]).map(replacementOf) : [];
  if (replacements.length === 0 || !replacements.every((pair) => pair !== undefined)) {
    return { lines: [], shown: [] };
  }
  const lines = sections(...replacements.map(([before, after]) => diffLines(before, after)));
  return {
    lines,
    shown: Array.isArray(edits) ? ["edits"] : ["oldText", "newText", "old_string", "new_string"],
  };
}

function argumentLines(name: string, value: unknown): Line[] {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return text.includes("\n") ? [note(`${brief(name, 80)}:`), ...quote(text)] : quote(`${name}: ${text}`);
}

/** The verdicts, then the whole input: nothing the tool would be given is left out. */
export function preview(question: Question, mask: (text: string) => string, ruleReason?: string): Line[] {
  const input = Object(JSON.parse(question.input)) as Record<string, unknown>;
  const verdicts = verdictLines(question.parts);
  const subject = subjectOf(question, input, mask);
  const named = (name: string, value: unknown): boolean =>
    name === "path" && verdicts.some(({ text }) => text === `${question.tool} ${value}`);
  const others = Object.entries(input)
    .filter(([name, value]) => !subject.shown.includes(name) && !named(name, value))
    .flatMap(([name, value]) => argumentLines(name, value));
  const reason = question.parts.length === 0 ? question.reason : ruleReason;
  const unsaid =
    reason && !question.parts.some(({ why }) => why.includes(reason)) ? [note(reason, "text")] : [];
  return sections([...verdicts, ...unsaid], [...others, ...subject.lines]);
}
