// A line diff, for showing a person what an edit or a write would change.

export interface DiffLine {
  /** `…` stands for a run of unchanged lines. */
  mark: "+" | "-" | " " | "…";
  text: string;
}

const CONTEXT_LINES = 1;
/** Beyond this, the changed stretch is shown as removed whole and added whole. */
const MAX_TABLE_CELLS = 4_000_000;

function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

function marked(mark: DiffLine["mark"], lines: readonly string[]): DiffLine[] {
  return lines.map((text) => ({ mark, text }));
}

/** Keeps the longest common subsequence. */
function align(old: readonly string[], next: readonly string[]): DiffLine[] {
  const width = next.length + 1;
  if ((old.length + 1) * width > MAX_TABLE_CELLS) return [...marked("-", old), ...marked("+", next)];
  const table = new Uint16Array((old.length + 1) * width);
  const common = (i: number, j: number): number => table[i * width + j] ?? 0;
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = next.length - 1; j >= 0; j--) {
      table[i * width + j] =
        old[i] === next[j] ? common(i + 1, j + 1) + 1 : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }
  const lines: DiffLine[] = [];
  let [i, j] = [0, 0];
  while (i < old.length && j < next.length) {
    if (old[i] === next[j]) {
      lines.push({ mark: " ", text: old[i++] ?? "" });
      j++;
    } else if (common(i + 1, j) >= common(i, j + 1)) lines.push({ mark: "-", text: old[i++] ?? "" });
    else lines.push({ mark: "+", text: next[j++] ?? "" });
  }
  return [...lines, ...marked("-", old.slice(i)), ...marked("+", next.slice(j))];
}

function collapse(lines: readonly DiffLine[]): DiffLine[] {
  const shown: DiffLine[] = [];
  for (const [index, line] of lines.entries()) {
    const near = lines.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1);
    if (near.some(({ mark }) => mark !== " ")) shown.push(line);
    else if (shown.at(-1)?.mark !== "…") shown.push({ mark: "…", text: "" });
  }
  return shown;
}

/** Every changed line, with a line of context on each side. */
export function diff(before: string, after: string): DiffLine[] {
  const [old, next] = [linesOf(before), linesOf(after)];
  const shorter = Math.min(old.length, next.length);
  let head = 0;
  while (head < shorter && old[head] === next[head]) head++;
  let tail = 0;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  return collapse([
    ...marked(" ", old.slice(0, head)),
    ...align(old.slice(head, old.length - tail), next.slice(head, next.length - tail)),
    ...marked(" ", old.slice(old.length - tail)),
  ]);
}
