import type { CookieJar } from 'tough-cookie';

/** Servers refuse a longer header. */
const MAX_HEADER_LENGTH = 8192;

/** The cookies of one client, in memory. The library loads when a server first sets one. */
export class Cookies {
  #jar: CookieJar | undefined;

  headerFor(url: URL): string | undefined {
    return this.#jar?.getCookieStringSync(url.href);
  }

  async keep(setCookies: string[], url: URL): Promise<void> {
    const { CookieJar } = await import('tough-cookie');
    const isFull = (this.headerFor(url)?.length ?? 0) > MAX_HEADER_LENGTH;
    if (!this.#jar || isFull) this.#jar = new CookieJar();
    for (const line of setCookies) this.#jar.setCookieSync(line, url.href, { ignoreError: true });
  }
}
