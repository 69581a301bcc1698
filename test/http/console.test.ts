import { beforeAll, expect, test } from 'vitest';
import { startTestGateway } from '../support/gateway.ts';

let gateway;
beforeAll(async () => {
  gateway = await startTestGateway();
});

test('the page and its files need no token, and carry the policy', async () => {
  const page = await fetch(gateway.url);
  expect(page.headers.get('cache-control')).toBe('no-cache');
  const policy = page.headers.get('content-security-policy');
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toMatch(/unsafe|\*|data:|https?:/);

  const paths = [...(await page.text()).matchAll(/(?:src|href)="(.*?)"/g)].map(([, path]) => path);
  const types = [];
  for (const path of paths) {
    expect(path).toMatch(/^\.\/assets\//);
    const { status, headers } = await fetch(new URL(path, gateway.url), { method: 'HEAD' });
    expect([status, headers.get('content-security-policy')]).toEqual([200, policy]);
    types.push(headers.get('content-type').split(';')[0]);
  }
  expect(types.sort()).toEqual(['image/svg+xml', 'text/css', 'text/javascript']);
});

test.for(['missing.js', '..%2F..%2Fcli.js', '..%5C..%5Ccli.js', '%00.js'])(
  '/assets/%s is not found',
  async (name) => {
    expect((await fetch(`${gateway.url}/assets/${name}`)).status).toBe(404);
  },
);
