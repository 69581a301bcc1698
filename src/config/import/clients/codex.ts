import { join } from 'node:path';
import { isObject, objectOr } from '../../../base/json.ts';
import { jsonAsText } from '../../keys.ts';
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

  limits({ name, written }, all) {
    // Codex merges the entries of one name, so what any of them disables is disabled.
    const disabled = stringsAt(all, 'mcp_servers', name, 'disabled_tools');
    const { default_tools_approval_mode: mode, tools } = objectOr(written);
    const notes = [];
    if (
      mode === 'writes' ||
      Object.values(objectOr(tools)).some((tool) => objectOr(tool).approval_mode === 'writes')
    ) {
      notes.push('Stricter than there: "writes" also asks about tools that only read.');
    }
    const exceptions = Object.entries(objectOr(tools)).flatMap(([tool, settings]): Rule[] =>
      /^(approve|auto)$/.test(jsonAsText(objectOr(settings).approval_mode))
        ? [{ tool, verdict: 'allow' }]
        : [],
    );
    const asks = mode === 'prompt' || mode === 'writes';
    return {
      off: valuesAt(all, 'mcp_servers', name, 'enabled')[0] === false,
      lists: [
        disabled.map((tool) => ({ tool, verdict: 'deny' })),
        asks ? [{ tool: '*', verdict: 'ask' }, ...exceptions] : [],
      ],
      notes,
    };
  },
};
