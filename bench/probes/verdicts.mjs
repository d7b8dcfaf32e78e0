// Times each command once through a library's public entry point, after a warm-up on other commands.
import { readFileSync } from "node:fs";

const [workload, subject, policyPath] = process.argv.slice(2);

/** Each subject gives a function from a case to the call that is timed. */
async function gatepost(links) {
  const { createGate } = await import("../../dist/index.js");
  const policy = policyPath && readFileSync(policyPath, "utf8");
  const gates = new Map();
  return ({ tool, input, cwd, home }) => {
    const place = `${cwd}\0${home}`;
    if (!gates.has(place)) gates.set(place, createGate({ cwd, home, links, policy }));
    const gate = gates.get(place);
    return () => gate.evaluate({ toolName: tool, input }).decision;
  };
}

async function safetyNet() {
  const { checkCommand } = await import("cc-safety-net/api");
  // It denies at once in a folder that does not exist, as the corpus's do not.
  const cwd = process.cwd();
  return ({ input }) => {
    return () => {
      try {
        return checkCommand({ command: input.command, cwd }).kind;
      } catch {
        return "error";
      }
    };
  };
}

const prepare = await (subject === "cc-safety-net"
  ? safetyNet()
  : gatepost(subject === "gatepost-with-links"));

function time(call) {
  const start = performance.now();
  const decision = call();
  return { micros: (performance.now() - start) * 1000, decision };
}

const { warmUp, cases } = JSON.parse(readFileSync(workload, "utf8"));
const calls = cases.map(prepare);
warmUp.map(prepare).forEach(time);
globalThis.gc?.();
console.log(JSON.stringify(calls.map(time)));
