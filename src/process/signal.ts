/** Signals a process, or a group if `pid` is negative. One that has gone is no error. */
export function signalIfAlive(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // ESRCH, or macOS's EPERM for a group of zombies.
  }
}
