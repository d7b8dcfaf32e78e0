// Makes an agent's text safe to show in a terminal, and fits it to a width.

/** Controls, bidirectional marks, and everything else that prints as nothing or passes for a space. */
const HIDDEN = /(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
const NAMED: Record<string, string> = { "\n": "⟨LF⟩", "\r": "⟨CR⟩", "\t": "⇥ ", "\x1b": "⟨ESC⟩" };
const NARROW = /[\x20-\u052f\u2010-\u2027\u2190-\u2193⇥─│✓✗⟨⟩]/;

/** One line, with every hidden character spelled out. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
    return NAMED[character] ?? `⟨U+${code.padStart(4, "0")}⟩`;
  });
}

export function visibleLines(text: string): string[] {
  return text.split("\n").map(visible);
}

/** The first line's start, ending in `…` if anything was left out. */
export function brief(text: string, limit: number): string {
  const start = (text.slice(0, limit).split("\n")[0] ?? "").replace(/\p{Cs}$/u, "");
  return visible(start) + (start.length < text.length ? " …" : "");
}

/** Breaks at spaces where it can and drops nothing. It errs on the wide side: pi exits on a line too long. */
export function wrap(text: string, width: number): string[] {
  const rows: string[] = [];
  let start = 0;
  let end = 0;
  let used = 0;
  let space = { end: 0, used: 0 };
  for (const character of text) {
    const columns = NARROW.test(character) ? 1 : 2;
    if (used + columns > width && end > start) {
      const cut = space.end > start && space.used > width / 2 ? space : { end, used };
      rows.push(text.slice(start, cut.end));
      start = cut.end;
      used -= cut.used;
    }
    end += character.length;
    used += columns;
    if (character === " ") space = { end, used };
  }
  return [...rows, text.slice(start)];
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
