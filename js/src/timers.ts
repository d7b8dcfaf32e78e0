/** A longer delay makes `setTimeout` fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

function delay(ms: number): number {
  return Math.max(0, Math.min(ms, MAX_TIMER_MS));
}

/** Resolves after `ms`, or as soon as `signal` fires. */
export function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, delay(ms));
    signal?.addEventListener("abort", end);
    if (signal?.aborted) end();
  });
}

/** The reason with which `withTimeout` gives up. */
export class Overdue extends Error {}

/** Runs `work`, and rejects after `ms` or when `outer` fires, even if `work` ignores the signal it gets. */
export function withTimeout<T>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => T | Promise<T>,
): Promise<T> {
  const inner = new AbortController();
  const forward = (): void => inner.abort(outer?.reason);
  const expire = (): void => inner.abort(new Overdue("no reply in time"));
  const timer = ms > MAX_TIMER_MS ? undefined : setTimeout(expire, delay(ms));
  outer?.addEventListener("abort", forward);
  return new Promise<T>((resolve, reject) => {
    outer?.throwIfAborted();
    inner.signal.addEventListener("abort", () => reject(inner.signal.reason));
    Promise.resolve(work(inner.signal)).then(resolve, reject);
  }).finally(() => {
    clearTimeout(timer);
    outer?.removeEventListener("abort", forward);
  });
}
