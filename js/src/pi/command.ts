// `/perm` and its completions.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Level } from "../types.ts";
import { BADGES } from "./footer.ts";
import { report, tell } from "./host.ts";
import { LEVELS, parseLevel } from "./levels.ts";
import { plain } from "./lines.ts";
import { describeLog } from "./recent.ts";
import { describeCommand, describeGrants, describeLast, describePolicy } from "./reports.ts";
import type { Session } from "./session.ts";
import { brief, count } from "./text.ts";

const DEFAULT_LOG_LINES = 15;
const OFF_NOTICE = "Everything but secrets and the gate's files is allowed until this session ends.";
const FORMS: Record<string, string> = {
  low: "Read freely, ask about the rest",
  medium: "Also edit, build, test and commit",
  high: "Also download, add packages and push",
  off: "Stop asking, for this session only",
  list: "Show the policy",
  allowlist: "The same as list",
  why: "Explain the last decision, or a command",
  log: "Show recent decisions",
  grants: "Show what is allowed for this session",
  revoke: "Take back a grant by number, or all",
};

interface Completion {
  value: string;
  label: string;
  description: string;
}

export function complete(prefix: string, session: Session | undefined): Completion[] | null {
  const typed = prefix.trimStart().toLowerCase();
  const grants = typed.startsWith("revoke ") && session?.level ? session.grants : undefined;
  const offered: [string, string][] = grants
    ? [
        ...grants.map(({ text }, index): [string, string] => [`revoke ${index + 1}`, brief(text, 60)]),
        ["revoke all", "Every grant"],
      ]
    : Object.entries(FORMS);
  const matches = offered.filter(([value]) => value.startsWith(typed));
  return matches.length === 0
    ? null
    : matches.map(([value, description]) => ({ value, label: value, description }));
}

function nextLevel(session: Session): Level {
  const next = LEVELS[LEVELS.indexOf(session.level ?? "off") + 1];
  return next && next !== "off" && session.levels.permits(next) ? next : "low";
}

async function setLevel(level: Level, session: Session, ctx: ExtensionContext): Promise<void> {
  const { ceiling } = session.levels;
  if (!session.levels.permits(level)) {
    return tell(ctx, `This pi was started by an agent at ${ceiling}, and cannot go above that.`, "warning");
  }
  await session.setLevel(level, ctx);
  const now = session.level;
  if (!now) return;
  if (now === "off") return tell(ctx, `Permission level: ${BADGES.off}. ${OFF_NOTICE}`, "warning");
  const lowered = now === level ? "" : ` (the project's policy allows no more)`;
  tell(ctx, `Permission level: ${BADGES[now]}${lowered}`);
}

function revoke(which: string, { gate, grants }: Session, ctx: ExtensionContext): void {
  const named = (index: number): boolean => which.toLowerCase() === "all" || which === String(index + 1);
  const revoked = grants.filter((_, index) => named(index));
  if (revoked.length === 0 && grants.length > 0) {
    tell(ctx, `Use /perm revoke NUMBER or /perm revoke all.\n${plain(describeGrants(grants))}`, "warning");
    return;
  }
  gate.setGrants(gate.grants().filter((_, index) => !named(index)));
  const lines = revoked.map(({ text }) => `  ${brief(text, 200)}`);
  tell(ctx, [`Revoked ${count(revoked.length, "grant")}.`, ...lines].join("\n"));
}

export async function runCommand(line: string, session: Session, ctx: ExtensionContext): Promise<void> {
  await session.refresh(ctx);
  const [, word = "", rest = ""] = /^(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
  const form = word.toLowerCase();
  const level = form === "" ? nextLevel(session) : parseLevel(line);
  if (form === "log" && /^([1-9]\d*)?$/.test(rest)) {
    return report(ctx, describeLog(session.places.log, Number(rest || DEFAULT_LOG_LINES)));
  }
  if (session.blocked)
    return tell(ctx, `Gatepost: Every call is blocked because ${session.blocked}`, "error");
  if (level) return setLevel(level, session, ctx);
  if (form === "why") return report(ctx, rest ? describeCommand(rest, session) : describeLast(session));
  if (form === "revoke") return revoke(rest, session, ctx);
  if (form === "grants" && !rest) return report(ctx, describeGrants(session.grants));
  if ((form === "list" || form === "allowlist") && !rest) return report(ctx, describePolicy(session));
  const usage = "low, medium, high, off, list, why [COMMAND], log [COUNT], grants or revoke NUMBER";
  tell(ctx, `Unknown argument "${brief(line.trim(), 60)}". /perm takes ${usage}.`, "warning");
}
