import { messageOf } from '../base/errors.ts';
import { Refusal } from '../mcp/stdio/line.ts';
import { Relay, type RelayOptions } from '../mcp/stdio/relay.ts';
import { networkTo } from './reach-gateway.ts';

interface ServeOptions extends Omit<RelayOptions, 'input' | 'output' | 'locate'> {
  access(): { url: string; token: string };
}

/** Serves MCP on this process's standard streams, until the client goes. */
export function serveMcp({ access, ...options }: ServeOptions): Promise<void> {
  const network = networkTo(access().url);
  const locate = () => {
    try {
      return { ...access(), network };
    } catch (error) {
      throw new Refusal(messageOf(error));
    }
  };
  return new Relay({ ...options, locate, input: process.stdin, output: process.stdout }).run();
}
