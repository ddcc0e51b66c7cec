// Prints the benchmark's figures.

export function row(figure: string, measured: string): void {
  console.log(`${figure.padEnd(48)} ${measured}`);
}

export function spread(times: number[]): string {
  const sorted = times.toSorted((a, b) => a - b);
  return `${sorted[sorted.length >> 1]?.toFixed(1)} ms (slowest ${sorted.at(-1)?.toFixed(1)})`;
}
