import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as library from "../../dist/index.js";
import { askingGate, bash, place, repository } from "./support.mjs";

const { createGate, PolicyError } = library;
const denyDeploy = {
  version: 1,
  toolRules: [{ tool: "deploy", decision: "deny", reason: "Use the pipeline." }],
};
const deploy = { toolName: "deploy", input: {} };

test("the library exports exactly its public names", () => {
  assert.deepEqual(Object.keys(library), [
    "GatePolicy",
    "PolicyError",
    "createGate",
    "createGateExtension",
    "gatePolicy",
    "pollingApprovalChannel",
    "relayChannel",
    "staticApprovalChannel",
  ]);
});

test("with no options the built-in policy decides", () => {
  const gate = createGate();
  const decisions = ["git status", "some-unknown-program", "rm -rf /"].map(
    (c) => gate.evaluate(bash(c)).decision,
  );
  assert.deepEqual(decisions, ["allow", "ask", "deny"]);
});

test("a policy is an object or JSON text, also as an editor saves it", () => {
  const saved = `\uFEFF${JSON.stringify(denyDeploy, null, 2).replaceAll("\n", "\r\n")}`;
  for (const policy of [denyDeploy, JSON.stringify(denyDeploy), saved]) {
    assert.deepEqual(createGate({ ...place, policy }).evaluate(deploy), {
      decision: "deny",
      reason: "Use the pipeline.",
      step: "tool-rule",
      rule: "toolRules[0]",
      paths: [],
    });
  }
});

test("a broken policy throws with its position", () => {
  const policy = '{\n  "version": 1,\n  "toolRules": [{ "tool": "bash", "decision": "maybe" }]\n}';
  assert.throws(() => createGate({ policy }), {
    name: "PolicyError",
    source: "policy",
    line: 3,
    message: /`decision` must be one of/,
  });
});

test("settings that JSON or the contract cannot hold are refused, not dropped", () => {
  const rule = (match) => ({ version: 1, toolRules: [{ tool: "bash", decision: "allow", match }] });
  for (const options of [
    { policy: rule(() => false) },
    { policy: rule({ command: { regex: /^ls/ } }) },
    { policy: null },
    { level: "LOUD" },
    { maxWaitMs: Number.NaN },
  ]) {
    assert.throws(() => createGate(options), PolicyError);
  }
});

test("reconfigure keeps the other settings, and the last good policy after a refusal", () => {
  const gate = createGate({ ...place, policy: denyDeploy, level: "low" });
  assert.throws(() => gate.reconfigure({ policy: "{" }), PolicyError);
  assert.equal(gate.evaluate(deploy).decision, "deny");
  assert.equal(gate.reconfigure({ level: "high" }).level, "high");
  assert.equal(gate.evaluate(deploy).decision, "deny");
  gate.reconfigure({ policy: undefined });
  assert.notEqual(gate.evaluate(deploy).decision, "deny");
});

test("maxLevel caps the level, and a project's policy tightens", () => {
  const gate = createGate({ ...place, level: "high", maxLevel: "low", projectPolicy: denyDeploy });
  assert.equal(gate.status.level, "low");
  assert.equal(gate.evaluate(deploy).rule, "project:toolRules[0]");
});

test("explain gives each command's verdict, and its grants lift the ask", () => {
  const gate = createGate(place);
  const call = bash("git status; frobnicate");
  const { parts, grants } = gate.explain(call);
  assert.deepEqual(
    parts.map(({ text, decision }) => [text, decision]),
    [
      ["git status", "allow"],
      ["frobnicate", "ask"],
    ],
  );
  gate.setGrants(grants);
  assert.deepEqual(gate.grants(), grants);
  assert.equal(gate.evaluate(call).decision, "allow");
  assert.equal(createGate(place).evaluate(call).decision, "ask");
});

test("secret values are masked in text and in records", async () => {
  const gate = askingGate();
  const path = `${place.cwd}/.env`;
  assert.deepEqual(gate.secretPaths([path, `${place.cwd}/README.md`]), [path]);
  gate.setSecrets([{ path, content: "API_KEY=k3y-0f-the-k1ngd0m\n" }]);
  assert.equal(gate.mask("it is k3y-0f-the-k1ngd0m."), "it is [masked].");
  assert.equal((await gate.settle(bash("echo k3y-0f-the-k1ngd0m"))).input, '{"command":"echo [masked]"}');
});

test("the installed files, and the policy and log that the environment names, are protected", (t) => {
  const before = { ...process.env };
  t.after(() => {
    process.env = before;
  });
  process.env = {
    ...before,
    GATEPOST_POLICY: `${place.cwd}/rules.json`,
    GATEPOST_LOG: `${place.cwd}/log.jsonl`,
  };
  const gate = createGate({ ...place, level: "high" });
  const step = (path) => gate.evaluate({ toolName: "write", input: { path, content: "" } }).step;
  const paths = ["rules.json", "log.jsonl", join(repository, "dist/index.js"), "other.json"];
  assert.deepEqual(paths.map(step), ["gate-file", "gate-file", "gate-file", "built-in"]);
});

test("a policy given in the wrong form is refused, not dropped", () => {
  const text = JSON.stringify(denyDeploy);
  const mistakes = [
    { policy: Buffer.from(text) },
    { policy: Promise.resolve(denyDeploy) },
    { polcy: denyDeploy },
    denyDeploy,
    { channel: library.staticApprovalChannel({ decision: "allow" }) },
  ];
  for (const options of mistakes) assert.throws(() => createGate(options), PolicyError);
});

test("a call's own members cannot skip a rule", async () => {
  const gate = createGate({ policy: denyDeploy });
  const call = { ...deploy, skipRules: Uint32Array.of(0) };
  assert.equal((await gate.settle(call, null)).reason, "Use the pipeline.");
});
