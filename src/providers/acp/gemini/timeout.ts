// Gemini CLI gives up on an MCP call after ten minutes, which a person's approval may well take.
// Progress does not extend that, ACP cannot carry its `timeout` setting, and its settings files are
// cached, so they cannot carry each run's URL. What is left is to lengthen that one timer in place.
import { GATEWAY_CALL_TIMEOUT_MS } from '../../call-timeout.ts';

const GEMINI_CALL_TIMEOUT_MS = 600_000;

/** The NODE_OPTIONS that do so, added to the user's own. */
export function withPatientCalls(nodeOptions = ''): string {
  // The timer is first set on connecting. Restoring the variable then keeps this out of the agent's shell.
  const preload = `
    const start = globalThis.setTimeout;
    globalThis.setTimeout = Object.defineProperties((callback, delay, ...rest) => {
      if (delay !== ${GEMINI_CALL_TIMEOUT_MS} || callback.name !== 'timeoutHandler') {
        return start(callback, delay, ...rest);
      }
      process.env.NODE_OPTIONS = ${JSON.stringify(nodeOptions)};
      return start(callback, ${GATEWAY_CALL_TIMEOUT_MS}, ...rest);
    }, Object.getOwnPropertyDescriptors(start));`;
  return `${nodeOptions} --import=data:text/javascript,${encodeURIComponent(preload)}`;
}
