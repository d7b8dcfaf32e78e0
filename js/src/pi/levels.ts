// Which level a session asks the gate for, and what it passes on to the agents it starts.
import type { Level, Settings } from "../types.ts";

/** From the strictest to the most permissive. */
export const LEVELS: readonly Level[] = ["low", "medium", "high", "off"];

export function parseLevel(text: string | undefined): Level | undefined {
  const name = text?.trim().toLowerCase();
  return LEVELS.find((level) => level === name);
}

/** What must outlive a reload, which may evaluate this module again. */
interface ProcessState {
  /** `GATEPOST_LEVEL` as the parent process set it, read before this process sets its own. */
  inherited: string | undefined;
  /** Whether a person has set a level since the process started, which replaces the starting one. */
  chosen: boolean;
  /** The session that speaks for this process. Any other running beside it is one of its sub-agents. */
  leader: { level: Level } | undefined;
}

const STATE = Symbol.for("gatepost.process.v1");

function processState(): ProcessState {
  const holder = globalThis as { [STATE]?: ProcessState };
  holder[STATE] ??= { inherited: process.env.GATEPOST_LEVEL || undefined, chosen: false, leader: undefined };
  return holder[STATE];
}

export class LevelChoice {
  readonly warnings: string[] = [];
  readonly #process = processState();
  readonly #own: { level: Level } = { level: "low" };
  readonly #parent: { level: Level } | undefined;
  readonly #flag: Level | undefined;
  readonly #followsParent: boolean;
  #off = false;

  constructor(flag: string | undefined, hasUI: boolean) {
    const { inherited, leader } = this.#process;
    this.#flag = parseLevel(flag);
    if (flag !== undefined && !this.#flag) {
      this.warnings.push(`--perm-mode takes low, medium, high or off, not "${flag}", and was ignored.`);
    }
    if (inherited !== undefined && !parseLevel(inherited)) {
      this.warnings.push(`GATEPOST_LEVEL is "${inherited}", which is no level, so low applies.`);
    }
    this.#parent =
      leader ?? (inherited === undefined ? undefined : { level: parseLevel(inherited) ?? "low" });
    this.#followsParent = leader !== undefined && !hasUI;
    this.#process.leader ??= this.#own;
  }

  /** Whether this session speaks for the process. */
  get leads(): boolean {
    return this.#process.leader === this.#own;
  }

  /** The most permissive level that this session may take, if it has a parent. */
  get ceiling(): Level | undefined {
    return this.#parent?.level;
  }

  /** With no `level`, the policy's saved one applies. */
  get settings(): Pick<Settings, "level" | "maxLevel"> {
    const maxLevel = this.ceiling;
    if (this.#off) return { level: "off", maxLevel };
    if (this.#followsParent) return { level: this.#flag ?? maxLevel, maxLevel };
    if (this.#process.chosen) return { level: undefined, maxLevel };
    return { level: this.#flag ?? (this.leads ? maxLevel : undefined), maxLevel };
  }

  permits(level: Level): boolean {
    return LEVELS.indexOf(level) <= LEVELS.indexOf(this.ceiling ?? "off");
  }

  /** Any level but `off` must be in the policy by now. */
  choose(level: Level): void {
    this.#off = level === "off";
    if (!this.#off) this.#process.chosen = true;
  }

  /** Makes the level in force the ceiling of this session's sub-agents. */
  publish(level: Level): void {
    this.#own.level = level;
  }

  end(): void {
    if (this.leads) this.#process.leader = undefined;
  }
}
