// The time of one verdict in a running process, from the command's text to the decision.
import { duration, median, printTable, quantile, times } from "../figures.mjs";

const LARGE_POLICY_ENTRIES = 10_000;

const microsOf = (samples) => samples.map(({ micros }) => micros);

function summary([name, samples]) {
  const share = (wanted) => {
    const count = samples.filter(({ decision }) => decision === wanted).length;
    return `${((100 * count) / samples.length).toFixed(1)}%`;
  };
  const spread = [0.5, 0.99].map((at) => duration(quantile(microsOf(samples), at)));
  return [name, ...spread, ...["allow", "ask", "deny", "no-opinion", "error"].map(share)];
}

export async function verdicts(bench) {
  const jco = await bench.node("verdicts.mjs", bench.workload, "gatepost");
  const links = await bench.node("verdicts.mjs", bench.workload, "gatepost-with-links");
  const wasmtime = await bench.wasmtime("verdicts", bench.workload);
  const agentperm = await bench.python("verdicts.py", bench.workload);
  const safetyNet = await bench.node("verdicts.mjs", bench.workload, "cc-safety-net");
  const all = {
    "Gatepost, jco": jco,
    "Gatepost, jco with links": links,
    "Gatepost, wasmtime": wasmtime,
    "agentperm, starter policy": agentperm,
    "cc-safety-net": safetyNet,
  };
  const head = ["Gate", "Median", "p99", "Allow", "Ask", "Deny", "No opinion", "Error"];
  printTable([head, ...Object.entries(all).map(summary)]);
  const row = (measure, samples, factor) => {
    const own = median(microsOf(samples));
    const ratio = median(microsOf(agentperm)) / own;
    const goal = factor
      ? { target: `${factor}× agentperm's speed`, met: ratio >= factor }
      : { target: "none" };
    return { measure, figure: `${duration(own)}, ${times(ratio)}`, ...goal };
  };
  return [
    row("evaluate through jco, median", jco, 10),
    row("evaluate through jco with links, median", links),
    row("evaluate through wasmtime, median", wasmtime, 25),
  ];
}

/** Entries in all nine lists. Half begin with a common program, so that an index by program is not enough. */
function largePolicy() {
  const programs = ["git", "npm run", "python", "grep", "cat", "find", "ls"];
  const lists = () => ({ allow: [], ask: [], deny: [] });
  const rules = { low: lists(), medium: lists(), high: lists() };
  const all = Object.values(rules).flatMap(Object.values);
  for (let n = 0; n < LARGE_POLICY_ENTRIES; n++) {
    const start = n % 2 ? `${programs[n % programs.length]} task-${n}` : `tool-${n} run`;
    all[n % all.length].push(n % 4 < 2 ? `${start} *` : start);
  }
  return { version: 1, rules };
}

export async function policy(bench) {
  const measure = async (...policy) =>
    median(microsOf(await bench.node("verdicts.mjs", bench.workload, "gatepost", ...policy)));
  const plain = await measure();
  const large = await measure(bench.save("large-policy.json", largePolicy()));
  return [
    {
      measure: "A policy of 10,000 list entries, jco, median",
      figure: `${duration(large)} against ${duration(plain)}, ${times(large / plain)}`,
      target: "at most 2× the default's time",
      met: large <= 2 * plain,
    },
  ];
}
