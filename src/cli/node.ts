import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { connect } from './shared/connect.ts';
import { describeNode } from './shared/describe.ts';
import { JSON_OPTION, type JsonFlag, note, printData } from './shared/output.ts';

const POLL_MS = 500;

export function addNodeCommands(program: Command): void {
  const node = program.command('node').description("manage a team's nodes; `status` lists them");

  node
    .command('drain <node>')
    .description('let its runs end, and give it no more')
    .option('--no-wait', 'do not wait for its runs to end')
    .option(...JSON_OPTION)
    .action(drain);

  node
    .command('resume <node>')
    .description('let a drained node work again')
    .option(...JSON_OPTION)
    .action(async (nodeId: string, flags: JsonFlag) => {
      printData(flags, await connect().nodes.update(nodeId, { draining: false }), describeNode);
    });

  node
    .command('remove <node>')
    .description('forget a node that is down for good')
    .option(...JSON_OPTION)
    .action(async (nodeId: string, flags: JsonFlag) => {
      printData(flags, await connect().nodes.remove(nodeId), () => `Removed ${nodeId}`);
    });
}

async function drain(nodeId: string, flags: JsonFlag & { wait: boolean }): Promise<void> {
  const client = connect();
  let node = await client.nodes.update(nodeId, { draining: true });
  if (flags.wait && node.running > 0) note(`Waiting for ${node.running} run(s) to end…`);
  while (flags.wait && node.running > 0) {
    await sleep(POLL_MS);
    const { nodes } = await client.status();
    node = nodes.find(({ node_id }) => node_id === nodeId) ?? { ...node, running: 0 };
  }
  printData(flags, node, describeNode);
}
