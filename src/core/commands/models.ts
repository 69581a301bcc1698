import { messageOf } from '../../base/errors.ts';
import { Effort, ModelName, type Offer } from '../../protocol/offers.ts';
import { type Call, type CommandDependencies, type Handler, linesOf, misuse } from './call.ts';

const MODELS_LISTED = 30;
const UNSET = "the CLI's own choice";
const TAKES_EFFECT = 'from the next run, in the same conversation.';

export const MODEL_HANDLERS = {
  async model(call, deps) {
    const { thread, args } = call;
    if (!args) {
      const { models, problem } = await modelsOf(call, deps);
      const current = deps.agents.forThread(thread).model;
      const lines = linesOf(models, modelLine, MODELS_LISTED);
      const list = lines.length > 0 ? `/model <name> changes it:\n${lines.join('\n')}` : problem;
      return `This thread's model is ${current ?? UNSET}. ${list}`.trim();
    }
    if (isDefault(args)) return reset('model', call, deps);
    if (!ModelName.safeParse(args).success) {
      throw misuse("That is no model's name. /model lists them.");
    }

    // A CLI takes more names than it lists, such as a full id or one of another provider.
    const { models } = await modelsOf(call, deps);
    const listed = models.find(({ model }) => model.toLowerCase() === args.toLowerCase());
    const model = listed?.model ?? args;
    await deps.threads.update(thread.thread_id, { model });
    const doubt = ` ${thread.agent_id} does not list it. If it fails, /model default goes back.`;
    return `The model is ${model} ${TAKES_EFFECT}${listed || models.length === 0 ? '' : doubt}`;
  },

  async effort(call, deps) {
    const { thread, args } = call;
    if (isDefault(args)) return reset('effort', call, deps);
    const agent = deps.agents.forThread(thread);
    const { models, problem } = await modelsOf(call, deps);
    const inUse = models.find((one) => (agent.model ? one.model === agent.model : one.is_default));
    const levels = inUse?.efforts ?? [...new Set(models.flatMap(({ efforts }) => efforts))];
    const choice =
      problem ||
      (levels.length > 0
        ? `The levels are: ${levels.join(', ')}.`
        : `${thread.agent_id} has no such setting for this model.`);
    if (!args) return `This thread's effort is ${agent.effort ?? UNSET}. ${choice}`;

    const effort = args.toLowerCase();
    const isKnown = problem ? Effort.safeParse(effort).success : levels.includes(effort);
    if (!isKnown) throw misuse(`Nothing was changed. ${choice}`);
    await deps.threads.update(thread.thread_id, { effort });
    return `The effort is ${effort} ${TAKES_EFFECT}`;
  },
} satisfies Record<string, Handler>;

function modelLine({ model, description }: Offer['models'][number]): string {
  return [model, description].filter(Boolean).join(' - ');
}

function isDefault(args: string): boolean {
  return args.toLowerCase() === 'default';
}

async function reset(setting: 'model' | 'effort', { thread }: Call, deps: CommandDependencies) {
  const updated = await deps.threads.update(thread.thread_id, { [setting]: null });
  return `The ${setting} is ${deps.agents.forThread(updated)[setting] ?? UNSET} ${TAKES_EFFECT}`;
}

function modelsOf({ thread }: Call, { offers }: CommandDependencies) {
  return offers.of(thread).then(
    ({ models }) => ({ models, problem: '' }),
    (error) => ({ models: [] as Offer['models'], problem: messageOf(error) }),
  );
}
