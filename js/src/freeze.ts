/** Freezes a tool's input all the way down, so that what runs is what was judged. */
export function deepFreeze(input: unknown): void {
  // A set visits what is added while it is being read, once each: no recursion, and cycles end.
  const found = new Set<unknown>([input]);
  for (const value of found) {
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) continue;
    Object.freeze(value);
    for (const child of Object.values(value)) if (typeof child === "object") found.add(child);
  }
}
