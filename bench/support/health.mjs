// Asks for /health again and again, on a thread that the benchmark's own work cannot hold up.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';

const PAUSE_MS = 20;

/**
 * `stop` gives the longest wait, and the most CPU time that the gateway's main thread spent during
 * one. Other work on the machine stretches the first, and hardly the second. Linux only.
 */
export async function watchHealth({ url, pid }) {
  const worker = new Worker(new URL(import.meta.url), { workerData: { url, pid } });
  await once(worker, 'message');
  worker.unref();
  return {
    async stop() {
      worker.postMessage('stop');
      const [{ waited, cpu }] = await once(worker, 'message');
      await worker.terminate();
      return { '/health, ms': Math.round(waited), 'in CPU, ms': Math.round(cpu) };
    },
  };
}

if (!isMainThread) {
  const { url, pid } = workerData;
  const agent = new Agent({ keepAlive: true });
  const ask = async () => {
    const [response] = await once(get(`${url}/health`, { agent }), 'response');
    if (response.statusCode !== 200) throw new Error(`/health gave ${response.statusCode}.`);
    await once(response.resume(), 'end');
  };
  const cpuSoFar = () => Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, 'utf8'), 10) / 1e6;

  await ask();
  let isWanted = true;
  parentPort.once('message', () => {
    isWanted = false;
  });
  parentPort.postMessage('ready');
  const longest = { waited: 0, cpu: 0 };
  while (isWanted) {
    const [askedAt, cpuBefore] = [performance.now(), cpuSoFar()];
    await ask();
    longest.waited = Math.max(longest.waited, performance.now() - askedAt);
    longest.cpu = Math.max(longest.cpu, cpuSoFar() - cpuBefore);
    await sleep(PAUSE_MS);
  }
  parentPort.postMessage(longest);
}
