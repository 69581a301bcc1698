import { EXIT_ON_CTRL_C } from './signals.ts';

interface Choice {
  value: string;
  hint?: string;
}

/** Asks the questions of a set-up. The default answer to each is the one that changes least. */
export interface Prompter {
  confirm(message: string): Promise<boolean>;
  /** The first choice is the default. */
  choose(message: string, choices: [string, ...string[]]): Promise<string>;
  chooseSome(message: string, choices: Choice[]): Promise<string[]>;
  secret(message: string): Promise<string>;
}

/** Gives each default answer without asking. */
export const SILENT_PROMPTER: Prompter = {
  confirm: async () => false,
  choose: async (_message, [first]) => first,
  chooseSome: async () => [],
  secret: async () => '',
};

export async function terminalPrompter(): Promise<Prompter> {
  const clack = await import('@clack/prompts');
  const output = process.stderr;
  async function answer<Value>(
    question: Promise<Value | typeof clack.CANCEL_SYMBOL>,
  ): Promise<Value> {
    const value = await question;
    if (!clack.isCancel(value)) return value;
    clack.cancel('Stopped. What you have answered so far is saved.', { output });
    process.exit(EXIT_ON_CTRL_C);
  }

  return {
    confirm: (message) => answer(clack.confirm({ message, output, initialValue: false })),
    choose: (message, values) =>
      answer(clack.select({ message, options: values.map((value) => ({ value })), output })),
    chooseSome: (message, options) =>
      answer(clack.multiselect({ message, options, output, required: false })),
    secret: async (message) => ((await answer(clack.password({ message, output }))) ?? '').trim(),
  };
}
