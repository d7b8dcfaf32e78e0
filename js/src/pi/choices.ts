// The answers a person can give, and what each would grant or save.
import type { Addition, Answer, Explanation } from "../types.ts";
import { type Line, note, quote } from "./preview.ts";

export interface Choice {
  label: string;
  answer: Answer["choice"];
  wantsNote?: boolean;
  saves?: Addition;
  /** Shown before the choice is made. */
  consequence: Line[];
}

export interface Prompt {
  title: string;
  body: Line[];
  choices: Choice[];
  /** How many other calls are waiting their turn. */
  waiting(): number;
}

function saving(label: string, answer: Choice["answer"], saves: Addition | undefined): Choice[] {
  if (!saves) return [];
  const list = (place: string, entries: readonly string[]): Line[] =>
    entries.length === 0
      ? []
      : [note(`"${label}" adds to ${place}:`, "accent"), ...entries.flatMap((entry) => quote(entry))];
  const consequence = [
    ...list(`rules.${saves.level}.${saves.decision}`, saves.entries),
    ...list("toolRules", saves.toolRules),
  ];
  return [{ label, answer, saves, consequence }];
}

/** Only what the core offers: an "always" that would not decide this call is left out. */
export function choicesFor({ grants, allowAlways, allowSimilar, denyAlways }: Explanation): Choice[] {
  const forSession: Choice = { label: "Allow for this session", answer: "allow-for-run", consequence: [] };
  return [
    { label: "Allow once", answer: "allow-once", consequence: [] },
    ...(grants.length > 0 ? [forSession] : []),
    ...saving("Allow always", "allow-once", allowAlways),
    ...saving("Allow always, similar calls too", "allow-once", allowSimilar),
    { label: "Deny", answer: "deny", consequence: [] },
    { label: "Deny with a note", answer: "deny", wantsNote: true, consequence: [] },
    ...saving("Deny always", "deny", denyAlways),
  ];
}
