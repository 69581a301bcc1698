export const KiB = 1024;
export const MiB = 1024 * KiB;

export function formatBytes(bytes: number): string {
  if (bytes < KiB) return `${bytes} bytes`;
  const [size, unit] = bytes < MiB ? [KiB, 'KiB'] : [MiB, 'MiB'];
  return `${Number((bytes / size).toFixed(1))} ${unit}`;
}
