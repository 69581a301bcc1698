// These three keep the switches of their windows in stores of their own, which import does not read.
import { join } from 'node:path';
import { objectOr } from '../../../base/json.ts';
import { appData, type Client, forRules, inProject, stringsAt, valuesAt } from '../client.ts';
import { type Rule, rulesAfter } from '../rules.ts';

const unread = (app: string) => [
  `What you switched off in ${app}'s own window is not carried over.`,
];

export const claudeDesktop: Client = {
  sources: (places) => [{ file: join(appData(places), 'Claude', 'claude_desktop_config.json') }],
  limits: () => ({ notes: unread('Claude Desktop') }),
};

export const cursor: Client = {
  sources: (places) => [
    inProject(places, '.cursor/mcp.json'),
    { file: join(places.home, '.cursor', 'mcp.json') },
    forRules(inProject(places, '.cursor/cli.json')),
    forRules({ file: join(places.home, '.cursor', 'cli-config.json') }),
  ],

  limits({ name }, all) {
    const rules = stringsAt(all, 'permissions', 'deny').flatMap((written) => {
      const [, server, tool = '*'] = /^Mcp\(([^:]+)(?::(.+))?\)$/.exec(written) ?? [];
      return server ? rulesAfter(`${name}:`, `${server}:${tool}`, 'deny') : [];
    });
    return { lists: [rules], notes: unread('Cursor') };
  },
};

export const vscode: Client = {
  sources: (places) => [
    inProject(places, '.vscode/mcp.json'),
    forRules(inProject(places, '.vscode/settings.json')),
    { file: join(appData(places), 'Code', 'User', 'mcp.json') },
    { file: join(appData(places), 'Code', 'User', 'settings.json') },
  ],

  limits({ name }, all) {
    const rules = valuesAt(all, 'chat.tools.eligibleForAutoApproval')
      .flatMap((tools) => Object.entries(objectOr(tools)))
      .filter(([, isEligible]) => isEligible === false)
      .flatMap(([tool]): Rule[] =>
        tool.includes('/') ? rulesAfter(`${name}/`, tool, 'ask') : [{ tool, verdict: 'ask' }],
      );
    const off = valuesAt(all, 'chat.mcp.access')[0] === 'none';
    return { off, lists: [rules], notes: unread('VS Code') };
  },
};
