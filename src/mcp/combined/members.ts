import { type JsonObject, objectOr } from '../../base/json.ts';
import type { Grant } from '../../core/tools/grants.ts';
import { type Caller, offers, type Service } from '../service.ts';
import { LISTS, type ListMethod } from '../upstream/catalogue/catalogue.ts';
import type { Notification } from '../wire.ts';

/** Something that a server lists, and that server. */
export interface Listed {
  server: string;
  item: Readonly<JsonObject>;
}

/** The services behind a combined one. Each is made when it is first needed. */
export class Members {
  readonly #services = new Map<string, Service>();

  constructor(
    private readonly grant: Grant,
    private readonly serviceFor: (server: string) => Service,
    private readonly listener: (notification: Notification) => void,
  ) {}

  get names(): readonly string[] {
    return this.grant.servers;
  }

  get(server: string): Service {
    let service = this.#services.get(server);
    if (!service) {
      service = this.serviceFor(server);
      service.watch(this.listener);
      this.#services.set(server, service);
    }
    return service;
  }

  /** The servers whose prefix a combined name has. The longest has the first claim. */
  claiming(name: string): string[] {
    const servers = this.names.filter((server) => name.startsWith(`${server}_`));
    return servers.sort((a, b) => b.length - a.length);
  }

  /** A server that is slow or broken lists nothing, and tells of that itself. */
  async list(method: ListMethod, caller: Caller, servers = this.names): Promise<Listed[]> {
    const lists = servers.map(async (server) => {
      const service = this.get(server);
      if (!offers(await service.describe(), method)) return [];
      const items = (await service.request(method, {}, caller))[LISTS[method].key];
      return Array.isArray(items) ? items.map((item) => ({ server, item: objectOr(item) })) : [];
    });
    return (await Promise.all(lists)).flat();
  }

  async instructions(servers = this.names): Promise<string> {
    const sections = servers.map(async (server) => {
      const { instructions } = await this.get(server).describe();
      return instructions ? [`## The tools named ${server}_*\n\n${instructions}`] : [];
    });
    return (await Promise.all(sections)).flat().join('\n\n');
  }
}
