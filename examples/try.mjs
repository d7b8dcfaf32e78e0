// Shows the built component deciding a command under the default policy. The command is never run.
import { createGate } from "../dist/index.js";

/** Control and invisible characters are shown as escapes, so that a command cannot redraw the terminal. */
const visible = (text) =>
  text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character === "\n" ? "\\n" : `\\u{${character.codePointAt(0).toString(16)}}`,
  );

const [command, ...extra] = process.argv.slice(2);
if (command === undefined || extra.length > 0) {
  console.error("usage: node examples/try.mjs 'COMMAND'");
  process.exit(2);
}

const { verdict, parts } = createGate().explain({ toolName: "bash", input: { command } });
console.log(`Verdict: ${verdict.decision}\nReason:  ${visible(verdict.reason)}\n`);
for (const { decision, text, why, effects } of parts) {
  console.log(`  ${decision.padEnd(5)}  ${visible(text)}`);
  for (const note of new Set([why, ...effects])) console.log(`           ${visible(note)}`);
}
