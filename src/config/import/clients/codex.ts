import { join } from 'node:path';
import { isObject, objectOr } from '../../../base/json.ts';
import { jsonAsText } from '../../keys.ts';
import { mayRunUnasked } from '../../servers/spellings.ts';
import { type Client, inProject, stringsAt, valuesAt } from '../client.ts';
import type { Rule } from '../rules.ts';

export const codex: Client = {
  sources: (places) => [
    inProject(places, '.codex/config.toml'),
    { file: join(places.env.CODEX_HOME || join(places.home, '.codex'), 'config.toml') },
  ],
  mergesEntries: true,

  respell(written, all) {
    // The redirect at the top of the file matters only to a client that is registered with it.
    if (!isObject(written.oauth) || !written.oauth.client_id) return written;
    const [callback_port] = valuesAt(all, 'mcp_oauth_callback_port');
    const [callback_url] = valuesAt(all, 'mcp_oauth_callback_url');
    return { ...written, oauth: { callback_port, callback_url, ...written.oauth } };
  },

  // Codex merges the entries of one name key by key, so another file's may restrict this one.
  limits({ name }, all) {
    const inEach = (...path: string[]) => valuesAt(all, 'mcp_servers', name, ...path);
    const [mode] = inEach('default_tools_approval_mode');
    const [enabled] = inEach('enabled_tools');
    const tools = [...new Set(inEach('tools').flatMap((table) => Object.keys(objectOr(table))))];
    const modes = tools.map((tool) => ({ tool, own: inEach('tools', tool, 'approval_mode')[0] }));

    const disabled = [
      ...stringsAt(all, 'mcp_servers', name, 'disabled_tools'),
      ...tools.filter((tool) => inEach('tools', tool, 'enabled')[0] === false),
    ];
    const approvals = [{ tool: '*', own: mode }, ...modes].filter(({ own }) => own !== undefined);
    const asksForWrites = approvals.some(({ own }) => own === 'writes');
    return {
      off: inEach('enabled')[0] === false,
      lists: [
        Array.isArray(enabled) ? only(enabled.map(jsonAsText)) : [],
        disabled.map((tool) => ({ tool, verdict: 'deny' })),
        approvals.map(({ tool, own }) => ({ tool, verdict: mayRunUnasked(own) ? 'allow' : 'ask' })),
      ],
      notes: asksForWrites
        ? ['Stricter than there: "writes" also asks about tools that only read.']
        : [],
    };
  },
};

function only(tools: string[]): Rule[] {
  return [
    { tool: '*', verdict: 'deny' },
    ...tools.map((tool): Rule => ({ tool, verdict: 'allow' })),
  ];
}
