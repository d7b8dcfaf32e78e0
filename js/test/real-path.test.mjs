// Symlinks and globs, with the operating system and bash as referees.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { test } from "node:test";
import { expand } from "../src/glob.ts";
import { follow } from "../src/real-path.ts";
import { folder } from "./support.mjs";

test("every short path that exists leads where the system says", (t) => {
  const top = folder(t, {
    "a/b/file": "",
    "a/up": { link: ".." },
    "a/b/up": { link: "../../deep/.." },
    deep: { link: "$TOP/a/b/" },
    b: { link: "deep" },
  });
  const names = ["a", "b", "up", "deep", "file", "..", "."];
  let paths = [top];
  for (let depth = 0; depth < 4; depth++) {
    paths = paths.flatMap((path) => names.map((name) => `${path}/${name}`)).filter(existsSync);
    for (const path of paths) assert.equal(follow(path).path, realpathSync.native(path), path);
  }
  assert.ok(paths.length > 100);
});

test("a glob matches what bash matches", (t) => {
  const names = ["a.txt", "b.txt", "ab", ".hidden", "]", "-", "[", "é", "dir/a.txt", "dir/.x", ".dot/a.txt"];
  const top = folder(t, Object.fromEntries(names.map((name) => [name, ""])));
  const patterns =
    "* .[a-z]* ? ?? *.txt a*b* [ab].txt [!a].txt [^a]* [a-c]* []] [a-] [[] */* d*/.x* none*".split(" ");
  for (const pattern of patterns) {
    const script = `shopt -s nullglob; printf '%s\\n' ${pattern}`;
    const options = { cwd: top, env: { LC_ALL: "C.UTF-8", PATH: process.env.PATH }, encoding: "utf8" };
    const expected = execFileSync("bash", ["--norc", "-c", script], options).split("\n").filter(Boolean);
    const found = expand(`${top}/${pattern}`, { entries: 1000 }).map((path) => path.slice(top.length + 1));
    assert.deepEqual(found.sort(), expected.sort(), pattern);
  }
});

test("a glob stops at its budget, even in a folder that holds itself", (t) => {
  const top = folder(t, { a: { link: "." }, b: { link: "." } });
  assert.ok(expand(top + "/*".repeat(30), { entries: 100 }).length <= 100);
});

test("a pattern full of brackets and stars is cheap", (t) => {
  const top = folder(t, { ["a".repeat(200)]: "" });
  for (const part of ["[".repeat(30_000), `[${"[:a:]".repeat(40)}`, `${"*a".repeat(100)}b`]) {
    assert.deepEqual(expand(`${top}/${part}`, { entries: 100 }), []);
  }
});
