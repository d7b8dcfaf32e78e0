// Tells the component where the paths of a verdict really lead.
import type { Link } from "../generated/interfaces/exports/gatepost-gate-gate.js";
import { expand, isGlob, MAX_GLOB_ENTRIES } from "./glob.ts";
import { follow } from "./real-path.ts";

/** No system opens a longer path. */
const MAX_PATH_LENGTH = 32 * 1024;

function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

export class Links {
  readonly #home: string;
  readonly #realHome: string;

  constructor(home: string) {
    this.#home = home;
    this.#realHome = follow(home).path;
  }

  /** Every name by which a call or a link's target may refer to `path`. */
  spellings(path: string): string[] {
    const real = follow(path).path;
    return [path, real, this.#underHome(real)];
  }

  /** As `spellings`, but another name for the home folder or an ancestor must not become a root. */
  rootSpellings(root: string): string[] {
    if (!isWithin(this.#realHome, follow(root).path)) return this.spellings(root);
    // The component drops either of these, and says so.
    return [isWithin(this.#home, root) ? root : this.#home];
  }

  /** A link for each path that leads elsewhere, and for each match of a glob that does. */
  resolve(paths: readonly string[]): Link[] {
    const links: Link[] = [];
    const budget = { entries: MAX_GLOB_ENTRIES };
    for (const path of paths) {
      if (path.length > MAX_PATH_LENGTH) continue;
      for (const candidate of isGlob(path) ? [path, ...expand(path, budget)] : [path]) {
        const real = follow(candidate);
        const target = this.#underHome(real.path);
        if (target !== path && (real.linked || target !== real.path)) links.push({ path, target });
      }
    }
    return links;
  }

  /** The component knows one home folder, so its rules for `~` need targets spelled that way. */
  #underHome(real: string): string {
    const moved = this.#realHome !== this.#home && isWithin(real, this.#realHome);
    return moved ? this.#home + real.slice(this.#realHome.length) : real;
  }
}
