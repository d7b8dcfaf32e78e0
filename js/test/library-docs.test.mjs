import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { repository } from "./support.mjs";

const read = (name) => readFileSync(join(repository, "docs", name), "utf8");
const page = read("library.md") + read("migration.md");
const examples = [...page.matchAll(/^## ([^\n]+)\n[^#]*?```js\n(.*?)```/gms)];

test("every example on the page is found", () => {
  assert.equal(examples.length, page.split("```js").length - 1);
});

for (const [, heading, code] of examples) {
  test(`the example under "${heading}" prints what its comments say`, () => {
    const promised = [...code.matchAll(/^console\.log.*; \/\/ (.*)$/gm)].map(([, line]) => `${line}\n`);
    const options = { cwd: repository, input: code, encoding: "utf8" };
    assert.equal(execFileSync(process.execPath, ["--input-type=module"], options), promised.join(""));
  });
}
