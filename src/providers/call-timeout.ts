/**
 * The time-out that agents get for calls through the gateway. The gateway applies its own, so this
 * outlasts the longest approval and the longest call together, and still fits a 32-bit timer.
 */
export const GATEWAY_CALL_TIMEOUT_MS = 20 * 24 * 3600 * 1000;
