export { PolicyError } from "./errors.ts";
export { createGate, type Gate } from "./gate.ts";
export { relayChannel } from "./relay/channel.ts";
export type { RelayOptions } from "./relay/client.ts";
export type * from "./types.ts";
