export function seconds(count: number): number {
  return count * 1000;
}

export function formatSeconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`;
}
