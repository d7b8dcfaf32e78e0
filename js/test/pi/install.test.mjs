// The ways in which a user loads the extension and points it at its files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { runPrint, startRpc } from "./drive-pi.mjs";
import { bash, PATIENCE_MS, POLICY, ROOT, sandboxFor } from "./sandbox.mjs";

const statuses = ({ results }) => results.map(({ status }) => status);
const denying = (...deny) => ({ version: 1, rules: { low: { deny } } });

test("after `pi install`, every run is gated", async (t) => {
  const sandbox = await sandboxFor(t);
  const { cwd, env } = sandbox.launch([]);
  execFileSync(sandbox.host.runtime, [sandbox.host.cli, "install", ROOT], { cwd, env, timeout: PATIENCE_MS });
  const run = await runPrint(sandbox, [bash("echo hi"), bash("cat .env"), bash("unknown")], {
    extension: null,
    as: "json",
  });
  assert.deepEqual(statuses(run), ["ran", "blocked", "blocked"]);
  assert.match(run.results[2].text, /^BLOCKED \(headless\)/);
});

test("an unattended run does not start if its gate is missing", async (t) => {
  const sandbox = await sandboxFor(t);
  const run = await runPrint(sandbox, [bash("echo hi")], { extension: sandbox.path("moved/pi.js") });
  assert.deepEqual([run.exit, run.results], [1, []]);
});

test("--policy beats GATEPOST_POLICY, and --agent-dir moves the log", async (t) => {
  const files = { "flag.json": denying("touch a"), "variable.json": denying("touch b") };
  const sandbox = await sandboxFor(t, files);
  fs.renameSync(sandbox.path(".pi/agent"), sandbox.path("moved"));
  const run = await runPrint(sandbox, [bash("touch a"), bash("touch b")], {
    args: ["--policy", "~/flag.json", "--agent-dir", sandbox.path("moved")],
    env: { GATEPOST_POLICY: sandbox.path("variable.json") },
  });
  assert.deepEqual(statuses(run), ["blocked", "ran"]);
  assert.equal(sandbox.records("moved/gatepost/decisions.jsonl").length, 2);
  assert.ok(!sandbox.exists(".pi/agent"));
});

test("a reload onto a malformed policy leaves pi gated", async (t) => {
  const sandbox = await sandboxFor(t, { [POLICY]: denying("touch a") });
  const pi = await startRpc(sandbox);
  sandbox.write(POLICY, "{");
  await pi.command("/test-reload");
  assert.deepEqual(statuses(await pi.run([bash("touch a")])), ["blocked"]);
  assert.equal(pi.footer(), "⛔ BLOCKED");
});

test("the agent's commands do not inherit the power to approve", async (t) => {
  const sandbox = await sandboxFor(t);
  const run = await runPrint(sandbox, [bash('echo "[$GATEPOST_APPROVER_TOKEN]"')], {
    args: ["--perm-mode", "off"],
    env: { GATEPOST_APPROVER_TOKEN: "approver" },
  });
  assert.equal(run.results[0].text, "[]\n");
});
