// Expands a shell glob on disk, only to find the symlinks that it would pass through.
import { type Dirent, opendirSync } from "node:fs";

/** How many folder entries one call's globs may read. */
export const MAX_GLOB_ENTRIES = 4096;

export interface Budget {
  entries: number;
}

export function isGlob(text: string): boolean {
  return /[*?[]/.test(text);
}

/** A bracket expression, `*`, `?` or one literal character. */
const TOKEN = /\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|[\s\S]/gu;

function tokenise(part: string): string[] {
  // Past the last `]` no bracket closes, and searching for one from each `[` would take quadratic time.
  const end = part.lastIndexOf("]") + 1;
  return [...(part.slice(0, end).match(TOKEN) ?? []), ...part.slice(end)];
}

function matchesOne(token: string, char: string): boolean {
  if (token === "?" || token === char) return true;
  if (token.length < 3) return false;
  // Named classes depend on the locale. Matching too much can only make a verdict stricter.
  if (token.includes("[:")) return true;
  const negated = token[1] === "!" || token[1] === "^";
  const members = token.slice(negated ? 2 : 1, -1).matchAll(/([\s\S])(?:-([\s\S]))?/gu);
  return [...members].some(([, low = "", high = low]) => low <= char && char <= high) !== negated;
}

/** Goes back only to the last `*`, so a pattern full of them stays cheap. */
function matches(tokens: readonly string[], name: string, accepts: typeof matchesOne): boolean {
  const chars = [...name];
  let [at, next, star, resume] = [0, 0, -1, 0];
  while (at < chars.length) {
    const token = tokens[next];
    if (token === "*") [star, resume] = [next++, at];
    else if (token !== undefined && accepts(token, chars[at] ?? "")) [at, next] = [at + 1, next + 1];
    else if (star >= 0) [at, next] = [++resume, star + 1];
    else return false;
  }
  return tokens.slice(next).every((token) => token === "*");
}

/** Whether `text` fits a pattern in which only `*` is special. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return matches([...pattern], text, Object.is);
}

function matchesName(tokens: readonly string[], name: string): boolean {
  return (!name.startsWith(".") || tokens[0] === ".") && matches(tokens, name, matchesOne);
}

function list(folder: string, budget: Budget): Dirent[] {
  const entries: Dirent[] = [];
  if (budget.entries-- <= 0) return entries;
  try {
    const stream = opendirSync(`${folder}/`);
    try {
      for (let entry = stream.readSync(); entry && budget.entries-- > 0; entry = stream.readSync()) {
        entries.push(entry);
      }
    } finally {
      stream.closeSync();
    }
  } catch {
    // The shell finds no match in a folder that it cannot read.
  }
  return entries;
}

/** The paths that `pattern` matches, as far as the budget reaches. */
export function expand(pattern: string, budget: Budget): string[] {
  const [top = "", ...parts] = pattern.split("/");
  let found = [top];
  for (const part of parts) {
    if (found.length === 0) break;
    if (!isGlob(part)) {
      found = found.map((folder) => `${folder}/${part}`);
      continue;
    }
    const tokens = tokenise(part);
    found = found.flatMap((folder) =>
      list(folder, budget)
        .filter(({ name }) => matchesName(tokens, name))
        .map(({ name }) => `${folder}/${name}`),
    );
  }
  return found;
}
