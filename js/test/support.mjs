// Shared by the library's tests.
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createGate } from "../../dist/index.js";

export const repository = join(import.meta.dirname, "../..");

/** A machine that need not exist. */
export const place = { cwd: "/home/dev/project", home: "/home/dev", links: false };

export const bash = (command, more) => ({ toolName: "bash", input: { command }, ...more });

/** A gate on which every ordinary call asks. */
export function askingGate({ approvals, ...options } = {}) {
  return createGate({
    ...place,
    runId: "run",
    policy: { version: 1, builtinLevels: false, approvals },
    ...options,
  });
}

/** A temp folder holding `entries`: text for a file, `{ link }` for a symlink. Removed after the test. */
export function folder(t, entries = {}) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "gatepost-")));
  t.after(() => rmSync(top, { recursive: true, force: true }));
  for (const [name, entry] of Object.entries(entries)) {
    const path = join(top, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof entry === "string") writeFileSync(path, entry);
    else symlinkSync(entry.link.replace("$TOP", top), path);
  }
  return top;
}

/** A channel that the test answers by hand, through `asked`. */
export function manualChannel({ confirms = true } = {}) {
  const asked = [];
  const ask = (question, context) =>
    new Promise((answer, fail) => {
      asked.push({ question, answer, fail, ...context });
      context.signal.addEventListener("abort", () => fail(new Error("withdrawn")));
      context.confirm(confirms);
    });
  return { asked, ask };
}

export function jsonLines(path) {
  return readFileSync(path, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** The first truthy result of `probe`. */
export async function eventually(probe) {
  for (const end = Date.now() + 60_000; Date.now() < end; await sleep(20)) {
    const result = await probe();
    if (result) return result;
  }
  throw new Error(`never became true: ${probe}`);
}
