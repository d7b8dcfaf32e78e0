// `/perm`, levels and sessions, in real pi over RPC.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { complete } from "../../src/pi/command.ts";
import { startRpc } from "./drive-pi.mjs";
import { bash, EXTENSION, POLICY, sandboxFor } from "./sandbox.mjs";

const statuses = ({ results }) => results.map(({ status }) => status);
const GATEKEEPER_FILE = {
  version: 1,
  currentMode: "high",
  rules: {
    low: { deny: [], allow: ["printenv GATEPOST_LEVEL", "touch inherited*"], ask: [] },
    medium: { deny: [], allow: [], ask: ["touch inherited-asked"] },
    high: { deny: ["touch forbidden"], allow: [], ask: [] },
  },
};

test("/perm", async (t) => {
  const sandbox = await sandboxFor(t, { [POLICY]: GATEKEEPER_FILE });
  const pi = await startRpc(sandbox, { args: ["--perm-mode", "LOW"] });
  const state = () => [
    pi.footer(),
    sandbox.read(".pi/agent/perm-mode"),
    JSON.parse(sandbox.read(POLICY)).currentMode,
  ];
  const grant = () => pi.run([bash("touch inherited-asked")], ["Allow for this session"]);

  await t.test("the flag beats the saved mode and leaves the file alone", async () => {
    const run = await pi.run([bash("touch inherited-asked"), bash("touch other"), bash("touch forbidden")]);
    assert.deepEqual([statuses(run), run.dialogs.length], [["ran", "blocked", "blocked"], 1]);
    assert.deepEqual(state(), ["🟢 LOW", "low", "high"]);
  });

  await t.test("cycles and saves", async () => {
    for (const [badge, level] of [
      ["🟡 MEDIUM", "medium"],
      ["🟠 HIGH", "high"],
      ["🟢 LOW", "low"],
    ]) {
      await pi.command("/perm");
      assert.deepEqual(state(), [badge, level, level]);
    }
  });

  await t.test("takes a level in any case, and warns about anything else", async () => {
    await pi.command("/perm   Medium ");
    for (const word of ["sideways", "low please", "log x"]) {
      assert.match(await pi.command(`/perm ${word}`), /^Unknown argument/);
    }
    assert.deepEqual(state(), ["🟡 MEDIUM", "medium", "medium"]);
  });

  await t.test("a level's own ask beats an inherited allow", async () => {
    const run = await pi.run([bash("touch inherited"), bash("touch inherited-asked")]);
    assert.deepEqual(statuses(run), ["ran", "blocked"]);
  });

  await t.test("list shows the path, the mode and all nine lists", async () => {
    const text = await pi.command("/perm list");
    assert.ok(text.startsWith(`Policy: ${sandbox.path(POLICY)}\nMode: medium\nlow\n  deny: (none)\n`), text);
    assert.equal(text.match(/^ {2}(deny|allow|ask):/gm).length, 9);
    assert.equal(await pi.command("/perm ALLOWLIST"), text);
  });

  await t.test("why explains a command without running or recording it", async () => {
    const before = sandbox.records().length;
    const text = await pi.command("/perm why echo Hi; touch forbidden");
    assert.match(
      text,
      /^Verdict at medium: deny \(rules\.high\.deny\[0]\)\n.*✗ touch forbidden\n.*✓ echo Hi/s,
    );
    assert.equal(sandbox.records().length, before);
  });

  await t.test("off allows and records all but secrets, and is not saved", async () => {
    await pi.command("/perm off");
    assert.deepEqual(state(), ["🔴 OFF", "off", "medium"]);
    const run = await pi.run([bash("touch forbidden"), bash("cat .env")]);
    assert.deepEqual(statuses(run), ["ran", "blocked"]);
    assert.equal(sandbox.records().at(-2).verdict.step, "off");
    await pi.request({ type: "new_session" });
    assert.deepEqual(state(), ["🟡 MEDIUM", "medium", "medium"]);
  });

  await t.test("a change of level or a new session clears the grants", async () => {
    await grant();
    assert.match(await pi.command("/perm grants"), /inherited-asked/);
    await pi.command("/perm low");
    await pi.command("/perm medium");
    assert.match(await pi.command("/perm grants"), /^No grants/);
    await grant();
    await pi.request({ type: "new_session" });
    assert.match(await pi.command("/perm grants"), /^No grants/);
  });

  await t.test("after a reload or a new session, pi is not its own child", async () => {
    for (const restart of [() => pi.command("/test-reload"), () => pi.request({ type: "new_session" })]) {
      await pi.command("/perm low");
      await restart();
      await pi.command("/perm high");
      const run = await pi.run([bash("printenv GATEPOST_LEVEL"), bash("touch forbidden")]);
      assert.deepEqual([run.results[0].text, run.results[1].status], ["high\n", "blocked"]);
    }
  });
});

test("a child starts at its parent's level and can only go down", async (t) => {
  const sandbox = await sandboxFor(t, { [POLICY]: { version: 1, currentMode: "low" } });
  const pi = await startRpc(sandbox, { env: { GATEPOST_LEVEL: "medium" }, args: ["--perm-mode", "bogus"] });
  await pi.command("/perm grants");
  assert.match(pi.warnings().join(), /--perm-mode takes .* not "bogus"/);
  assert.equal(pi.footer(), "🟡 MEDIUM");
  await pi.command("/test-reload");
  for (const level of ["high", "off"]) assert.match(await pi.command(`/perm ${level}`), /cannot go above/);
  assert.equal(pi.footer(), "🟡 MEDIUM");
  await pi.command("/perm");
  assert.equal(pi.footer(), "🟢 LOW");
});

test("a sub-agent inside the process follows its parent's level, without its grants", async (t) => {
  const sandbox = await sandboxFor(t, { [POLICY]: { version: 1, currentMode: "high" } });
  const fixture = join(import.meta.dirname, "fixtures/sub-agent.mjs");
  const pi = await startRpc(sandbox, { args: ["-e", fixture, "--perm-mode", "low"] });
  const delegate = async () => {
    sandbox.model.script([bash("touch a")]);
    await pi.command(`/test-sub-agent ${EXTENSION}`);
  };
  await pi.run([bash("touch a")], ["Allow for this session"]);
  await delegate();
  await pi.command("/perm medium");
  await delegate();
  assert.deepEqual(
    sandbox.records().map(({ level, decision, ending }) => `${level} ${decision} ${ending}`),
    ["low allow person", "low deny nobody-to-ask", "medium allow policy"],
  );
});

test("completions", () => {
  const values = (prefix, session) => complete(prefix, session)?.map(({ value }) => value);
  assert.deepEqual(values("L"), ["low", "list", "log"]);
  assert.equal(values("x"), undefined);
  const session = { level: "low", grants: [{ text: "touch a" }] };
  assert.deepEqual(values("revoke ", session), ["revoke 1", "revoke all"]);
});
