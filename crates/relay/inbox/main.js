// The page: signing in, and keeping the list of cards in step with the relay.

import { explain, forgetToken, list, Refusal, savedToken, signIn, statusOf } from "./api.js";
import { closedCard, outcome, pendingCard } from "./card.js";
import { count, visibleLine } from "./text.js";

/** @import { Listing } from "./api.js" */
/** @import { Card } from "./card.js" */
/** @typedef {"pending" | "closed"} View */

const PAGE_SIZE = 30;
const MAX_LISTED = 10_000;
const NOTICE_MS = 6000;
const RETRY_MS = 1000;
/** Keeps a busy relay from redrawing the page without pause. */
const REDRAW_GAP_MS = 150;
const EMPTY = { pending: "Nothing is waiting. New requests appear here.", closed: "No history yet." };

/** @type {Map<string, Card>} */
const cards = new Map();
/** @type {View} */
let view = "pending";
let limit = PAGE_SIZE;
let watching = new AbortController();
/** The relay's clock minus this device's. */
let clockOffset = 0;
let noticeTimer = 0;
/** The request that a notification linked to, until it has been shown. */
let linkedId = "";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** @param {string} message */
function notify(message, { lasting = false } = {}) {
  byId("notice").replaceChildren(...(message ? [visibleLine(message)] : []));
  clearTimeout(noticeTimer);
  if (message && !lasting) noticeTimer = setTimeout(() => notify(""), NOTICE_MS);
}

async function start() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
  linkedId = fragment.get("request") ?? "";
  const [secret, saved] = [fragment.get("token"), savedToken()];
  if (secret && (await enter(secret))) return;
  // A spent link must not sign out the browser that spent it.
  if (saved && (await enter(saved))) return;
  leave();
  if (secret) notify("This link was already used, or is too old. Make a new one.", { lasting: true });
}

/** @param {string} secret */
async function enter(secret) {
  for (;;) {
    try {
      byId("name").replaceChildren("Answering as ", visibleLine(await signIn(secret)));
      notify("");
      showAccount(true);
      open("pending");
      return true;
    } catch (error) {
      notify(explain(error), { lasting: true });
      if (error instanceof Refusal) return false;
      await sleep(RETRY_MS);
    }
  }
}

function leave() {
  watching.abort();
  forgetToken();
  clear();
  showAccount(false);
  document.title = "Gatepost";
}

/** @param {boolean} signedIn */
function showAccount(signedIn) {
  byId("sign-in").hidden = signedIn;
  byId("tabs").hidden = !signedIn;
  byId("account").hidden = !signedIn;
}

function clear() {
  cards.clear();
  byId("requests").replaceChildren();
  byId("empty").hidden = true;
  byId("more").hidden = true;
}

/** @param {View} next */
function open(next) {
  if (next !== view) {
    clear();
    limit = PAGE_SIZE;
  }
  view = next;
  for (const tab of ["pending", "closed"]) byId(`${tab}-tab`).ariaPressed = String(tab === view);
  watching.abort();
  watching = new AbortController();
  watch(view, limit, draw, watching.signal);
  if (view === "closed") watch("pending", 1, drawCount, watching.signal);
}

/**
 * @param {View} state
 * @param {number} limit
 * @param {(listing: Listing) => void} show
 * @param {AbortSignal} stop
 */
async function watch(state, limit, show, stop) {
  let version = "";
  let offline = false;
  while (!stop.aborted) {
    try {
      const listing = await list({ state, limit, version }, stop);
      if (stop.aborted) return;
      if (offline) notify("");
      offline = false;
      version = listing.version;
      clockOffset = listing.now - Date.now();
      show(listing);
    } catch (error) {
      if (stop.aborted) return;
      notify(explain(error), { lasting: true });
      if (error instanceof Refusal && error.status === 401) return leave();
      offline = true;
      version = "";
    }
    await sleep(offline ? RETRY_MS : REDRAW_GAP_MS);
  }
}

/**
 * Cards that stay are left in place, with their notes, focus and scroll.
 * @param {Listing} listing
 */
function draw(listing) {
  const listed = new Set(listing.requests.map((status) => status.id));
  const gone = [...cards].filter(([id]) => !listed.has(id));
  for (const [id, card] of gone) {
    card.node.remove();
    cards.delete(id);
  }
  let shifted = gone.length > 0;
  let next = byId("requests").firstElementChild;
  for (const status of listing.requests) {
    const card =
      cards.get(status.id) ?? (view === "pending" ? pendingCard(status, notify) : closedCard(status));
    cards.set(status.id, card);
    if (card.node === next) {
      next = card.node.nextElementSibling;
    } else {
      byId("requests").insertBefore(card.node, next);
      shifted ||= next !== null;
    }
  }
  if (shifted) for (const card of cards.values()) card.hold?.();

  const unlisted = listing.total - listing.requests.length;
  Object.assign(byId("empty"), { hidden: listing.total > 0, textContent: EMPTY[view] });
  Object.assign(byId("more"), {
    hidden: unlisted === 0,
    textContent: `Show more (${count(unlisted, "left")})`,
  });
  if (view === "pending") drawCount(listing);
  tick();
  showLinked();
}

/** @param {Listing} listing */
function drawCount({ total }) {
  Object.assign(byId("count"), { hidden: total === 0, textContent: total });
  document.title = total ? `(${total}) Gatepost` : "Gatepost";
}

async function showLinked() {
  const id = linkedId;
  linkedId = "";
  if (!/^[\w-]+$/.test(id)) return;
  const node = cards.get(id)?.node;
  node?.classList.add("linked");
  node?.scrollIntoView();
  if (!node) notify(await statusOf(id).then((status) => `That request: ${outcome(status)}.`, explain));
}

function tick() {
  for (const card of cards.values()) card.tick(Date.now() + clockOffset);
}

byId("pending-tab").addEventListener("click", () => open("pending"));
byId("closed-tab").addEventListener("click", () => open("closed"));
byId("sign-out").addEventListener("click", leave);
byId("more").addEventListener("click", () => {
  limit = Math.min(limit + PAGE_SIZE, MAX_LISTED);
  open(view);
});
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (byId("token"));
  enter(field.value.trim());
  field.value = "";
});
// A phone freezes a page in the background, and its connection with it.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !byId("tabs").hidden) open(view);
});
addEventListener("hashchange", start);
setInterval(tick, 1000);
start();
