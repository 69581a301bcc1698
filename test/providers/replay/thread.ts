import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { deferred } from '../../../src/base/deferred.ts';
import { AgentConfig } from '../../../src/config/schema/agents.ts';
import { createProviders } from '../../../src/providers/index.ts';

/** The gateway's side of one thread: it opens a real adapter's sessions and runs turns on them. */
export class Thread {
  readonly #sessions = [];
  #runs = 0;

  constructor(
    private readonly cli,
    /** Where the CLI comes from, and what it needs: the player's or the recorder's. */
    private readonly stage: { supervisor; root; command; env; gatewayUrl },
  ) {}

  get session() {
    return this.#sessions.at(-1);
  }

  /** Closes the current session, if there is one, and opens the next. */
  async open({ resumeToken = null, instructions = 'Mind the orchard.' } = {}) {
    await this.close();
    const { supervisor, root, command, env } = this.stage;
    const { provider_type, model } = this.cli;
    const provider = await createProviders({ supervisor, version: '1.0.0' })[provider_type]();
    const workspaceDir = join(root, 'workspace');
    const scratchDir = join(root, `session-${this.#sessions.length + 1}`);
    for (const dir of [workspaceDir, scratchDir]) mkdirSync(dir, { recursive: true });
    this.#sessions.push(
      provider.open({
        threadId: 'thread',
        agentId: this.cli.id,
        agent: AgentConfig.parse({ provider_type, command, model }),
        workspaceDir,
        scratchDir,
        attachmentsDir: join(root, 'attachments'),
        env,
        instructions,
        resumeToken,
      }),
    );
  }

  /** Starts a turn. `answer` is what a person says to each request for permission. */
  start(text, answer?) {
    const runId = `run-${++this.#runs}`;
    const stopper = new AbortController();
    const firstWords = deferred();
    const events = [];
    const requests = [];
    const garyx = {
      via: 'gateway',
      type: 'http',
      url: `${this.stage.gatewayUrl}/mcp/${runId}`,
      headers: { Authorization: `Bearer <grant-of-${runId}>` },
    };
    const done = this.session.runTurn({
      runId,
      input: { text, attachments: [] },
      env: { GARYX_RUN_ID: runId },
      mcpServers: { garyx },
      signal: stopper.signal,
      toolsListed: Promise.resolve(),
      takeUntold: async () => undefined,
      emit(event) {
        events.push(event);
        if (event.type === 'text_delta') firstWords.resolve();
      },
      async askPermission(request) {
        requests.push(request);
        return answer;
      },
    });
    return {
      done,
      requests,
      firstWords: Promise.race([firstWords.promise, done.catch(() => {})]),
      interrupt: () => stopper.abort(),
      events: (type) => events.filter((event) => event.type === type),
      texts: (type = 'text') => events.flatMap((event) => (event.type === type ? event.text : [])),
    };
  }

  /** Runs a turn that must succeed. */
  async say(text, answer?) {
    const turn = this.start(text, answer);
    await turn.done;
    return turn;
  }

  async close() {
    await this.session?.close();
  }
}
