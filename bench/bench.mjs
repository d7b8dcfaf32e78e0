// What every section shares: the commands, the programs, and a throwaway home in which to run them.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

const WARM_UP_ROUNDS = 5;

export const inRepository = (path) => join(import.meta.dirname, "..", path);

/** The shell calls of a file, each command once, so that each is timed on first sight. */
function readCases(path) {
  const cases = new Map();
  const lines = new TextDecoder().decode(readFileSync(path)).split("\n");
  for (const line of lines.filter((line) => line.trim())) {
    const { tool, input, cwd = "/home/dev/project", home = "/home/dev" } = JSON.parse(line);
    if (tool === "bash" && input.command?.trim()) cases.set(input.command, { tool, input, cwd, home });
  }
  if (cases.size === 0) throw new Error(`${path} holds no bash calls`);
  return cases;
}

export function createBench({ corpus, python: givenPython, folder }) {
  const python = givenPython.includes("/") ? resolve(givenPython) : givenPython;
  const home = join(folder, "home");
  const workspace = join(home, "project");
  mkdirSync(workspace, { recursive: true });
  const options = {
    cwd: workspace,
    env: { PATH: process.env.PATH, HOME: home },
    encoding: "utf8",
    maxBuffer: 1 << 28,
  };
  const save = (name, content) => {
    writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
    return join(folder, name);
  };
  const json = async (program, ...args) =>
    JSON.parse((await promisify(execFile)(program, args, options)).stdout);

  const timed = readCases(corpus);
  const others = [...readCases(inRepository("host-tests/conformance/decisions.jsonl")).values()];
  const unseen = others.filter(({ input }) => !timed.has(input.command));
  const warmUp = Array.from({ length: WARM_UP_ROUNDS }, () => unseen).flat();
  const cases = [...timed.values()];

  const interpreter = execFileSync(python, ["-c", "import sys; print(sys.executable)"], options).trim();
  const agentperm = join(dirname(interpreter), "agentperm");
  // Its documented start: the bundled starter policy, in the home folder.
  execFileSync(agentperm, ["init"], options);

  const measure = resolve(process.env.GATEPOST_MEASURE ?? inRepository("target/release/measure"));
  const probe = (name) => inRepository(`bench/probes/${name}`);
  return {
    cases,
    home,
    workspace,
    agentperm,
    gatepost: resolve(process.env.GATEPOST_BIN ?? inRepository("target/release/gatepost")),
    workload: save("workload.json", { warmUp, cases }),
    save,
    // Each of these runs one probe in a process of its own, and gives the JSON that it printed.
    wasmtime: (...args) => json(measure, ...args),
    node: (name, ...args) => json(process.execPath, ...process.execArgv, probe(name), ...args),
    python: (name, ...args) => json(python, probe(name), ...args),
  };
}
