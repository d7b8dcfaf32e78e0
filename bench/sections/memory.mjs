// Memory after a tenth of the calls and after them all. One call in ten is settled; the rest are evaluated.
import { mebibytes } from "../figures.mjs";

const CALLS = Number(process.env.GATEPOST_BENCH_CALLS ?? 1_000_000);
/** Node's heap varies by this much between collections. A leak of two bytes a call would exceed it. */
const SLACK_BYTES = 1 << 20;

export async function memory(bench) {
  // Nothing is timed, so the two can share the machine.
  const [wasmtime, jco] = await Promise.all([
    bench.wasmtime("memory", bench.workload, String(CALLS)),
    bench.node("memory.mjs", bench.workload, String(CALLS)),
  ]);
  const row = (where, { earlyBytes, finalBytes }) => ({
    measure: `${CALLS.toLocaleString("en")} calls on one instance, ${where}`,
    figure: `${mebibytes(earlyBytes)}, then ${mebibytes(finalBytes)}`,
    target: "memory flat (within 1 MiB)",
    met: finalBytes - earlyBytes <= SLACK_BYTES,
  });
  return [row("wasmtime", wasmtime), row("jco with Node's heap", jco)];
}
