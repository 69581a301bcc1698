import { hash, randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { ToolLoading } from '../../protocol/mcp-servers.ts';
import type { AskPerson } from '../agents/provider.ts';
import type { Cluster } from '../journal/cluster.ts';

/** Who a run is. Every tool call is attributed from this, never from what the caller says. */
export interface RunIdentity {
  threadId: string;
  runId: string;
  agentId: string;
  channel: string;
  sender: string | null;
  workspaceDir: string;
}

/** A run's authority. It lives in this process alone, so a crash ends it too. */
export interface Grant extends RunIdentity {
  /** The upstreams that this run may reach through the gateway. */
  servers: readonly string[];
  sandboxed?: boolean;
  /** Aborts when the run ends. */
  signal: AbortSignal;
  /** The endpoint calls this when it lists the built-in tools, which proves that the CLI connected. */
  onToolsListed(): void;
  /** Unset for a program of the user's, whose MCP client answers servers' questions itself. */
  askPerson?: AskPerson;
  /** How its tools are offered where all its servers are offered as one. */
  toolLoading: ToolLoading;
  /** Set if it is no run's, but that of a client which a person has started. */
  client?: OutsideClient;
}

export interface OutsideClient {
  /** It has a thread to itself, and so its servers' processes too. */
  isApart: boolean;
  /** Puts it on record, ahead of whatever is written next. Until its first call it leaves no trace. */
  enrol(): Promise<void>;
  /** Tells the person who runs it. */
  tell(message: string): void;
}

export interface MintedGrant {
  grant: Grant;
  token: string;
  revoke(): void;
}

export class Grants {
  readonly #byTokenHash = new Map<string, Grant>();

  constructor(private readonly cluster: Cluster) {}

  mint(claims: Omit<Grant, 'signal'>): MintedGrant {
    const token = randomBytes(32).toString('base64url');
    const tokenHash = hash('sha256', token);
    const lifetime = new AbortController();
    // Each call in flight listens; the number of those is limited where they are made.
    setMaxListeners(0, lifetime.signal);

    const grant = { ...claims, signal: lifetime.signal };
    this.#byTokenHash.set(tokenHash, grant);
    const revoke = () => {
      this.#byTokenHash.delete(tokenHash);
      lifetime.abort(new Error(`The ${claims.client ? 'connection' : 'run'} has ended.`));
    };
    return { grant, token, revoke };
  }

  /** The grant of the run that a thread has going here. */
  ofThread(threadId: string): Grant | undefined {
    return [...this.#byTokenHash.values()].find(
      (grant) => grant.threadId === threadId && !grant.client,
    );
  }

  find(token: string): Grant | undefined {
    // A node that wakes from a freeze may read a request before any timer tells it that it is out.
    return this.cluster.isInForce() ? this.#byTokenHash.get(hash('sha256', token)) : undefined;
  }
}
