/** How long any one wait may take. It only ends a test that hangs, so it allows for a starved machine. */
export const PATIENCE_MS = 120_000;
