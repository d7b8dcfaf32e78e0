// The time from importing a library to its first verdict, with its default options.
const command = "git status && npm test";

async function gatepost() {
  const { createGate } = await import("../../dist/index.js");
  return createGate().evaluate({ toolName: "bash", input: { command } }).decision;
}

async function safetyNet() {
  const { checkCommand } = await import("cc-safety-net/api");
  return checkCommand({ command, cwd: process.cwd() }).kind;
}

const start = performance.now();
const decision = await (process.argv[2] === "gatepost" ? gatepost() : safetyNet());
const micros = (performance.now() - start) * 1000;
if (decision !== "allow") throw new Error(`the first verdict was ${decision}`);
console.log(JSON.stringify(micros));
