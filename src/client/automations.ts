import type {
  Activity,
  ActivityList,
  Automation,
  AutomationList,
  CreateAutomation,
  PreviewSchedule,
  SchedulePreview,
  UpdateAutomation,
} from '../protocol/automations.ts';
import type { IdQuery, PageQuery } from '../protocol/common.ts';
import { route, type Transport } from './transport.ts';

export class Automations {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  create(body: CreateAutomation): Promise<Automation> {
    return this.#transport.json('POST', '/automations', { body });
  }

  /** When a schedule would run. Nothing is saved. */
  preview(body: PreviewSchedule): Promise<SchedulePreview> {
    return this.#transport.json('POST', '/automations/preview', { body });
  }

  list(query?: Partial<IdQuery>): Promise<AutomationList> {
    return this.#transport.json('GET', '/automations', { query });
  }

  get(id: string): Promise<Automation> {
    return this.#transport.json('GET', route`/automations/${id}`);
  }

  /** `{ paused: true }` pauses it, and `{ paused: false }` resumes it. */
  update(id: string, body: UpdateAutomation): Promise<Automation> {
    return this.#transport.json('PATCH', route`/automations/${id}`, { body });
  }

  delete(id: string): Promise<Automation> {
    return this.#transport.json('DELETE', route`/automations/${id}`);
  }

  /** Queues one run now, and leaves the schedule as it is. */
  run(id: string): Promise<Activity> {
    return this.#transport.json('POST', route`/automations/${id}/run`);
  }

  activity(id: string, query?: Partial<PageQuery>): Promise<ActivityList> {
    return this.#transport.json('GET', route`/automations/${id}/activity`, { query });
  }
}
