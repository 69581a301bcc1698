import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { MiB } from '../../../src/base/bytes.ts';
import { echo, spawnTestGateway } from '../../support/gateway.ts';

const HEAP_MIB = 256;
/** Buffers lie outside the heap, so the whole process has a cap too. */
const RESIDENT_MIB = 640;

/** A gateway that dies if its heap passes the cap. */
export function spawnCappedGateway(config = {}) {
  return spawnTestGateway({
    config: { ...config, agents: { echo, ...config.agents } },
    env: { NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` },
  });
}

/** The gateway still does its work, and never outgrew the cap. */
export async function expectUnharmed(gateway) {
  const run = await gateway.ask(await gateway.newThread('echo'), 'still here');
  expect(run.text).toBe('still here');
  const [, peakKiB] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${gateway.pid}/status`, 'utf8'));
  expect(peakKiB * 1024).toBeLessThan(RESIDENT_MIB * MiB);
}
