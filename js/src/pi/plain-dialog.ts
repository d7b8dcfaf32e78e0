// The prompt as a plain `select`, which is all that an RPC client can show.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import type { Choice, Prompt } from "./choices.ts";
import { type Line, note, plain, sections } from "./lines.ts";
import { count } from "./text.ts";

const MAX_LINES = 60;
const MAX_CHARACTERS = 8000;
const SHOW_ALL = "Show everything";

function shortened(body: readonly Line[]): Line[] | undefined {
  let characters = 0;
  const cut = body.findIndex(({ text }, index) => {
    characters += text.length;
    return index >= MAX_LINES || characters > MAX_CHARACTERS;
  });
  if (cut === -1) return undefined;
  return [...body.slice(0, cut), note(`… ${count(body.length - cut, "more line")}: choose "${SHOW_ALL}"`)];
}

/** Undefined if the dialog was dismissed, or the client answered with something that was not offered. */
export async function askPlainly(
  ui: ExtensionUIContext,
  { title, body, choices }: Prompt,
  signal: AbortSignal,
): Promise<Choice | undefined> {
  const consequences = choices.flatMap(({ consequence }) => consequence);
  const select = (lines: Line[], extra: string[]): Promise<string | undefined> =>
    ui.select(
      plain(sections([note(title)], lines, consequences)),
      [...choices.map(({ label }) => label), ...extra],
      {
        signal,
        blockedKind: "permission",
      },
    );
  const short = shortened(body);
  let picked = short ? await select(short, [SHOW_ALL]) : SHOW_ALL;
  if (picked === SHOW_ALL) picked = await select(body, []);
  return choices.find(({ label }) => label === picked);
}
