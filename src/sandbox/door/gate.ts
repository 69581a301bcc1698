// Decides where one sandbox may connect. The order matters: a name is looked up only once it is
// allowed, since a query can carry data out; it is looked up once; and the route holds the very
// addresses that were checked, so a second answer from its name server changes nothing.
import dns from 'node:dns';
import { isIP } from 'node:net';
import { promisify } from 'node:util';
import type { Environment } from '../../base/environment.ts';
import type { Logger } from '../../base/logger.ts';
import { type HostEntry, hostEntries, parseHost, WEB_PORTS } from '../../config/sandbox/hosts.ts';
import type { Address, DoorRequest } from '../../core/agents/sandbox.ts';
import type { Journal } from '../../core/journal/journal.ts';
import type { Grant, Grants } from '../../core/tools/grants.ts';
import type { HostVisits, Visit } from '../../core/tools/host-visits.ts';
import { Denial } from '../../core/tools/tool-results.ts';
import { reasonOf } from '../../net/failure.ts';
import { bare, proxyFor } from '../../net/proxies.ts';
import type { Route } from '../../net/tunnel.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { isLoopback, isPublic, isThisMachine, spelling } from './addresses.ts';

const LOCALHOST = ['127.0.0.1', '::1'];
/** How many hosts one door reports on outside a run. */
const MAX_REPORTS = 50;

export interface ThreadDependencies {
  grants: Grants;
  hostVisits: HostVisits;
  journal: Journal;
}

export interface GateDependencies {
  log: Logger;
  gatewayUrl(): string;
}

interface Settings extends Pick<DoorRequest, 'key' | 'rules'> {
  thread?: ThreadDependencies & { id: string };
  /** The variables that name the user's proxy. */
  outside: Environment;
  /** Where the CLI itself must reach its model. These are neither asked about nor audited. */
  modelHosts: readonly Address[];
}

/** What uses a route. It is destroyed if the permission was a run's, and that run ends. */
interface Connection {
  readonly destroyed: boolean;
  destroy(): unknown;
  once(event: 'close', listener: () => void): unknown;
}

export class Gate {
  readonly #reported = new Set<string>();

  constructor(
    private readonly settings: Settings,
    private readonly deps: GateDependencies,
  ) {}

  /** The allowed addresses on loopback, which programs expect to reach without a proxy. */
  loopbackAddresses(): Address[] {
    const byName = new Map<string, Address>();
    for (const { host, port } of [...this.#listed(), ...this.settings.modelHosts]) {
      const isHere = host === 'localhost' || (isIP(bare(host)) && isLoopback(bare(host)));
      if (!isHere || !port || port === this.#gatewayPort()) continue;
      const address = { host: host === 'localhost' ? '127.0.0.1' : bare(host), port };
      byName.set(JSON.stringify(address), address);
    }
    return [...byName.values()];
  }

  /** `authority` is `host:port` as the program wrote it. */
  async admit(authority: string, scheme: 'http' | 'https', connection: Connection): Promise<Route> {
    const { key, rules, thread, outside, modelHosts } = this.settings;
    const target = parseTarget(authority);
    const proxy = proxyFor(new URL(`${scheme}://${target.host}:${target.port}`), outside);
    const resolve = () => this.#resolve(target, Boolean(proxy));
    if (modelHosts.some((host) => covers(host, target))) {
      return { ...target, proxy, addresses: await resolve() };
    }

    const host = nameOf(target);
    const isListed = this.#listed().some((entry) => covers(entry, target));
    // Nobody is asked about an address that their answer could not allow.
    const isLocal = !(addressesIn(target.host) ?? []).every(isPublic);
    const needsApproval = !isListed && !isLocal && rules().unknown_hosts === 'ask';
    const entry = addressesIn(target.host) ? `${target.host}:${target.port}` : host;
    const fix = `The user can allow it by adding "${entry}" to ${key}.hosts.`;
    const lookUp = async () => {
      if (!isListed && !isLocal && !needsApproval) {
        throw new Denial(`The sandbox refused ${host}, which is not an allowed host. ${fix}`);
      }
      return this.#checked(target, await resolve());
    };

    const visit = { host, needsApproval, fix, lookUp };
    const grant = thread?.grants.ofThread(thread.id);
    if (!thread || !grant)
      return { ...target, proxy, addresses: await this.#admitWithoutRun(visit) };
    const addresses = await thread.hostVisits.admit(grant, visit);
    if (needsApproval) this.#endWithRun(thread.hostVisits, grant, host, connection);
    return { ...target, proxy, addresses };
  }

  /** With no run there is nobody to ask and nothing to audit, so the log and the thread are told. */
  async #admitWithoutRun({ host, needsApproval, fix, lookUp }: Visit): Promise<string[]> {
    const { key, thread } = this.settings;
    const threadId = thread?.id;
    const { log } = this.deps;
    const isNews = this.#reported.size < MAX_REPORTS && !this.#reported.has(host);
    if (isNews) this.#reported.add(host);
    try {
      if (needsApproval && !(await thread?.hostVisits.isAllowedForThread(thread.id, host))) {
        throw new Denial(
          `The sandbox refused ${host}, since only a run can ask for a host. ${fix}`,
        );
      }
      const addresses = await lookUp();
      if (isNews) log.info({ key, host, thread_id: threadId }, 'A sandbox reached a host');
      return addresses;
    } catch (error) {
      if (isNews && error instanceof Denial) {
        log.warn({ key, host, thread_id: threadId }, error.message);
        thread?.journal.notice({ threadId: thread.id, runId: null }, 'host_refused', error.message);
      }
      throw error;
    }
  }

  #endWithRun(
    hostVisits: HostVisits,
    { signal, threadId }: Grant,
    host: string,
    connection: Connection,
  ): void {
    if (connection.destroyed) return;
    const end = async () => {
      const goesOn = await hostVisits.isAllowedForThread(threadId, host).catch(() => false);
      if (!goesOn) connection.destroy();
    };
    if (signal.aborted) void end();
    signal.addEventListener('abort', end);
    connection.once('close', () => signal.removeEventListener('abort', end));
  }

  /** Behind a proxy, a machine often cannot look up the names of the internet at all. */
  async #resolve({ host, port }: Address, hasProxy: boolean): Promise<string[]> {
    const addresses =
      addressesIn(host) ??
      (await promisify(dns.lookup)(host, { all: true }).then(
        (found) => found.map(({ address }) => address),
        (error) => {
          if (hasProxy) return [];
          throw new GaryxError('unavailable', `${host} was not found (${reasonOf(error)}).`);
        },
      ));
    if (port === this.#gatewayPort() && addresses.some(isThisMachine)) {
      throw new Denial(
        `The sandbox refused ${host}:${port}, which is the gateway. No key allows it.`,
      );
    }
    return addresses;
  }

  /** Those of the addresses that are public, or that the user has written out with this port. */
  #checked(target: Address, addresses: string[]): string[] {
    const { host, port } = target;
    const written = this.#listed()
      .flatMap((entry) => (entry.port === port && addressesIn(entry.host)) || [])
      .map(spelling);
    const allowed = addresses.filter((one) => isPublic(one) || written.includes(spelling(one)));
    const [first] = addresses;
    if (first === undefined || allowed.length > 0) return allowed;
    throw new Denial(
      `The sandbox refused ${host}:${port}, since ${spelling(first)} is a local or private address. ` +
        `The user can allow it by adding "${spelling(first)}:${port}" to ${this.settings.key}.hosts.`,
    );
  }

  #listed(): HostEntry[] {
    return hostEntries(this.settings.rules().hosts);
  }

  #gatewayPort(): number {
    return addressOf(new URL(this.deps.gatewayUrl())).port;
  }
}

export function addressOf({ protocol, hostname, port }: URL): Address {
  return { host: hostname, port: Number(port || (protocol === 'https:' ? 443 : 80)) };
}

function parseTarget(authority: string): Address {
  const { host, port } = parseHost(authority) ?? {};
  if (host && port && !host.startsWith('*')) return { host, port };
  throw new GaryxError('invalid_request', 'The sandbox takes a host name or address, and a port.');
}

/** The host as a person is asked about it. */
function nameOf({ host, port }: Address): string {
  return WEB_PORTS.includes(port) ? host : `${host}:${port}`;
}

function covers(entry: HostEntry, { host, port }: Address): boolean {
  if (entry.port ? entry.port !== port : !WEB_PORTS.includes(port)) return false;
  if (entry.host.startsWith('*')) return host.endsWith(entry.host.slice(1));
  return entry.host === host || (entry.host === 'localhost' && LOCALHOST.includes(bare(host)));
}

/** The addresses of a host that needs no looking up. */
function addressesIn(host: string): string[] | undefined {
  if (host === 'localhost') return LOCALHOST;
  return isIP(bare(host)) ? [bare(host)] : undefined;
}
