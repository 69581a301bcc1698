import { setValue } from '../../config/jsonc/edit.ts';
import type { LiveConfig } from '../../config/live.ts';
import { loginFault, machineFault } from '../../ops/doctor/sandbox.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { applyEdit } from '../shared/config-edit.ts';
import { runnable } from '../shared/invocation.ts';
import { note } from '../shared/output.ts';
import type { Prompter } from '../shared/prompter.ts';
import type { OnboardFlags } from './flags.ts';

const OFFER =
  'Run agents in a sandbox? They reach only their workspace and the hosts that you allow.';

/** It is offered only where it works, for this machine and for the chosen agent's login. */
export async function offerSandbox(
  flags: OnboardFlags,
  ask: Prompter,
  config: LiveConfig,
  agentId: string,
): Promise<boolean> {
  const { gateway, agents } = config.current;
  if (gateway.sandbox) return true;
  if (gateway.sandbox === false && !flags.sandbox) return false;

  const agent = agents[agentId];
  const fault = (await machineFault(config.env)) ?? (agent && loginFault(agent, config));
  if (fault) {
    const reason = `${fault.detail} ${fault.fix}`;
    if (flags.sandbox) throw new GaryxError('unavailable', reason);
    note(runnable(`Sandbox: off. ${reason}`));
    return false;
  }
  if (!flags.sandbox && !(await ask.confirm(OFFER))) {
    note(runnable('Sandbox: off. `garyx onboard --sandbox` turns it on.'));
    return false;
  }
  await applyEdit((text) => setValue(text, ['gateway', 'sandbox'], true));
  note('Sandbox: on. You will be asked about each host that is not in gateway.sandbox.hosts.');
  return true;
}
