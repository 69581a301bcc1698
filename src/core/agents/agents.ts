import { isAbsolute } from 'node:path';
import { isReadyMade } from '../../config/agents.ts';
import type { LiveConfig } from '../../config/live.ts';
import { sandboxOf } from '../../config/sandbox/sandbox.ts';
import { type AgentConfig, PROBE_AGENT } from '../../config/schema/agents.ts';
import { bypassing } from '../../net/variables.ts';
import { findExecutable } from '../../process/executable.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { GatewayStatus } from '../../protocol/status.ts';
import type { Thread } from '../../protocol/threads.ts';

const PREFERRED = ['claude', 'codex', 'gemini'];

/** The agents that a thread can use: those of the config, and the probe. */
export class Agents {
  constructor(
    private readonly config: LiveConfig,
    private readonly probe: AgentConfig,
  ) {}

  find(agentId: string): AgentConfig | undefined {
    return this.#all().get(agentId);
  }

  get(agentId: string): AgentConfig {
    const agent = this.find(agentId);
    if (agent) return agent;
    const ids = this.#listed().map(([id]) => id);
    throw new GaryxError(
      'unknown_agent',
      `There is no agent "${agentId}". Use one of ${ids.join(', ')}, ` +
        'or add it under "agents" in garyx.json.',
    );
  }

  /** A thread's agent as it runs there: on its model, and in a sandbox if either of them has one. */
  forThread(thread: Pick<Thread, 'agent_id' | 'sandboxed' | 'model' | 'effort'>): AgentConfig {
    const own = this.get(thread.agent_id);
    const agent = { ...own, model: thread.model ?? own.model, effort: thread.effort ?? own.effort };
    const sandbox = sandboxOf(this.config.current, thread)?.settings;
    return sandbox ? { ...agent, sandbox } : agent;
  }

  isUsable(agentId: string): boolean {
    const agent = this.find(agentId);
    return agent !== undefined && this.#isInstalled(agent);
  }

  defaultId(): string {
    const configured = this.config.current.default_agent;
    return (
      configured ?? PREFERRED.find((agentId) => this.#isInstalled(this.get(agentId))) ?? PROBE_AGENT
    );
  }

  status(): GatewayStatus['providers'] {
    return this.#listed().map(([agent_id, agent]) => ({
      agent_id,
      provider_type: agent.provider_type,
      installed: this.#isInstalled(agent),
      sandboxed: Boolean(agent.sandbox),
    }));
  }

  /** The user's environment without the gateway's secrets, then the agent's own variables. */
  environment(agent: AgentConfig, gatewayHost: string): Record<string, string> {
    const env = this.config.environmentOf(agent);
    // A proxy could not reach the run's endpoint, and would be handed its grant. One may be set
    // where we do not look, as in the system's settings. Programs differ on IPv6's brackets.
    return { ...env, ...bypassing([gatewayHost, gatewayHost.replace(/[[\]]/g, '')], env) };
  }

  #all(): Map<string, AgentConfig> {
    return new Map([...Object.entries(this.config.current.agents), [PROBE_AGENT, this.probe]]);
  }

  #listed(): [string, AgentConfig][] {
    const { default_agent } = this.config.current;
    return [...this.#all()].filter(
      ([id, agent]) => !isReadyMade(id, agent) || id === default_agent || this.#isInstalled(agent),
    );
  }

  #isInstalled({ command, env }: AgentConfig): boolean {
    // A relative path starts from each thread's workspace, so there is nowhere to look yet.
    if (command.includes('/') && !isAbsolute(command)) return true;
    return findExecutable(command, env.PATH ?? this.config.env.PATH) !== undefined;
  }
}
