// The channel to a relay, if the environment or the policy names one.
import { messageOf } from "../errors.ts";
import { relayChannel } from "../relay/channel.ts";
import { pause } from "../timers.ts";
import type { Channel, Status } from "../types.ts";
import { tell } from "./host.ts";
import type { OpenCall } from "./local-channel.ts";

export interface RelayName {
  url: string;
  tokenEnv: string;
}

export function namedRelay(status: Status | undefined): RelayName | undefined {
  const url = process.env.GATEPOST_URL || status?.relayUrl;
  return url ? { url, tokenEnv: status?.tokenEnv ?? "GATEPOST_TOKEN" } : undefined;
}

/** A relay that is set up wrongly fails each ask with the cause. It never passes for having no relay. */
export function remoteChannel({ url, tokenEnv }: RelayName, calls: ReadonlyMap<string, OpenCall>): Channel {
  return {
    async ask(question, context) {
      const open = calls.get(question.id);
      try {
        const token = process.env[tokenEnv];
        if (!token) throw new Error(`a relay is named, but ${tokenEnv} holds no token`);
        const answer = await relayChannel({ url, token }).ask(question, context);
        // The first answer wins, even if its note is still being typed.
        if (open?.chosen) await pause(Infinity, context.signal);
        return answer;
      } catch (error) {
        if (open && !context.signal.aborted) {
          tell(open.ctx, `Gatepost could not ask through the relay: ${messageOf(error)}`, "warning");
        }
        throw error;
      }
    },
  };
}
