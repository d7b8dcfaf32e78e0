// These commands are text to classify. Nothing runs them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createGate } from "../../dist/index.js";
import { bash, place } from "./support.mjs";

const nest = (depth, wrap, seed) => Array.from({ length: depth }).reduce(wrap, seed);
const around = (open, close, depth = 50_000) => bash(`${open.repeat(depth)}frob${close.repeat(depth)}`);
const tool = (input) => ({ toolName: "frob", input });
const circular = {};
circular.self = circular;
const failingGetter = {
  get command() {
    throw new Error("no");
  },
};
const costly = { tool: "frob", match: { text: { regex: "^(a+)+(a|aa){1,50}$" } }, decision: "allow" };
const gate = createGate({
  ...place,
  links: true,
  level: "medium",
  policy: { version: 1, toolRules: [costly] },
});

const REFUSED = {
  "50 MB of input": [bash("a".repeat(50e6)), /8 MiB/],
  "input that is over the limit only in bytes": [bash("é".repeat(5e6)), /8 MiB/],
  "input that is over the limit only once escaped": [bash("\u0001".repeat(2e6)), /8 MiB/],
  "one object shared a trillion times": [tool(nest(40, (x) => ({ a: x, b: x }), {})), /8 MiB/],
  "a huge sparse array": [tool({ list: new Array(2 ** 31) }), /8 MiB/],
  "deeply nested JSON": [tool(nest(100_000, (x) => ({ x }), {})), /nested too deeply/],
  "input that contains itself": [tool(circular), /contains itself/],
  "a BigInt": [tool({ n: 1n }), /JSON/],
  "a getter that throws": [tool(failingGetter), /JSON/],
  "no input": [tool(undefined), /missing/],
  "input that is no object": [tool("ls"), /object/],
  "no tool name": [{ input: {} }, /tool name/],
  "a working folder that is no string": [bash("ls", { cwd: 7 }), /working folder/],
  "no call": [null, /blocked/],
};

const NEVER_ALLOWED = {
  "nested substitutions": around("echo $(", ")"),
  "nested subshells": around("( ", " )"),
  "nested groups": around("{ ", "; }"),
  "nested expansions": around("${x:-", "}"),
  "nested conditions": around("if true; then ", "; fi"),
  "nested wrappers": around("env nice ", ""),
  "nested evals": around("eval ", ""),
  "JSON nested just within the host's limit": tool(nest(500, (x) => ({ x }), {})),
  "a brace explosion": bash(`frob ${"{a,b}".repeat(200)} {1..999999999}`),
  "a loop explosion": around("for i in 1 2 3 4 5 6 7 8 9; do ", " $i; done", 30),
  "a variable explosion": bash(`a=xx; ${"a=$a$a$a$a; ".repeat(100)}frob $a`),
  "a long list": bash(`${"true; ".repeat(100_000)}frob`),
  "a lone surrogate": bash("cat .env \ud800"),
  "a lone surrogate in the tool's name": { toolName: "\udc00", input: {} },
  "NUL in a command": bash("cat .en\0v"),
  "NUL in a path": { toolName: "read", input: { path: ".env\0.txt" } },
  "a very long path": { toolName: "write", input: { path: `/${"a/".repeat(500_000)}`, content: "" } },
  "a costly regex": tool({ text: `${"a".repeat(20_000)}!` }),
};

async function judge(call) {
  const verdict = gate.evaluate(call);
  const record = await gate.settle(call);
  assert.doesNotMatch(verdict.reason + record.reason, /component failed/);
  assert.equal(record.decision, "deny");
  assert.doesNotThrow(() => JSON.parse(record.input));
  assert.ok(verdict.reason.length > 0 && verdict.reason.length < 4000, `${verdict.reason.length} characters`);
  assert.equal(gate.evaluate(bash("git status")).decision, "allow");
  return verdict;
}

for (const [name, [call, cause]] of Object.entries(REFUSED)) {
  test(`${name} is refused with the cause`, async () => {
    const { decision, step, reason } = await judge(call);
    assert.deepEqual([decision, step], ["deny", "refused"]);
    assert.match(reason, cause);
  });
}

for (const [name, call] of Object.entries(NEVER_ALLOWED)) {
  test(`${name} is not allowed, and the next call works`, async () => {
    assert.notEqual((await judge(call)).decision, "allow");
  });
}
