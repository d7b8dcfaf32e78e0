// The agent's three calls of the relay's HTTP API (crates/relay/openapi.json).
import { messageOf } from "../errors.ts";
import type { Answer, Question } from "../types.ts";

export interface RelayOptions {
  /** Where the relay is served, such as `https://approvals.example.com`. */
  url: string;
  /** An agent's token. */
  token: string;
}

export interface RowStatus {
  state: "pending" | "answered" | "expired" | "cancelled";
  answer?: Answer;
}

/** A failure worth retrying. Any other error is the relay's last word. */
export class Outage extends Error {}

const STATES: readonly unknown[] = ["pending", "answered", "expired", "cancelled"];
const MAX_MESSAGE_LENGTH = 200;

function parseBody(text: string): Partial<RowStatus> & { message?: unknown } {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    // A proxy's error page.
    return {};
  }
}

function interpret(status: number, text: string): RowStatus {
  const { state, answer, message } = parseBody(text);
  const detail = typeof message === "string" ? `: ${message.slice(0, MAX_MESSAGE_LENGTH)}` : "";
  if (status === 408 || status === 429 || status >= 500) throw new Outage(`HTTP ${status}${detail}`);
  if (status === 401 || status === 403)
    throw new Error(`the relay refused the token (HTTP ${status}${detail})`);
  if (status >= 400) throw new Error(`the relay refused the request (HTTP ${status}${detail})`);
  if (status >= 300) throw new Error(`the relay's URL redirects (HTTP ${status}); use the final address`);
  if (!state || !STATES.includes(state)) throw new Error("the reply is not a relay's; check the relay's URL");
  return { state, answer };
}

export class RelayClient {
  readonly #requests: string;
  readonly #headers: Record<string, string>;

  constructor({ url, token }: RelayOptions) {
    // Checked here because fetch would quote the credentials in its error, which the model reads.
    const base = URL.canParse(url) ? new URL(url) : undefined;
    if (!base || !/^https?:$/.test(base.protocol) || base.username || base.password) {
      throw new Error("the relay's URL must start with http:// or https:// and hold no password");
    }
    const bearer = token?.trim() ?? "";
    if (!/^[!-~]+$/.test(bearer)) throw new Error("the relay's token is missing or is not one word of ASCII");
    this.#requests = `${base.origin}${base.pathname.replace(/\/$/, "")}/v1/requests`;
    this.#headers = { authorization: `Bearer ${bearer}`, "content-type": "application/json" };
  }

  submit(id: string, question: Question, signal: AbortSignal): Promise<RowStatus> {
    const { runId, tool, input, cwd, reason, parts, requestedAt, deadline } = question;
    const rest = JSON.stringify({ id, runId, tool, cwd, reason, parts, requestedAt, deadline });
    return this.#send("", { method: "POST", body: `{"input":${input},${rest.slice(1)}`, signal });
  }

  poll(id: string, waitMs: number, signal: AbortSignal): Promise<RowStatus> {
    return this.#send(`/${id}/answer?waitMs=${waitMs}`, { signal });
  }

  cancel(id: string, signal: AbortSignal): Promise<RowStatus> {
    return this.#send(`/${id}/cancel`, { method: "POST", signal });
  }

  async #send(path: string, init: RequestInit): Promise<RowStatus> {
    let reply: [status: number, text: string];
    try {
      const response = await fetch(this.#requests + path, {
        ...init,
        headers: this.#headers,
        redirect: "manual",
      });
      reply = [response.status, await response.text()];
    } catch (error) {
      // fetch's own message is only "fetch failed".
      const cause = error instanceof Error && error.cause ? messageOf(error.cause) : "";
      throw new Outage(cause || messageOf(error));
    }
    return interpret(...reply);
  }
}
