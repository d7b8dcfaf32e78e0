// One instance of the component, rebuilt with its state after a trap.
import { readFileSync } from "node:fs";
import { type ImportObject, instantiate } from "../generated/gatepost.js";
import type * as Wit from "../generated/interfaces/exports/gatepost-gate-gate.js";
import { messageOf, PolicyError } from "./errors.ts";

export type Host = ImportObject["gatepost:gate/host@1.0.0"];
export type Exports = ReturnType<typeof instantiate>["gate"];

// The glue tries `WebAssembly.promising` on each export, though a synchronous component never uses the
// result. Where it is missing, V8 parses the glue again to word each error: 4 ms a time.
const engine: typeof WebAssembly = Object.create(WebAssembly, { promising: { value: () => undefined } });

const compiled = new Map<string, WebAssembly.Module>();

function coreModule(name: string): WebAssembly.Module {
  const module = compiled.get(name) ?? new WebAssembly.Module(readFileSync(new URL(name, import.meta.url)));
  compiled.set(name, module);
  return module;
}

/** jco throws the error side of a WIT `result` as it is; a trap is an `Error`. */
function attempt<T>(call: () => T): T | PolicyError {
  try {
    return call();
  } catch (error) {
    if (typeof error === "object" && error && "source" in error) return new PolicyError(error as Wit.Problem);
    throw error;
  }
}

export class Component {
  readonly #host: Host;
  readonly #onFailure: (cause: string) => void;
  #exports: Exports | undefined;
  #config: Wit.Config | undefined;
  #accepted = false;
  #grants: Wit.Grant[] = [];
  #secrets: Wit.SecretFile[] = [];

  /** `onFailure` hears that the instance is gone, and its pending calls with it. */
  constructor(host: Host, onFailure: (cause: string) => void = () => {}) {
    this.#host = host;
    this.#onFailure = onFailure;
  }

  /** Throws if the component does not load or traps. The next use starts a new instance. */
  use<T>(work: (exports: Exports) => T): T {
    try {
      this.#exports ??= this.#start();
      return work(this.#exports);
    } catch (error) {
      const cause = `the gate's component failed (${messageOf(error)})`;
      this.#exports = undefined;
      this.#onFailure(cause);
      throw new Error(cause, { cause: error });
    }
  }

  /** Throws a `PolicyError` if the component refuses; the last good configuration then stays. */
  configure(config: Wit.Config): Wit.Status {
    const outcome = this.use((gate) => {
      // Until one is accepted, a new instance must refuse calls for the same cause as this one.
      const status = attempt(() => gate.configure(config));
      if (!this.#accepted) this.#config = config;
      return status;
    });
    if (outcome instanceof PolicyError) throw outcome;
    this.#config = config;
    this.#accepted = true;
    // A change of level clears the grants, and a trap must not bring them back.
    this.#grants = [];
    this.saveGrants();
    return outcome;
  }

  /** A trapped instance cannot be asked, so call this whenever the grants may have changed. */
  saveGrants(): void {
    this.#grants = this.use((gate) => gate.grants());
  }

  setGrants(grants: readonly Wit.Grant[]): void {
    this.use((gate) => gate.setGrants([...grants]));
    this.saveGrants();
  }

  setSecrets(files: readonly Wit.SecretFile[]): void {
    const secrets = files.map(({ path, content }) => ({ path, content }));
    this.use((gate) => gate.setSecrets(secrets));
    this.#secrets = secrets;
  }

  amend(document: string | undefined, change: Wit.Change): string {
    const outcome = this.use((gate) => attempt(() => gate.amend(document, change)));
    if (outcome instanceof PolicyError) throw outcome;
    return outcome;
  }

  #start(): Exports {
    // jco's types name the import with its version, and its glue looks it up without.
    const imports = { "gatepost:gate/host@1.0.0": this.#host, "gatepost:gate/host": this.#host };
    const { gate } = instantiate(coreModule, imports, undefined, {
      shim: { globals: { WebAssembly: engine } },
    });
    const config = this.#config;
    if (config) attempt(() => gate.configure(config));
    if (this.#grants.length > 0) gate.setGrants(this.#grants);
    if (this.#secrets.length > 0) gate.setSecrets(this.#secrets);
    return gate;
  }
}
