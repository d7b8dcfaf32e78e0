import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFile, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";

export const repository = join(import.meta.dirname, "../..");

/** The program's standard output. Rejects with all of its output if it fails. */
export function run(program, args, { input, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const done = (error, output) => (error ? reject(new Error(error.message + output)) : resolve(output));
    execFile(program, args, { maxBuffer: Infinity, ...options }, done).stdin.end(input);
  });
}

/** An environment in which each of `programs` fails, as if it were not installed. */
export function without(programs, scratch) {
  const folder = join(scratch, "missing");
  mkdirSync(folder);
  for (const name of programs) {
    const script = `#!/bin/sh\necho "this route must not need ${name}" >&2\nexit 127\n`;
    writeFileSync(join(folder, name), script, { mode: 0o755 });
  }
  return { ...process.env, PATH: folder + delimiter + process.env.PATH };
}

/** Serves `handle` on loopback while `work` runs with its URL. */
export async function serving(handle, work) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  try {
    return await work(`http://127.0.0.1:${server.address().port}`);
  } finally {
    server.close();
  }
}

/** Serves a copy of the repository over git's plain HTTP protocol. */
export async function serveRepository(scratch, work) {
  const served = join(scratch, "served");
  const copy = join(served, "local/gatepost.git");
  await run("git", ["clone", "--bare", repository, copy]);
  await run("git", ["update-server-info"], { cwd: copy });
  const sendFile = (request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    readFile(join(served, pathname), (error, bytes) => response.writeHead(error ? 404 : 200).end(bytes));
  };
  return serving(sendFile, (url) => work(`${url}/local/gatepost.git`));
}
