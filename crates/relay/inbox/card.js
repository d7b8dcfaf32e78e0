// One request on the page: waiting, with its three answers, or closed, in the history.

import { decide, explain, Refusal, read } from "./api.js";
import { describe } from "./request.js";
import { duration, element, visible, visibleLine } from "./text.js";

/** @import { Choice, Status } from "./api.js" */
/** @typedef {{ node: HTMLElement, tick(now: number): void, hold?(): void }} Card */

/** A larger request is fetched only when asked for, to spare a phone. */
const EAGER_BYTES = 2 << 20;
/** Long enough that a tap meant for a card that has just gone cannot allow the one that took its place. */
const HOLD_MS = 700;
const URGENT_MS = 60_000;
const MAX_NOTE_CHARS = 4000;
const OUTCOMES = {
  "allow-once": "Allowed once",
  "allow-for-run": "Allowed for this run",
  deny: "Denied",
  expired: "Expired",
  cancelled: "Cancelled",
  answered: "Answered",
  pending: "Waiting",
};

/** @param {Status} status */
export function outcome({ answer, state }) {
  return answer ? `${OUTCOMES[answer.choice]} by ${answer.actor}` : OUTCOMES[state];
}

/**
 * @param {Status} status
 * @param {(message: string) => void} notify
 * @returns {Card}
 */
export function pendingCard(status, notify) {
  const left = element("span", "time");
  const body = element("div", "body", element("pre", "", visibleLine(status.preview)));
  const note = element("input", "");
  note.placeholder = "Note for the model";
  note.ariaLabel = note.placeholder;
  note.maxLength = MAX_NOTE_CHARS;
  const hint = element("p", "hint", "Show the whole request before you allow it.");
  const deny = button("deny", "Deny", "deny");
  const allows = [
    button("allow-for-run", "Allow for this run", ""),
    button("allow-once", "Allow once", "primary"),
  ];
  const node = element(
    "article",
    "card",
    element("header", "", element("span", "agent", visibleLine(status.agent)), left),
    body,
    hint,
    element("div", "answers", note, deny, ...allows),
  );
  let sending = false;
  let holds = 0;

  function refresh() {
    const folded = body.querySelector(".unfold") !== null;
    hint.hidden = !folded;
    deny.disabled = sending;
    for (const allow of allows) allow.disabled = sending || holds > 0 || folded || !body.dataset.loaded;
  }

  /**
   * @param {Choice} choice
   * @param {string} label
   * @param {string} className
   */
  function button(choice, label, className) {
    const made = element("button", className, label);
    made.addEventListener("click", async () => {
      sending = true;
      refresh();
      try {
        notify(`${outcome(await decide(status.id, choice, note.value))}.`);
      } catch (error) {
        notify(error instanceof Refusal ? explain(error) : "Your answer may not have arrived. Try again.");
        sending = false;
        refresh();
      }
    });
    return made;
  }

  body.addEventListener("unfold", refresh);
  load(status, body);
  refresh();
  return {
    node,
    tick(now) {
      left.textContent = `${duration(status.expiresAt - now)} left`;
      left.classList.toggle("urgent", status.expiresAt - now < URGENT_MS);
    },
    hold() {
      holds++;
      refresh();
      setTimeout(() => {
        holds--;
        refresh();
      }, HOLD_MS);
    },
  };
}

/**
 * @param {Status} status
 * @returns {Card}
 */
export function closedCard(status) {
  const ago = element("span", "time");
  const summary = element(
    "summary",
    "",
    element("span", `outcome ${status.answer?.choice ?? status.state}`, visibleLine(outcome(status))),
    ago,
    element("code", "", visibleLine(status.preview)),
  );
  if (status.answer?.reason) summary.append(element("q", "", visible(status.answer.reason)));
  const body = element("div", "body");
  const details = element("details", "", summary, element("p", "agent", visibleLine(status.agent)), body);
  details.addEventListener("toggle", () => load(status, body), { once: true });
  const closedAt = status.closedAt ?? status.expiresAt;
  ago.title = new Date(closedAt).toLocaleString();
  return {
    node: element("article", "card closed", details),
    tick(now) {
      ago.textContent = `${duration(now - closedAt)} ago`;
    },
  };
}

/**
 * Fills `body` with the whole request, or with a button that fetches it.
 * @param {Status} status
 * @param {HTMLElement} body
 */
function load(status, body) {
  const again = element("button", "unfold", `Load the request (${Math.ceil(status.size / 1e6)} MB)`);
  async function fetchWhole() {
    again.disabled = true;
    try {
      body.replaceChildren(...describe(await read(status.id)));
      body.dataset.loaded = "true";
    } catch (error) {
      again.textContent = `${explain(error)} Try again`;
      again.disabled = false;
      body.append(again);
    }
    body.dispatchEvent(new Event("unfold"));
  }
  again.addEventListener("click", fetchWhole);
  if (status.size > EAGER_BYTES) body.append(again);
  else fetchWhole();
}
