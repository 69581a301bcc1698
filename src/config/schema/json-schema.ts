import * as z from 'zod';
import { AgentConfig } from './agents.ts';
import { Config } from './config.ts';

/** The JSON Schema of garyx.json as people write it: what the loader can infer is optional. */
export function jsonSchema(): object {
  const schema = z.toJSONSchema(Config, {
    io: 'input',
    target: 'draft-7',
    override({ zodSchema, jsonSchema: node }) {
      if (zodSchema === AgentConfig) delete node.required;
      node.required &&= node.required.filter((key) => key !== 'transport');
      // A variable may stand for any value, and no pattern or format can be checked through one.
      delete node.pattern;
      delete node.format;
      if (node.type === 'number' || node.type === 'integer' || node.type === 'boolean') {
        node.anyOf = [{ type: node.type }, { type: 'string', pattern: '\\$\\{.+\\}' }];
        delete node.type;
      }
    },
  });
  return { title: 'garyx.json', allowComments: true, allowTrailingCommas: true, ...schema };
}
