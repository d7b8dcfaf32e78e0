// Lines of text for a person, which any front end can lay out.
import { visible, visibleLines, wrap } from "./text.ts";

export type Tone = "text" | "muted" | "accent" | "success" | "warning" | "error";

/** The gutter is ours and the text may be the agent's, which therefore cannot pass for a line of ours. */
export interface Line {
  gutter: string;
  text: string;
  tone: Tone;
}

const BLANK: Line = { gutter: "", text: "", tone: "text" };
const QUOTE = "│ ";

export function note(text: string, tone: Tone = "muted"): Line {
  return { gutter: "", text: visible(text), tone };
}

export function indented(text: string, depth = 2): Line {
  return { gutter: " ".repeat(depth), text: visible(text), tone: "text" };
}

export function quote(text: string): Line[] {
  return visibleLines(text).map((line) => ({ gutter: QUOTE, text: line, tone: "text" }));
}

export function sections(...blocks: readonly Line[][]): Line[] {
  return blocks
    .filter((block) => block.length > 0)
    .flatMap((block, i) => (i === 0 ? block : [BLANK, ...block]));
}

export function plain(lines: readonly Line[]): string {
  return lines.map(({ gutter, text }) => gutter + text).join("\n");
}

/** Wraps each line under its own start. */
export function fit(lines: readonly Line[], width: number): Line[] {
  return lines.flatMap(({ gutter, text, tone }) =>
    wrap(text, Math.max(2, width - gutter.length)).map((row, index) => ({
      gutter: index === 0 ? gutter : " ".repeat(gutter.length),
      text: row,
      tone,
    })),
  );
}
