// The prompt in the terminal UI: the call in a window that scrolls, above choices that stay in view.
import type { ExtensionUIContext, KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import type { Choice, Prompt } from "./choices.ts";
import { fit, type Line, sections, type Tone } from "./lines.ts";
import { count, wrap } from "./text.ts";

/** pi's footer and status lines, and one line of the transcript. */
const HOST_ROWS = 6;
const MIN_WINDOW_ROWS = 2;
const ALLOW_COLUMN_WIDTH = 38;
const TWO_COLUMN_WIDTH = 60;
/** Enter this soon after a typed character was meant for the editor that the prompt replaced. */
const TYPING_PAUSE_MS = 700;
/** Nobody has read a prompt this soon after it opened. */
const OPENING_MS = 300;

interface Screen {
  terminal: { rows: number };
  requestRender(): void;
}

export class PromptView {
  /** Page Up and Page Down scroll the call, not the transcript. */
  readonly capturesViewportInput = true;
  readonly #prompt: Prompt;
  readonly #screen: Screen;
  readonly #theme: Theme;
  readonly #keys: KeybindingsManager;
  readonly #done: (choice: Choice | undefined) => void;
  #selected = 0;
  #top = 0;
  #page = MIN_WINDOW_ROWS;
  #deafUntil = Date.now() + OPENING_MS;
  #fitted: { width: number; rows: Line[] } | undefined;

  constructor(
    prompt: Prompt,
    screen: Screen,
    theme: Theme,
    keys: KeybindingsManager,
    done: (choice: Choice | undefined) => void,
  ) {
    this.#prompt = prompt;
    this.#screen = screen;
    this.#theme = theme;
    this.#keys = keys;
    this.#done = done;
  }

  invalidate(): void {
    this.#fitted = undefined;
  }

  handleInput(data: string): void {
    const pressed = (key: Parameters<KeybindingsManager["matches"]>[1]): boolean =>
      this.#keys.matches(data, key);
    const { choices } = this.#prompt;
    if (pressed("tui.select.cancel")) this.#done(undefined);
    else if (pressed("tui.select.confirm")) {
      if (Date.now() >= this.#deafUntil) this.#done(choices[this.#selected]);
    } else if (pressed("tui.select.up")) this.#select(Math.max(0, this.#selected - 1));
    else if (pressed("tui.select.down")) this.#select(Math.min(choices.length - 1, this.#selected + 1));
    else if (pressed("tui.editor.cursorLeft")) this.#select(0);
    else if (pressed("tui.editor.cursorRight"))
      this.#select(choices.findIndex(({ answer }) => answer === "deny"));
    else if (pressed("tui.select.pageUp")) this.#scroll(this.#top - this.#page);
    else if (pressed("tui.select.pageDown")) this.#scroll(this.#top + this.#page);
    else if (pressed("tui.editor.cursorLineStart")) this.#scroll(0);
    else if (pressed("tui.editor.cursorLineEnd")) this.#scroll(Number.MAX_SAFE_INTEGER);
    else this.#deafUntil = Date.now() + TYPING_PAUSE_MS;
    this.#screen.requestRender();
  }

  render(width: number): string[] {
    const inner = Math.max(4, width - 2);
    const waiting = this.#prompt.waiting();
    const title = this.#prompt.title + (waiting > 0 ? ` (${waiting} more waiting)` : "");
    const head = wrap(title, inner).map((row) => this.#theme.bold(this.#theme.fg("accent", row)));
    const foot = [
      ...this.#menu(inner),
      ...this.#text("arrows choose · enter confirms · esc denies", "muted", inner),
    ];
    const rule = this.#theme.fg("border", "─".repeat(width));
    const room = this.#screen.terminal.rows - HOST_ROWS - head.length - foot.length - 2;
    const rows = [...head, ...this.#window(inner, room), ...foot];
    return [rule, ...rows.map((row) => ` ${row}`), rule];
  }

  #select(index: number): void {
    this.#selected = index;
    this.#deafUntil = 0;
    // What a choice would save heads the window, and must be in view when it is made.
    if (this.#prompt.choices[index]?.consequence.length) this.#top = 0;
  }

  #scroll(top: number): void {
    this.#top = Math.max(0, top);
    this.#deafUntil = 0;
  }

  #text(text: string, tone: Tone, width: number): string[] {
    return wrap(text, width).map((row) => this.#theme.fg(tone, row));
  }

  /** At most `room` rows. The last says how much is out of view, or is blank. */
  #window(width: number, room: number): string[] {
    if (this.#fitted?.width !== width) this.#fitted = { width, rows: fit(this.#prompt.body, width) };
    const consequence = fit(this.#prompt.choices[this.#selected]?.consequence ?? [], width);
    const rows = consequence.length > 0 ? sections(consequence, this.#fitted.rows) : this.#fitted.rows;
    this.#page = Math.max(MIN_WINDOW_ROWS, room - 1);
    this.#top = Math.max(0, Math.min(this.#top, rows.length - this.#page));
    const shown = rows.slice(this.#top, this.#top + this.#page);
    const below = rows.length - this.#top - shown.length;
    const hidden = [
      ...(this.#top > 0 ? [`↑ ${count(this.#top, "more line")} (PgUp)`] : []),
      ...(below > 0 ? [`↓ ${count(below, "more line")} (PgDn)`] : []),
    ];
    const painted = shown.map(({ gutter, text, tone }) => this.#theme.fg(tone, gutter + text));
    return [...painted, ...this.#text(hidden.join("   "), "warning", width)];
  }

  /** Allowing on the left and denying on the right, where there is room. */
  #menu(width: number): string[] {
    const cells = this.#prompt.choices.map(({ label, answer }, index) => {
      const selected = index === this.#selected;
      const tone: Tone = selected ? "accent" : "text";
      return { text: `${selected ? "→" : " "} ${label}`, tone, denies: answer === "deny" };
    });
    if (width < TWO_COLUMN_WIDTH) return cells.flatMap(({ text, tone }) => this.#text(text, tone, width));
    const [left, right] = [cells.filter(({ denies }) => !denies), cells.filter(({ denies }) => denies)];
    const paint = (cell: (typeof cells)[number] | undefined, columns: number): string =>
      this.#theme.fg(cell?.tone ?? "text", (cell?.text ?? "").padEnd(columns));
    const height = Math.max(left.length, right.length);
    return Array.from(
      { length: height },
      (_, row) => paint(left[row], ALLOW_COLUMN_WIDTH) + paint(right[row], 0),
    );
  }
}

/** Undefined if the dialog was dismissed, or closed by `signal`. */
export function askInTerminal(
  ui: ExtensionUIContext,
  prompt: Prompt,
  signal: AbortSignal,
): Promise<Choice | undefined> {
  return ui.custom<Choice | undefined>(
    (screen, theme, keys, done) => {
      if (signal.aborted) done(undefined);
      signal.addEventListener("abort", () => done(undefined), { once: true });
      return new PromptView(prompt, screen, theme, keys, done);
    },
    { blocked: { kind: "permission", message: prompt.title } },
  );
}
