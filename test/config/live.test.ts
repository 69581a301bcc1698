import { readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { adminToken, locateGateway, publishAddress } from '../../src/config/access.ts';
import { scratchHome } from './scratch.ts';

const runs = (count) => ({ gateway: { max_concurrent_runs: count } });

function watched(scratch) {
  const config = scratch.load();
  const errors = [];
  onTestFinished(config.watch((error) => errors.push(error.message)));
  return { config, errors, runs: () => config.current.gateway.max_concurrent_runs };
}

describe('reloading', () => {
  test('a bad file keeps the last good config until it is mended', () => {
    const { home, write, load } = scratchHome(runs(2));
    const config = load();
    const listener = vi.fn();
    config.onChange(listener);

    write(home.config, '{ "gateway": {');
    expect(() => config.reload()).toThrow('line 1, column 15');
    expect(config.status.error).toContain('line 1, column 15');
    expect(config.current.gateway.max_concurrent_runs).toBe(2);
    expect(listener).not.toHaveBeenCalled();

    write(home.config, { gateway: { max_concurrent_runs: 3, port: 1 } });
    config.reload();
    expect(config.current.gateway.max_concurrent_runs).toBe(3);
    expect(listener).toHaveBeenCalledOnce();
    expect(config.status).toMatchObject({
      error: null,
      warnings: ['gateway.port: the change needs a restart of the gateway.'],
    });
  });

  test('the watch sees a file created, replaced, broken and restored', async () => {
    const scratch = scratchHome();
    const { home, write } = scratch;
    write(home.adminToken, 'makes the folder');
    const watch = watched(scratch);

    write(home.config, runs(2));
    await expect.poll(watch.runs).toBe(2);
    renameSync(write('draft', runs(3)), home.config);
    await expect.poll(watch.runs).toBe(3);
    write(home.config, '{');
    await expect.poll(() => watch.errors[0]).toContain('a closing "}" is missing');
    expect(watch.runs()).toBe(3);
    write(home.config, runs(3));
    await expect.poll(() => watch.config.status.error).toBeNull();
  });

  test('the watch follows a symlink, also to a new target', async () => {
    const scratch = scratchHome({});
    const linkTo = (target) => {
      rmSync(scratch.home.config);
      symlinkSync(target, scratch.home.config);
    };
    linkTo(scratch.write('one/garyx.json', {}));
    const watch = watched(scratch);

    scratch.write('one/garyx.json', runs(2));
    await expect.poll(watch.runs).toBe(2);
    linkTo(scratch.write('two/garyx.json', runs(3)));
    await expect.poll(watch.runs).toBe(3);
    scratch.write('two/garyx.json', runs(4));
    await expect.poll(watch.runs).toBe(4);
  });
});

describe('finding the gateway', () => {
  test('the generated token is private and stays the same', () => {
    const { home, env, load } = scratchHome();
    const token = adminToken(home, load().current);
    expect(token).toMatch(/^[\w-]{43}$/);
    expect(statSync(home.adminToken).mode & 0o777).toBe(0o600);
    expect(statSync(home.root).mode & 0o777).toBe(0o700);
    expect(locateGateway(env)).toEqual({ url: 'http://127.0.0.1:31337', token });
  });

  test.each(['{ broken', '{ "gateway": { "auth_token": "${UNSET}" } }'])(
    'a running one is found when the file is %s',
    (file) => {
      const { home, env } = scratchHome(file);
      const withdraw = publishAddress(home, 'http://127.0.0.1:5', 'its-token');
      expect(locateGateway(env)).toEqual({ url: 'http://127.0.0.1:5', token: 'its-token' });
      expect(statSync(home.address).mode & 0o777).toBe(0o600);
      withdraw();
      expect(() => locateGateway(env)).toThrow(home.config);
    },
  );

  test('the address of one that has died is not used', () => {
    const { home, env, write } = scratchHome({
      gateway: { host: '::1', port: 9, auth_token: 't' },
    });
    publishAddress(home, 'http://127.0.0.1:5', 'its-token');
    write(home.address, { ...JSON.parse(readFileSync(home.address, 'utf8')), pid: 2 ** 30 });
    expect(locateGateway(env)).toEqual({ url: 'http://[::1]:9', token: 't' });
  });
});
