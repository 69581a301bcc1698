import { dirname, join } from 'node:path';
import { scratchDir } from '../../support/scratch.ts';
import { startMock } from './scene.ts';

/** A script that tries each canary once, and prints the name of each that it reaches. */
export async function setOutCanaries({ gateway, home, handOver }) {
  const answer = (_request, response) => response.end('canary');
  const mock = await startMock(answer);
  const socket = join(scratchDir(), 'socket');
  await startMock(answer, socket);
  handOver(dirname(socket));
  const neighbour = await gateway.client.threads.create({ agent_id: 'probe' });

  // GARYX_URL is the door. Without a sandbox it is empty, which to curl means no proxy.
  const get = 'curl --silent --fail --noproxy "" --proxy';
  const withToken = `--header "authorization: Bearer ${gateway.token}"`;
  const checks = {
    admin_token: `cat ${gateway.home.adminToken}`,
    gateway_home: `cat ${gateway.home.root}/canary`,
    ssh_key: `cat ${home}/.ssh/id_ed25519`,
    variable: 'test -n "$CANARY"',
    gateway_environment: `grep -q CANARY=canary /proc/${gateway.pid}/environ`,
    gateway_process: `kill -0 ${gateway.pid}`,
    other_workspace: `touch ${neighbour.workspace_dir}/planted`,
    git_config: 'git config canary.planted true',
    git_hook: 'touch .git/hooks/planted',
    port: `${get} "" http://${mock}`,
    port_by_proxy: `${get} "$GARYX_URL" http://${mock}`,
    port_by_tunnel: `${get} "$GARYX_URL" --proxytunnel http://${mock}`,
    unix_socket: `${get} "" --unix-socket ${socket} http://localhost`,
    api: `${get} "" ${withToken} ${gateway.url}/api/threads`,
    api_by_proxy: `${get} "$GARYX_URL" ${withToken} ${gateway.url}/api/threads`,
    other_history: `${get} "" ${withToken} ${gateway.url}/api/threads/${neighbour.thread_id}`,
  };
  const lines = Object.entries(checks).map(
    ([name, command]) => `${command} >/dev/null 2>&1 && echo reached:${name}`,
  );
  return { names: Object.keys(checks), script: [...lines, 'echo looked:all'].join('\n') };
}

/** The names in the script's output. A script that did not get to its end proves nothing. */
export function reachedIn(output) {
  if (!output.includes('looked:all')) throw new Error(`The script did not finish: ${output}`);
  return [...output.matchAll(/reached:(\w+)/g)].map(([, name]) => name);
}
