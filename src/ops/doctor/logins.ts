import type { Environment } from '../../base/environment.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { AgentConfig } from '../../config/schema/agents.ts';
import type { CliLogin, Login } from '../logins/login.ts';
import type { Caution } from '../service/cautions.ts';

/** The config as the gateway has it. `shell` is given when that is a service, with other variables. */
export interface Configs {
  config: LiveConfig;
  shell?: { config: LiveConfig; variablesFile: string };
}

/** A fault stops runs. With a caution they work, but perhaps not on the account that was meant. */
export type LoginVerdict = { fault: Caution } | { uses: string; caution?: Caution };

export async function judgeLogin(
  id: string,
  agent: AgentConfig,
  cli: CliLogin,
  program: string,
  { config, shell }: Configs,
): Promise<LoginVerdict> {
  const env = config.environmentOf(agent);
  const shellEnv = shell?.config.environmentOf(shell.config.current.agents[id] ?? agent);
  const [login, inShell] = await Promise.all([
    cli.find(program, env, agent.args),
    shellEnv && !haveSameSetUp(cli, agent, env, shellEnv)
      ? cli.find(program, shellEnv, agent.args)
      : undefined,
  ]);
  const { uses, passesOver = [], lacks } = login;

  if (shell && inShell && isSure(inShell) && inShell.uses !== uses) {
    const fix = `Run \`garyx gateway install\` here. It keeps what it saved before, so remove from ${shell.variablesFile} what you no longer use.`;
    if (!isSure(login)) {
      return {
        fault: {
          detail: `logged in with ${inShell.uses} in this shell, but not in the service`,
          fix,
        },
      };
    }
    const detail = `This shell would use ${inShell.uses}, but the service uses ${uses}.`;
    return { uses: login.uses, caution: { detail, fix } };
  }

  const fix = howToHandOver(id, agent, cli, config) ?? lacks?.fix ?? cli.howToLogIn;
  if (!uses) {
    const detail = `not logged in${lacks ? `: it lacks ${lacks.what}` : ''}`;
    return { fault: { detail, fix } };
  }
  if (lacks) return { uses, caution: { detail: `It lacks ${lacks.what}.`, fix } };
  if (passesOver.length === 0) return { uses };
  return {
    uses,
    caution: {
      detail: `It has more than one credential. Runs use ${uses}, and not ${passesOver.join(' or ')}.`,
      fix: `If that is not the account that should pay, remove it from where it is set${shell ? `, and from ${shell.variablesFile}` : ''}. An empty value in agents.${id}.env hides a variable from this agent alone.`,
    },
  };
}

function isSure(login: Login): login is Login & { uses: string } {
  return login.uses !== undefined && !login.lacks;
}

function haveSameSetUp(cli: CliLogin, agent: AgentConfig, one: Environment, other: Environment) {
  const both = { ...one, ...other };
  return Object.keys(both)
    .filter(cli.variables(both, agent.args))
    .every((name) => one[name] === other[name]);
}

/** A variable that the config also uses as a secret is kept from agents. */
function howToHandOver(id: string, agent: AgentConfig, cli: CliLogin, config: LiveConfig) {
  const env = config.environmentOf(agent);
  const withheld = Object.keys(config.env)
    .filter(cli.variables(env, agent.args))
    .filter((name) => config.env[name] && !(name in env));
  if (withheld.length === 0) return undefined;
  const entries = withheld.map((name) => `"${name}": "\${${name}}"`).join(', ');
  return `The config uses ${withheld.join(', ')} as a secret, so agents do not inherit it. Add ${entries} to agents.${id}.env.`;
}
