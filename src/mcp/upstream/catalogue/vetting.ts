import type { Logger } from '../../../base/logger.ts';
import type { LiveConfig } from '../../../config/live.ts';
import type { Control, Pins } from '../../../core/tools/pins.ts';
import { definitionOf } from './canonical.ts';
import type { Catalogue } from './catalogue.ts';

const NONE: ReadonlySet<string> = new Set();

interface Server {
  name: string;
  connections: { commonDir: string };
  catalogues: { survey(): Promise<Catalogue> };
}

/**
 * Holds each listing of one server against its pins, and keeps the verdict until `forget`. Without
 * pins, as in `doctor`, every tool passes.
 */
export class Vetting {
  #verdicts = new WeakMap<object, Promise<ReadonlySet<string>>>();
  readonly #judged = new WeakSet<object>();
  /** One place's listings take turns, so that only the first can pass for a new workspace's. */
  readonly #latest = new Map<string, Promise<unknown>>();

  constructor(
    private readonly server: Server,
    private readonly deps: { pins?: Pins; config: LiveConfig; log: Logger },
  ) {}

  get isHolding(): boolean {
    return this.deps.pins?.isHolding(this.server.name) ?? false;
  }

  /** The tools that agents must go without. If that cannot be found out, it rejects. */
  async held(catalogue: Catalogue): Promise<ReadonlySet<string>> {
    return this.isHolding ? this.changed(catalogue) : NONE;
  }

  /** The tools that are not as they were accepted. The result may be ignored. */
  changed(catalogue: Catalogue): Promise<ReadonlySet<string>> {
    const listing = catalogue.offer.lists['tools/list'] ?? catalogue;
    const known = this.#verdicts.get(listing);
    if (known) return known;

    const place = catalogue.workspace ?? '';
    const verdict = this.#vet(catalogue, listing, this.#latest.get(place));
    const turn = verdict
      .catch((err) => {
        this.#verdicts.delete(listing);
        this.deps.log.warn({ err }, `The tools of "${this.server.name}" could not be checked.`);
      })
      .finally(() => this.#latest.get(place) === turn && this.#latest.delete(place));
    this.#verdicts.set(listing, verdict);
    this.#latest.set(place, turn);
    return verdict;
  }

  forget(): void {
    this.#verdicts = new WeakMap();
  }

  async settled(): Promise<void> {
    await Promise.all(this.#latest.values());
  }

  async #vet(catalogue: Catalogue, listing: object, earlier: Promise<unknown> | undefined) {
    const { pins } = this.deps;
    if (!pins) return NONE;
    await earlier;
    const sighting = {
      server: this.server.name,
      place: catalogue.workspace ?? '',
      tools: this.#definitionsOf(catalogue),
      isRepeat: this.#judged.has(listing),
    };
    const changed = await pins.vet(sighting, () => this.#takeControl());
    this.#judged.add(listing);
    return changed;
  }

  /** A server that needs a workspace to start in has no control. */
  async #takeControl(): Promise<Control> {
    const catalogue = await this.server.catalogues.survey().catch(() => undefined);
    if (!catalogue) return { tools: [], changed: NONE };
    return { tools: this.#definitionsOf(catalogue), changed: await this.changed(catalogue) };
  }

  #definitionsOf({ tools, workspace }: Catalogue) {
    const folder = workspace ?? this.server.connections.commonDir;
    // As agents read them, so that no secret is stored and a new one is no change.
    const { redactor } = this.deps.config;
    return tools.all.map(({ name, listed }) =>
      definitionOf({ ...redactor.forAgent(listed), name }, folder),
    );
  }
}
