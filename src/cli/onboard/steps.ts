// Each step takes its flag or else asks, and saves at once. Run again, it keeps what is there.

import { oneLine } from '../../base/text.ts';
import { readText } from '../../config/file.ts';
import { locateHome } from '../../config/home.ts';
import { findServers } from '../../config/import/find.ts';
import { planImport, UNASKED } from '../../config/import/plan.ts';
import { setValue } from '../../config/jsonc/edit.ts';
import { parseDocument } from '../../config/jsonc/parse.ts';
import { LiveConfig } from '../../config/live.ts';
import { PROBE_AGENT } from '../../config/schema/agents.ts';
import { checkAgents } from '../../ops/doctor/agents.ts';
import { reachGateway } from '../../ops/reach-gateway.ts';
import { Service } from '../../ops/service/service.ts';
import { testRun } from '../../ops/test-run.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { describeChecks } from '../doctor.ts';
import { installService } from '../gateway/service.ts';
import { addServers, applyEdit, warn } from '../shared/config-edit.ts';
import { runnable } from '../shared/invocation.ts';
import { hasTerminal, note, printData } from '../shared/output.ts';
import { type Prompter, SILENT_PROMPTER, terminalPrompter } from '../shared/prompter.ts';
import { onSignals } from '../shared/signals.ts';
import { addChannel } from './channel.ts';
import type { OnboardFlags } from './flags.ts';
import { offerAlerts } from './notify.ts';
import { offerSandbox } from './sandbox.ts';

const home = locateHome(process.env);
const readConfig = () => new LiveConfig(home, process.env);

export async function onboard(flags: OnboardFlags): Promise<void> {
  if (!flags.channel && (flags.token || flags.appToken || flags.apiBase || flags.owner)) {
    throw new GaryxError('invalid_request', 'Say which chat app that is for, with --channel.');
  }
  const canAsk = hasTerminal() && !flags.yes && !flags.json;
  const ask = canAsk ? await terminalPrompter() : SILENT_PROMPTER;

  const agent = await chooseAgent(flags, ask);
  const summary = {
    agent,
    sandbox: await offerSandbox(flags, ask, readConfig(), agent),
    imported_servers: await importServers(flags, ask),
    search: await addSearchKey(flags, ask),
    added_channel: await addChannel(flags, ask, [...readConfig().accounts.keys()]),
    alerts: await offerAlerts(flags, ask, readConfig()),
    service: await offerService(flags, ask),
    test_run: flags.test ? await makeTestRun(agent) : null,
  };
  printData(flags, summary, ({ test_run }) =>
    agent === PROBE_AGENT ? '' : oneLine(test_run?.text ?? '', 400),
  );

  if (summary.test_run && summary.test_run.status !== 'completed') {
    const reason = summary.test_run.error?.message ?? 'It did not end in time.';
    throw new GaryxError('unavailable', `The test run did not complete. ${reason}`);
  }
  const start = (await reachGateway(home)) ? '' : '`garyx gateway run`, and in another terminal ';
  note(runnable(`Garyx is set up. Next: ${start}\`garyx chat\` or \`garyx console\`.`));
}

async function chooseAgent(flags: OnboardFlags, ask: Prompter): Promise<string> {
  const config = readConfig();
  note('Looking for agent CLIs…');
  const checks = await checkAgents({ config });
  note(describeChecks(config.redactor.record([...checks.values()].flat())));

  const current = config.current.default_agent;
  const ready = [...checks].filter(([, [{ status }]]) => status === 'ok').map(([id]) => id);
  const [first, ...others] = new Set([flags.agent ?? current ?? [], ready].flat());
  if (!first) {
    // Not saved as the default, so that a CLI which is installed later takes over.
    note('No agent is ready, so the test uses the probe, which has no model.');
    return PROBE_AGENT;
  }
  const chosen =
    flags.agent || others.length === 0
      ? first
      : await ask.choose('Which agent should new threads use?', [first, ...others]);
  if (chosen !== current) await applyEdit((text) => setValue(text, ['default_agent'], chosen));
  note(`Default agent: ${chosen}`);
  return chosen;
}

async function importServers(flags: OnboardFlags, ask: Prompter): Promise<string[]> {
  const { found, problems } = await findServers(process.env, process.cwd());
  warn(problems);
  const root = parseDocument(readText(home.config)?.text ?? '', home.config).value;
  const around = { env: process.env, folder: home.root };
  const offers = planImport(found, root, [readConfig().current.gateway.port], around).flatMap(
    ({ entry, ...step }) => (entry ? [{ entry, ...step }] : []),
  );
  if (offers.length === 0) return [];

  const choices = offers.map(({ name, target }) => ({ value: name, hint: oneLine(target, 60) }));
  const names = flags.importMcp
    ? offers.map(({ name }) => name)
    : await ask.chooseSome('Your other tools have these MCP servers. Import which?', choices);
  const taken = offers.filter(({ name }) => names.includes(name));
  if (taken.length > 0) await addServers(taken.map(({ name, entry }) => [name, entry] as const));
  for (const { name, file, notes } of taken) {
    note([`Imported the MCP server ${name} from ${file}`, ...notes].join('\n  '));
  }
  if (taken.length > 0) note(UNASKED);
  const left = offers.length - taken.length;
  if (left > 0) note(runnable(`\`garyx mcp import\` can add ${left} more MCP server(s).`));
  return names;
}

async function addSearchKey(flags: OnboardFlags, ask: Prompter): Promise<boolean> {
  const hasKey = () => readConfig().current.gateway.search.api_key !== undefined;
  const key =
    flags.searchKey ??
    (hasKey() ? '' : await ask.secret('A Gemini API key for web search (Enter to skip)'));
  if (key) await applyEdit((text) => setValue(text, ['gateway', 'search', 'api_key'], key));
  note(`Search: ${hasKey() ? 'on' : 'off, for want of a key'}`);
  return hasKey();
}

/** It comes after the rest, so that it saves every variable that the config now names. */
async function offerService(flags: OnboardFlags, ask: Prompter): Promise<boolean> {
  const service = flags.service ? Service.require(process.env) : Service.find(process.env);
  if (!service) return false;
  const mayOffer = !service.isInstalled && !(await reachGateway(home));
  if (
    flags.service ||
    (mayOffer && (await ask.confirm('Keep the gateway running as a service?')))
  ) {
    const { url } = await installService(service, { start: true });
    note(`The service is running at ${url}`);
  }
  return service.isInstalled;
}

async function makeTestRun(agent: string) {
  note(`Making a test run with ${agent}…`);
  const stop = new AbortController();
  onSignals(['SIGINT', 'SIGTERM'], (count) => (count === 1 ? stop.abort() : process.exit(1)));
  const run = await testRun(process.env, agent, stop.signal);
  if (run.tools.length > 0) note(`It called ${run.tools.join(', ')}.`);
  return run;
}
