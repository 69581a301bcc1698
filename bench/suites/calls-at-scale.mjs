import { garyx } from '../support/brokers.mjs';
import { compareEchoes } from '../support/echoes.mjs';

export const description = 'the same call with many tools, runs or live grants, or a lone caller';

export async function run({ rounds }) {
  const [plain, crowded] = [await garyx(), await garyx({ runs: 1000 })];
  const subjects = {
    plain: [plain, 'legacy'],
    '300 tools': [await garyx({ tools: 300 }), 'legacy'],
    '64 runs calling': [await garyx({ runs: 64 }), 'legacy'],
    '1,000 grants, 1 calling': [{ ...crowded, endpoints: crowded.endpoints.slice(-1) }, 'legacy'],
    '1,000 grants, 64 calling': [{ ...crowded, endpoints: crowded.endpoints.slice(-64) }, 'legacy'],
    '1 connection': [plain, 'legacy', 1],
  };
  return compareEchoes(subjects, rounds, ['plain']);
}
