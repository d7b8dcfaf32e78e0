// The library adds nothing to a verdict. `cargo test -p host-tests` compares jco's bindings with the other hosts.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createGate } from "../../dist/index.js";
import { rawGate } from "../../host-tests/jco/instance.mjs";
import { folder, jsonLines, repository } from "./support.mjs";

test("the library gives each model-labelled case the component's own verdict", () => {
  const cases = jsonLines(join(repository, "host-tests/conformance/decisions.jsonl"));
  const unused = () => assert.fail("evaluate called an import");
  const raw = rawGate({ approvalsSubmit: unused, approvalsPoll: unused, clock: unused });
  assert.ok(cases.length > 0);
  for (const { id, level, tool, input, cwd, home, expect } of cases) {
    const place = { cwd, home, roots: [cwd], tempFolders: ["/tmp"] };
    const facts = { ...place, agent: "pi", readable: [], gateFiles: [], ignoreCase: false };
    raw.configure({ runId: "run", level, channel: "nobody", facts });
    const verdict = createGate({ ...facts, level, links: false }).evaluate({ toolName: tool, input });
    assert.deepEqual(verdict, raw.evaluate({ id, tool, input: JSON.stringify(input) }), id);
    assert.ok(expect.includes(verdict.decision), `${id}: ${verdict.reason}`);
  }
});

test("examples/try.mjs shows the verdict and each part, as plain text, and runs nothing", (t) => {
  const cwd = folder(t);
  const example = [join(repository, "examples/try.mjs"), "touch made; frob '\u001b[2J'"];
  const { status, stdout } = spawnSync(process.execPath, example, { cwd, encoding: "utf8" });
  assert.equal(status, 0);
  assert.match(stdout, /^Verdict: ask\nReason: .*frob/);
  assert.match(stdout, /^ {2}allow {2}touch made$/m);
  assert.match(stdout, /^ {2}ask {4}frob '\\u\{1b\}\[2J'$/m);
  assert.ok(!stdout.includes("\u001b") && !existsSync(join(cwd, "made")));
});
