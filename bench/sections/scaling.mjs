// The least time and the peak memory for an input, and for one ten times as long.
import { duration, times } from "../figures.mjs";

const LOG_RECORDS = 10_000;
const LOG_REPEATS = 3;

function row(name, [small, large]) {
  const [time, memory] = [large.micros / small.micros, large.bytes / small.bytes];
  const isCutShort = small.isCutShort || large.isCutShort;
  const note = isCutShort ? "; cut short at a limit" : "";
  return {
    measure: `Ten times the input: ${name}`,
    figure: `time ${times(time)} (to ${duration(large.micros)}), memory ${times(memory)}${note}`,
    target: "at most 12× each",
    met: !isCutShort && time <= 12 && memory <= 12,
  };
}

async function readLog(bench, count) {
  const lines = Array.from({ length: count }, (_, at) => {
    const { tool, input, cwd } = bench.cases[(at % LOG_RECORDS) % bench.cases.length];
    const call = {
      agent: "pi",
      runId: "bench",
      callId: String(at),
      tool,
      input,
      cwd,
      root: cwd,
      level: "medium",
    };
    const verdict = { decision: "allow", reason: "allowed at level medium", step: "built-in" };
    const time = new Date(Date.UTC(2026, 0) + at).toISOString();
    return `${JSON.stringify({ v: 1, time, ...call, verdict, decision: "allow", ending: "policy" })}\n`;
  });
  const job = {
    argv: [bench.gatepost, "log"],
    env: { GATEPOST_LOG: bench.save("log.jsonl", lines.join("")) },
  };
  const runs = await bench.python("processes.py", bench.save("jobs.json", Array(LOG_REPEATS).fill(job)));
  const failed = runs.find(({ status }) => status !== 0);
  if (failed) throw new Error(`gatepost log failed: ${failed.output}`);
  return runs.reduce((best, run) => (run.micros < best.micros ? run : best));
}

export async function scaling(bench) {
  const pairs = await bench.wasmtime("scaling");
  pairs.log = [await readLog(bench, LOG_RECORDS), await readLog(bench, 10 * LOG_RECORDS)];
  return Object.entries(pairs).map(([name, pair]) => row(name, pair));
}
