// Installs a package into a new agent folder, then runs the real pi with a scripted model.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { repository, run, serving } from "./tools.mjs";

const PI = join(repository, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
const COMMANDS = ["echo it-ran", "cat .env"];

/** Asks for each command in turn, and keeps what the tools gave back. */
function scriptedModel(results) {
  return async (request, response) => {
    const seen = (await json(request)).messages.filter(({ role }) => role === "tool");
    results.splice(0, Infinity, ...seen.map(({ content }) => content));
    const command = COMMANDS[seen.length];
    const bash = { name: "bash", arguments: JSON.stringify({ command }) };
    const call = { index: 0, id: `c${seen.length}`, type: "function", function: bash };
    const choice = command
      ? { delta: { tool_calls: [call] }, finish_reason: "tool_calls" }
      : { delta: { content: "done" }, finish_reason: "stop" };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
  };
}

export async function checkPi(source, scratch, installEnv) {
  const [agent, cwd, home] = ["agent", "project", "home"].map((name) => join(scratch, name));
  for (const folder of [agent, cwd, home]) mkdirSync(folder);
  await run(process.execPath, [PI, "install", source], {
    cwd,
    env: { ...installEnv, PI_CODING_AGENT_DIR: agent },
  });

  writeFileSync(join(cwd, ".env"), "NAME=not-for-the-model\n");
  const results = [];
  await serving(scriptedModel(results), (url) => {
    const mock = {
      baseUrl: `${url}/v1`,
      api: "openai-completions",
      apiKey: "none",
      models: [{ id: "script" }],
    };
    writeFileSync(join(agent, "models.json"), JSON.stringify({ providers: { mock } }));
    const env = { PATH: installEnv.PATH, HOME: home, PI_CODING_AGENT_DIR: agent, PI_OFFLINE: "1" };
    return run(process.execPath, [PI, "--model", "mock/script", "-p", "go"], { cwd, env, timeout: 120_000 });
  });

  assert.match(results[0], /^it-ran/);
  assert.doesNotMatch(results[1], /not-for-the-model/);
  const log = readFileSync(join(agent, "gatepost/decisions.jsonl"), "utf8").trimEnd().split("\n");
  assert.deepEqual(
    log.map((line) => JSON.parse(line).decision),
    ["allow", "deny"],
  );
}
