// The prompt in pi's terminal UI, under tmux at 80 by 24.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startTerminal } from "./drive-pi.mjs";
import { bash, POLICY, ROOT, sandboxFor, until } from "./sandbox.mjs";

test("a person reads a long heredoc, answers with each kind of key, and changes the level", async (t) => {
  const sandbox = await sandboxFor(t, { [POLICY]: { version: 1, currentMode: "low" } });
  const body = Array.from({ length: 80 }, (_, i) => `step ${i + 1} of the plan`).join("\n");
  const calls = [
    `cat > plan.md <<'END'\n${body}\nEND\necho written`,
    "touch kept",
    "touch noted",
    "touch dismissed",
  ];
  const pi = startTerminal(sandbox, calls.map(bash));

  const first = await pi.shows("→ Allow once");
  for (const text of [
    "Allow this bash call?",
    "✓ echo written",
    "more lines (PgDn)",
    "Deny with a note",
    "🟢 LOW",
  ]) {
    assert.ok(first.includes(text), `${text}\n${first}`);
  }
  pi.keys("NPage");
  await pi.shows("more lines (PgUp)");
  pi.keys("End");
  await pi.shows("│ step 80 of the plan");
  pi.keys("Enter");

  await pi.shows("? touch kept");
  pi.keys("Down", "Down");
  assert.match(await pi.shows("→ Allow always"), /adds to rules\.low\.allow:\s+│ touch kept/);
  pi.keys("Enter");

  await pi.shows("? touch noted");
  pi.keys("Right", "Down", "Enter");
  await pi.shows("Note for the model");
  pi.keys("Not now.", "Enter");

  await pi.shows("? touch dismissed");
  pi.keys("Escape");
  await until(() => sandbox.events().some(({ type }) => type === "agent_end"), pi.screen);
  const results = sandbox.results(pi.ids);
  assert.deepEqual(
    results.map(({ status }) => status),
    ["ran", "ran", "blocked", "blocked"],
  );
  assert.equal(results[2].text, "Not now.");

  pi.keys("M-g");
  await pi.shows("Permission level: 🟡 MEDIUM");
  const { currentMode, rules } = JSON.parse(sandbox.read(POLICY));
  assert.deepEqual([currentMode, rules.low.allow], ["medium", ["touch kept"]]);

  pi.keys("-l", "/perm gr");
  await pi.shows("Show what is allowed for this session");
  pi.keys("Tab", "Enter");
  await pi.shows("No grants in this session.");
  pi.keys("-l", "/perm log 2");
  await pi.shows("/perm log 2");
  pi.keys("Enter");
  await pi.shows("✗ bash touch dismissed: denied at the prompt");

  sandbox.write(POLICY, { version: 1, currentMode: "low", approvals: { timeoutMs: 500 } });
  sandbox.model.script([bash("touch late")]);
  pi.keys("again", "Enter");
  await pi.shows("gate: no decision within 500ms");
  await until(() => !pi.screen().includes("Allow once"), pi.screen);
});

test("the docs show the real prompt", async (t) => {
  const shown = /```text\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/pi.md"), "utf8"))[1];
  const sandbox = await sandboxFor(t);
  const pi = startTerminal(sandbox, [bash("git status && git push origin main")]);
  await pi.shows(shown);
  pi.keys("Escape");
  await until(() => sandbox.records()[0]?.decision === "deny", pi.screen);
});
