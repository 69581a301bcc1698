// Preloaded into Gemini CLI, this makes its ten-minute timers twenty times as fast, so that a test
// can outwait its MCP time-out.
const start = globalThis.setTimeout;
globalThis.setTimeout = Object.defineProperties(
  (callback, delay, ...rest) => start(callback, delay >= 600_000 ? delay / 20 : delay, ...rest),
  Object.getOwnPropertyDescriptors(start),
);
