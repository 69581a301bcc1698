// The checks that the library cannot keep, each with the way in which it fails. Every other check
// must pass. If one of these passes, or fails in another way, that is an error too.
import { afterEach } from 'vitest';

const SHORTFALLS = [
  // It forwards no port. Its `allowLocalPorts`, for macOS alone, would go past the door unaudited.
  ['a client that knows no proxy reaches a listed local port', 'Failed to connect to 127.0.0.1'],
  // Codex's own sandbox cannot start inside the library's. Nor can one Seatbelt inside another.
  ["'codex' > keeps to `read_only` and `ask` inside", 'fs sandbox helper failed'],
];

afterEach(({ task }) => {
  const [, symptom] = SHORTFALLS.find(([name]) => task.fullTestName.includes(name)) ?? [];
  if (!symptom) return;
  const { errors = [] } = task.result;
  task.fails = errors.every(({ actual }) => String(actual).includes(symptom));
});
