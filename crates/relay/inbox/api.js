// The relay's API. The token lives in this origin's storage and travels only in a header.

/**
 * @typedef {"allow-once" | "allow-for-run" | "deny"} Choice
 * @typedef {{ choice: Choice, reason?: string, actor: string }} Answer
 * @typedef {{ id: string, state: "pending" | "answered" | "expired" | "cancelled", answer?: Answer,
 *   agent: string, preview: string, size: number, expiresAt: number, closedAt?: number }} Status
 * @typedef {{ requests: Status[], total: number, version: string, now: number }} Listing
 * @typedef {{ text: string, start: number, end: number, decision: string, why: string, effects: string[] }} Part
 * @typedef {{ runId: string, tool: string, input: unknown, cwd: string, reason?: string, parts: Part[] }} Request
 */

const STORAGE_KEY = "gatepost.v1.token";
const WAIT_MS = 25_000;
const PATIENCE_MS = 15_000;

/** The relay said no, and asking again will not help. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const savedToken = () => localStorage.getItem(STORAGE_KEY);
export const forgetToken = () => localStorage.removeItem(STORAGE_KEY);

/**
 * @param {string} secret An approver's token, or a sign-in link's code.
 * @returns {Promise<string>} The approver's name.
 */
export async function signIn(secret) {
  const reply = await call("sign-in", { method: "POST" }, encodeURIComponent(secret));
  const { name, token } = /** @type {{ name: string, token: string }} */ (reply);
  localStorage.setItem(STORAGE_KEY, token);
  return name;
}

/**
 * Waits until the list differs from `version`.
 * @param {{ state: string, limit: number, version: string }} query
 * @param {AbortSignal} stop
 */
export async function list({ state, limit, version }, stop) {
  // A phone that changes network leaves a request hanging with no error.
  const signal = AbortSignal.any([stop, AbortSignal.timeout(WAIT_MS + PATIENCE_MS)]);
  const path = `requests?state=${state}&limit=${limit}&version=${version}&waitMs=${WAIT_MS}`;
  return /** @type {Listing} */ (await call(path, { signal }));
}

/** @param {string} id */
export async function read(id) {
  return /** @type {Request} */ (await call(`requests/${id}`, {}));
}

/** @param {string} id */
export async function statusOf(id) {
  return /** @type {Status} */ (await call(`requests/${id}/answer`, {}));
}

/**
 * @param {string} id
 * @param {Choice} choice
 * @param {string} reason
 */
export async function decide(id, choice, reason) {
  const body = JSON.stringify({ choice, reason });
  const signal = AbortSignal.timeout(PATIENCE_MS);
  return /** @type {Status} */ (await call(`requests/${id}/answer`, { method: "POST", body, signal }));
}

/** @param {unknown} error */
export function explain(error) {
  if (!(error instanceof Refusal)) return "Cannot reach the relay.";
  return `${error.message.charAt(0).toUpperCase()}${error.message.slice(1)}.`;
}

/**
 * @param {string} path
 * @param {RequestInit} init
 * @returns {Promise<unknown>}
 */
async function call(path, init, token = savedToken()) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(`v1/${path}`, { ...init, headers, redirect: "error" });
  if (response.status >= 500 || [408, 429].includes(response.status)) throw new Error(response.statusText);
  const body = JSON.parse(await response.text(), keepDigits);
  if (!response.ok) throw new Refusal(response.status, body.message);
  return body;
}

/**
 * A 64-bit id would otherwise be shown rounded, as another id.
 * @param {string} _key
 * @param {unknown} value
 * @param {{ source?: string }} [context]
 */
function keepDigits(_key, value, context) {
  if (typeof value !== "number" || !context?.source || String(value) === context.source) return value;
  return /** @type {JSON & { rawJSON(text: string): unknown }} */ (JSON).rawJSON(context.source);
}
