// What the component is told about this machine.
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Facts } from "../generated/interfaces/exports/gatepost-gate-gate.js";
import { Links } from "./links.ts";
import { withSlashes } from "./real-path.ts";
import type { Surroundings } from "./types.ts";

function absolute(path: string): string {
  return withSlashes(resolve(path));
}

/** The installed files, and the policy, log and relay database wherever the environment has moved them. */
function ownFiles(log: string | undefined): string[] {
  const { GATEPOST_POLICY, GATEPOST_LOG, GATEPOST_DATABASE, PI_CODING_AGENT_DIR: agent } = process.env;
  const database = GATEPOST_DATABASE?.includes("://") ? undefined : GATEPOST_DATABASE;
  const inAgentFolder = agent ? [join(agent, "perm-rules.json"), join(agent, "gatepost")] : [];
  const installed = import.meta.dirname;
  return [installed, GATEPOST_POLICY, GATEPOST_LOG, database, log, ...inAgentFolder].filter(
    (path) => !!path,
  ) as string[];
}

export function survey(options: Surroundings): { facts: Facts; links: Links | undefined } {
  const cwd = absolute(options.cwd ?? ".");
  const home = absolute(options.home ?? homedir());
  const links = options.links === false ? undefined : new Links(home);
  const spell = (paths: readonly string[], kind: "spellings" | "rootSpellings"): string[] => [
    ...new Set(paths.map(absolute).flatMap((path) => links?.[kind](path) ?? path)),
  ];
  const facts = {
    agent: options.agent ?? "pi",
    cwd,
    home,
    roots: spell(options.roots ?? [cwd], "rootSpellings"),
    tempFolders: spell(options.tempFolders ?? [tmpdir(), "/tmp", "/var/tmp"], "spellings"),
    readable: spell(options.readable ?? [], "spellings"),
    gateFiles: spell([...ownFiles(options.log), ...(options.gateFiles ?? [])], "spellings"),
    ignoreCase: options.ignoreCase ?? ["darwin", "win32"].includes(process.platform),
  };
  return { facts, links };
}
