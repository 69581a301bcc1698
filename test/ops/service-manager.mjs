// A strict stand-in for systemctl and launchctl: node service-manager.mjs <name> <arguments>.
// It knows only the calls below, and runs the service as its file says, with no other variable.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, openSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const { HOME } = process.env;
const statePath = join(HOME, 'service-manager.json');
const state = existsSync(statePath)
  ? JSON.parse(readFileSync(statePath, 'utf8'))
  : { loaded: {}, enabled: {}, pids: {} };

function fail(message, code = 1) {
  console.error(message);
  process.exit(code);
}

function pidOf(name) {
  const pid = state.pids[name];
  const status = pid && spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout;
  return status && !status.trim().startsWith('Z') ? pid : 0;
}

function start(name) {
  if (pidOf(name)) return;
  const { command, env, output = join(HOME, 'journal') } = state.loaded[name];
  const file = openSync(output, 'a');
  const options = {
    cwd: '/',
    env: { HOME, ...env },
    detached: true,
    stdio: ['ignore', file, file],
  };
  const child = spawn(command[0], command.slice(1), options);
  child.unref();
  state.pids[name] = child.pid;
}

async function stop(name) {
  if (pidOf(name)) process.kill(pidOf(name), 'SIGTERM');
  while (pidOf(name)) await sleep(50);
}

function readUnit(path) {
  const text = readFileSync(path, 'utf8');
  if (text.replaceAll('%%', '').includes('%')) fail(`${path}: unknown specifier`);
  const words = (line) =>
    line.match(/"(?:\\.|[^"\\])*"/g).map((word) => JSON.parse(word).replaceAll('%%', '%'));
  const variables = text.match(/^Environment=.*$/gm).flatMap(words);
  return {
    command: words(/^ExecStart=:(.*)$/m.exec(text)[1]),
    env: Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/, 2))),
  };
}

function readPlist(path) {
  const text = readFileSync(path, 'utf8');
  if (/&(?!amp;|lt;|gt;)/.test(text)) fail('Bootstrap failed: 5: Input/output error', 5);
  const strings = (xml) =>
    [...xml.matchAll(/<string>([^<]*)<\/string>/g)].map(([, value]) =>
      value.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
    );
  const entry = (key) => RegExp(`<key>${key}</key>\\s*(<(\\w+)>.*?</\\2>)`, 's').exec(text)[1];
  const names = [...entry('EnvironmentVariables').matchAll(/<key>(\w+)<\/key>/g)];
  return {
    label: strings(entry('Label'))[0],
    command: strings(entry('ProgramArguments')),
    env: Object.fromEntries(names.map(([, name]) => [name, strings(entry(name))[0]])),
    output: strings(entry('StandardErrorPath'))[0],
  };
}

const unit = (name) => (state.loaded[name] ? name : fail(`Unit ${name} not found.`, 5));
const job = (label) => (state.loaded[label] ? label : fail(`Could not find service ${label}`, 113));
const domain = `gui/${process.getuid()}`;

const CALLS = {
  'systemctl --user daemon-reload'() {
    const folder = join(HOME, '.config/systemd/user');
    const units = readdirSync(folder).map((name) => [name, readUnit(join(folder, name))]);
    state.loaded = Object.fromEntries(units);
  },
  'systemctl --user enable (\\S+)': (name) => Object.assign(state.enabled, { [unit(name)]: true }),
  'systemctl --user disable (\\S+)': (name) => delete state.enabled[unit(name)],
  'systemctl --user start (\\S+)': (name) => start(unit(name)),
  'systemctl --user stop (\\S+)': (name) => stop(unit(name)),
  'systemctl --user show --property=MainPID --value (\\S+)': (name) =>
    console.log(`${pidOf(name)}`),

  [`launchctl enable ${domain}/(\\S+)`]: () => {},
  [`launchctl bootstrap ${domain} (.+)`](path) {
    const { label, ...definition } = readPlist(path);
    if (state.loaded[label]) fail('Bootstrap failed: 5: Input/output error', 5);
    state.loaded[label] = definition;
    start(label);
  },
  [`launchctl kickstart ${domain}/(\\S+)`]: (label) => start(job(label)),
  async [`launchctl bootout ${domain}/(\\S+)`](label) {
    await stop(job(label));
    delete state.loaded[label];
  },
  [`launchctl print ${domain}/(\\S+)`](label) {
    const pid = pidOf(job(label));
    console.log(`${domain}/${label} = {\n\t${pid ? `pid = ${pid}` : 'state = not running'}\n}`);
  },
};

if (process.env.NO_SESSION) fail('Failed to connect to bus: No medium found');
const call = process.argv.slice(2).join(' ');
const pattern = Object.keys(CALLS).find((known) => RegExp(`^${known}$`).test(call));
if (!pattern) fail(`Unknown call: ${call}`, 64);
await CALLS[pattern](RegExp(`^${pattern}$`).exec(call)[1]);
writeFileSync(statePath, JSON.stringify(state));
