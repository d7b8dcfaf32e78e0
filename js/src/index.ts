export {
  type ApprovalChannel,
  type ApprovalOutcome,
  type ApprovalRequest,
  type PollingApprovalOptions,
  pollingApprovalChannel,
  staticApprovalChannel,
} from "./compat/channels.ts";
export * from "./compat/extension.ts";
export * from "./compat/policy.ts";
export { PolicyError } from "./errors.ts";
export { createGate, type Gate } from "./gate.ts";
export { relayChannel } from "./relay/channel.ts";
export type { RelayOptions } from "./relay/client.ts";
export type * from "./types.ts";
