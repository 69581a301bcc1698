// Preloaded to make pipes pass for a terminal, since Node cannot open a real one.
for (const stream of [process.stdin, process.stdout, process.stderr]) {
  Object.assign(stream, { isTTY: true, columns: 200, hasColors: () => false });
}
