// Statistics, units and tables.

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

export const median = (values) => quantile(values, 0.5);

export const duration = (micros) =>
  micros < 1000 ? `${micros.toFixed(1)} µs` : `${(micros / 1000).toFixed(2)} ms`;

export const mebibytes = (bytes) => `${(bytes / 2 ** 20).toFixed(2)} MiB`;

export const times = (ratio) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`;

/** A Markdown table whose first row is its head. */
export function printTable([head, ...rows]) {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  console.log(`${[head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n")}\n`);
}
