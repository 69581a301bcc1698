// What a run asks of a person, and how the outcome gets back to its agent.
import { messageOf } from '../../base/errors.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { Inquiry, PermissionAnswer, PermissionRequest, Reply } from '../agents/provider.ts';
import type { ApprovalRequests } from '../tools/approvals/requests.ts';
import { ownToolName } from '../tools/excerpts.ts';
import type { Grant } from '../tools/grants.ts';
import { label } from './quoting.ts';

export class Asking {
  readonly #untold: string[] = [];
  readonly #open = new Set<Promise<void>>();

  constructor(
    private readonly deps: { approvalRequests: ApprovalRequests; config: LiveConfig },
    /** Adds text to the running turn, if the CLI can take it. */
    private readonly steer: (text: string) => Promise<boolean>,
  ) {}

  async permission(grant: Grant, request: PermissionRequest): Promise<PermissionAnswer> {
    const { approvalRequests, config } = this.deps;
    const tool = ownToolName(request.tool, config.redactor);
    const { refusal, reason } = await approvalRequests
      .request(grant, { server: null, ...request, tool }, grant.signal)
      .catch((error) => ({ refusal: messageOf(error), reason: undefined }));
    if (!refusal) return { allowed: true };
    if (reason && !request.relaysRefusal) await this.#tell(`your use of ${label(tool)}`, refusal);
    return { allowed: false, message: refusal };
  }

  async person(grant: Grant, inquiry: Inquiry, signal?: AbortSignal): Promise<Reply> {
    const reply = await this.deps.approvalRequests.ask(grant, inquiry, signal);
    // A server hears only "cancel" or "decline", and its result is not ours to add to.
    if (inquiry.server && reply.silence && (reply.status === 'expired' || reply.reason)) {
      await this.#tell(`a question from the MCP server "${inquiry.server}"`, reply.silence);
    }
    return reply;
  }

  meanwhile(grant: Grant, inquiry: Inquiry, signal: AbortSignal): void {
    const asking = this.deps.approvalRequests.ask(grant, inquiry, signal).then(async (reply) => {
      const answers = inquiry.questions.map(
        ({ question_id, text }) => `\n${text}\nAnswer: ${reply.answers?.[question_id]?.join(', ')}`,
      );
      const outcome = reply.silence ?? `The person has answered.${answers.join('')}`;
      if (!signal.aborted) await this.#tell('your question', outcome);
      this.#open.delete(asking);
    });
    this.#open.add(asking);
  }

  async takeUntold(): Promise<string | undefined> {
    await Promise.all(this.#open);
    return this.#untold.splice(0).join('\n') || undefined;
  }

  async #tell(subject: string, outcome: string): Promise<void> {
    const text = `[From the gateway, about ${subject}] ${outcome}`;
    if (!(await this.steer(text).catch(() => false))) this.#untold.push(text);
  }
}
