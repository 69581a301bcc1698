#!/usr/bin/env node
// Runs the CLI named by TAP_CLI, and sits on its stdin. TAP_LOG names a file to copy that to.
// TAP_SPOIL_GRANT alters the grant on the way, so that the CLI cannot connect to the gateway.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { TAP_CLI, TAP_LOG, TAP_SPOIL_GRANT } = process.env;
const cli = spawn(TAP_CLI, process.argv.slice(2), { stdio: ['pipe', 'inherit', 'inherit'] });
cli.on('exit', (code) => process.exit(code ?? 1));

for await (const line of createInterface(process.stdin)) {
  if (TAP_LOG) appendFileSync(TAP_LOG, `${line}\n`);
  cli.stdin.write(`${TAP_SPOIL_GRANT ? line.replaceAll('Bearer ', 'Bearer spoiled') : line}\n`);
}
cli.stdin.end();
