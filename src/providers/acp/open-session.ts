import {
  type AgentCapabilities,
  type ClientContext,
  type LoadSessionResponse,
  type NewSessionRequest,
  RequestError,
  type SetSessionConfigOptionRequest,
} from '@agentclientprotocol/sdk';
import type { SessionSpec } from '../../core/agents/provider.ts';
import type { ActiveTurn } from '../active-turn.ts';
import type { SavedSession } from '../resume-token.ts';
import type { Dialect } from './dialect.ts';
import { optionOf } from './offer.ts';
import { serversOf } from './requests.ts';

const RESOURCE_NOT_FOUND = -32002;
const UNKNOWN_SESSION = /not found|no (previous |such )?sessions?|(invalid|unknown) session/i;

/** An agent that has answered `initialize`. */
export interface Peer {
  agent: ClientContext;
  name: string;
  capabilities: AgentCapabilities;
  dialect: Dialect;
  spec: SessionSpec;
}

type Opened = LoadSessionResponse & { sessionId: string };
type Replaced = NonNullable<SavedSession['replaced']>;

/** Only loading or resuming a session gives it new servers. */
export function canReopen({ capabilities }: Peer): boolean {
  return Boolean(capabilities.loadSession || capabilities.sessionCapabilities?.resume);
}

/** Opens a session on the turn's own servers, a new one unless `id` is given, and returns its id. */
export async function openSession(
  peer: Peer,
  turn: ActiveTurn,
  id: string | undefined,
  replaced: Replaced,
): Promise<string> {
  const { agent, capabilities, dialect, spec } = peer;
  const { additionalDirectories, systemPrompt } = capabilities.sessionCapabilities ?? {};
  const request: NewSessionRequest = {
    cwd: spec.workspaceDir,
    mcpServers: serversOf(turn, capabilities).map((server) => ({
      ...server,
      name: dialect.aliasOf?.(server.name) ?? server.name,
    })),
  };
  if (additionalDirectories) request.additionalDirectories = [spec.attachmentsDir];
  if (systemPrompt) {
    request.systemPrompt = { mode: 'append', content: [{ type: 'text', text: spec.instructions }] };
  }

  const opened = id
    ? { ...(await reopen(peer, turn, { ...request, sessionId: id })), sessionId: id }
    : await agent.request('session/new', request);
  const configOptions = await chooseModel(peer, opened, replaced);
  await chooseEffort(peer, turn, { ...opened, configOptions }, replaced);
  return opened.sessionId;
}

async function reopen(
  peer: Peer,
  turn: ActiveTurn,
  request: NewSessionRequest & { sessionId: string },
) {
  const stale = (cause: string) => turn.failureOf({ kind: 'stale_session', cause });
  if (!canReopen(peer)) throw stale('it cannot load sessions.');
  try {
    // Resuming is the cheaper of the two, since it replays no history.
    const method = peer.capabilities.sessionCapabilities?.resume
      ? 'session/resume'
      : 'session/load';
    return await peer.agent.request(method, request);
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    const { kind, cause } = peer.dialect.readFailure(error);
    const isUnknown =
      kind === 'agent_error' && (peer.dialect.unknownSession ?? UNKNOWN_SESSION).test(cause);
    throw isUnknown || error.code === RESOURCE_NOT_FOUND ? stale(cause) : error;
  }
}

/** Gives the session's options as they then are, since the levels of effort go with the model. */
export async function chooseModel(
  { agent, dialect, spec }: Peer,
  { sessionId, configOptions }: Opened,
  replaced: Replaced,
) {
  const value = spec.agent.model ?? replaced.model;
  const option = optionOf(configOptions, 'model');
  if (!value || dialect.takesModelAsArgument || option?.currentValue === value) {
    return configOptions;
  }
  if (!option) {
    // What agents offered before the protocol had config options.
    await agent.request('session/set_model', { sessionId, modelId: value });
    return configOptions;
  }
  replaced.model ??= option.currentValue;
  const change: SetSessionConfigOptionRequest = { sessionId, configId: option.id, value };
  return (await agent.request('session/set_config_option', change)).configOptions;
}

async function chooseEffort(
  { agent, spec }: Peer,
  turn: ActiveTurn,
  { sessionId, configOptions }: Opened,
  replaced: Replaced,
): Promise<void> {
  const value = spec.agent.effort ?? replaced.effort;
  const option = optionOf(configOptions, 'thought_level');
  if (!value || option?.currentValue === value) return;
  const levels = option?.choices.map((one) => one.value) ?? [];
  if (option && levels.includes(value)) {
    replaced.effort ??= option.currentValue;
    await agent.request('session/set_config_option', { sessionId, configId: option.id, value });
  } else if (spec.agent.effort) turn.ignoreEffort(levels);
}
