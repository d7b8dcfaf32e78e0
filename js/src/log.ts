// The decision log: one JSON line a record, in the format that the CLI reads.
import { closeSync, fstatSync, mkdirSync, openSync, readSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import type { DecisionRecord } from "./types.ts";

const LOG_VERSION = 1;
const NEWLINE = 0x0a;

export interface LogOrigin {
  agent: string;
  /** The first workspace root. */
  root: string | undefined;
}

function format(record: DecisionRecord, { agent, root }: LogOrigin): string {
  const { runId, callId, tool, input, cwd, level, decision, ending, reason, actor } = record;
  const { paths: _, ...verdict } = record.verdict;
  const time = new Date(record.decidedAt).toISOString();
  const head = JSON.stringify({ v: LOG_VERSION, time, agent, runId, callId, tool });
  const tail = JSON.stringify({ cwd, root, level, verdict, decision, ending, reason, actor });
  // The input is JSON text already, and may be megabytes of it.
  return `${head.slice(0, -1)},"input":${input},${tail.slice(1)}\n`;
}

function endsInTornLine(file: number): boolean {
  const { size } = fstatSync(file);
  const last = new Uint8Array(1);
  return size > 0 && readSync(file, last, 0, 1, size - 1) === 1 && last[0] !== NEWLINE;
}

/** Appends with one write, so concurrent writers never interleave. Throws unless all of it was written. */
export function appendRecord(path: string, record: DecisionRecord, origin: LogOrigin): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = openSync(path, "a+", 0o600);
  try {
    const line = Buffer.from((endsInTornLine(file) ? "\n" : "") + format(record, origin));
    if (writeSync(file, line) < line.length) throw new Error("the disk is full");
  } finally {
    closeSync(file);
  }
}
