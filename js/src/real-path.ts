// Where a path leads when the operating system follows it, whether or not its end exists.
import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { isAbsolute, parse, sep } from "node:path";

/** Linux gives up after as many. */
const MAX_LINKS_FOLLOWED = 40;

/** The component's paths use `/` on every system. */
export function withSlashes(path: string): string {
  return sep === "/" ? path : path.replaceAll(sep, "/");
}

/** A path that cannot be inspected cannot be followed by the tool either. */
function inspect(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** These links name the process that reads them, so here they would describe the gate, not the tool. */
const PER_PROCESS = /^\/(dev\/(fd|stdin|stdout|stderr)|proc\/(self|thread-self))$/;

export interface Destination {
  path: string;
  /** Whether a symlink was followed on the way. */
  linked: boolean;
}

/** Takes `..` after the link before it, and follows dangling links, since a write would create their target. */
export function follow(path: string): Destination {
  const split = (text: string): string[] => withSlashes(text).slice(parse(text).root.length).split("/");
  const top = (text: string): string => withSlashes(parse(text).root).slice(0, -1);
  const ahead = split(path).reverse();
  let walked = [top(path)];
  let followed = 0;
  // Below a missing part there is nothing to look up, until `..` climbs out: `mkdir -p` can make it exist.
  let missingAt = Infinity;
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name === "" || name === ".") continue;
    if (name === "..") {
      if (walked.length > 1) walked.pop();
      if (walked.length < missingAt) missingAt = Infinity;
      continue;
    }
    walked.push(name);
    if (walked.length > missingAt) continue;
    const here = walked.join("/");
    const stats = PER_PROCESS.test(here) ? undefined : inspect(here);
    if (!stats) missingAt = walked.length;
    else if (stats.isSymbolicLink() && followed++ < MAX_LINKS_FOLLOWED) {
      const target = readlinkSync(here);
      if (isAbsolute(target)) walked = [top(target)];
      else walked.pop();
      ahead.push(...split(target).reverse());
    }
  }
  return { path: walked.length > 1 ? walked.join("/") : `${walked[0]}/`, linked: followed > 0 };
}
