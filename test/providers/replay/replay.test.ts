// The Claude Code and Codex adapters, on traffic that `npm run record` took from the real CLIs.
import { scratchDir } from '../../support/scratch.ts';
import { Player } from './player.ts';
import { testScenarios } from './scenarios.ts';
import { Thread } from './thread.ts';

/** What the model was told to do is already in the recording. */
const recordedModel = { hold: () => () => {}, failOn() {} };

testScenarios((cli, name, perform) => {
  const root = scratchDir();
  const player = new Player(cli, name, root);
  const stage = { supervisor: player, root, command: cli.id, env: {}, gatewayUrl: '<gateway>' };
  return player.watch(() => perform(new Thread(cli, stage), recordedModel));
});
