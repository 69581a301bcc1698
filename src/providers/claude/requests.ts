// What Claude Code asks of its host: leave to use a tool, and a person's answers.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { elicit } from '../../core/tools/approvals/elicitation.ts';
import type { ActiveTurn } from '../active-turn.ts';
import { ownQuestion } from '../questions.ts';
import type { ClaudeReport } from './report.ts';

export const QUESTION_TOOL = 'AskUserQuestion';

const ToolUse = z.object({
  subtype: z.literal('can_use_tool'),
  tool_name: z.string(),
  tool_use_id: z.string().catch(''),
  input: z.unknown(),
});
type ToolUse = z.infer<typeof ToolUse>;

/** From a server that Claude Code is connected to directly. */
const ServerQuestion = z.looseObject({
  subtype: z.literal('elicitation'),
  mcp_server_name: z.string(),
});

const Dialogue = z.looseObject({
  questions: z.array(
    z.looseObject({
      question: z.string(),
      options: z
        .array(z.looseObject({ label: z.string(), description: z.string().nullish() }))
        .default([]),
      multiSelect: z.boolean().optional(),
    }),
  ),
});

/** Undefined for a request that we do not know. `signal` aborts if the CLI withdraws it. */
export async function answerRequest(
  request: unknown,
  { turn, report }: { turn: ActiveTurn; report: ClaudeReport },
  signal: AbortSignal,
): Promise<object | undefined> {
  const { data: asked } = ServerQuestion.safeParse(request);
  if (asked) {
    const params = { ...asked, requestedSchema: asked.requested_schema };
    const elicitation = { callId: randomUUID(), server: asked.mcp_server_name, params };
    return elicit(turn.askPerson, elicitation, signal);
  }

  const { data: use } = ToolUse.safeParse(request);
  if (!use) return undefined;
  const { tool_name: tool, tool_use_id: callId, input } = use;
  if (tool === QUESTION_TOOL) return converse(use, turn, signal);
  if (report.toolNamed(tool).server) return allow(input);
  const answer = await turn.permit({ callId, tool, arguments: input, relaysRefusal: true });
  return answer.allowed ? allow(input) : deny(answer.message);
}

/** The tool is given its answers as part of its input, each under the text of its question. */
async function converse({ tool_use_id, input }: ToolUse, turn: ActiveTurn, signal: AbortSignal) {
  const { data: dialogue } = Dialogue.safeParse(input);
  if (!dialogue) return deny('Nobody was asked. Put the question in your reply.');
  const questions = dialogue.questions.map(({ question, options, multiSelect }, index) =>
    ownQuestion(index, question, options, multiSelect),
  );
  const inquiry = { callId: tool_use_id, server: null, tool: QUESTION_TOOL, questions };
  const reply = await turn.askPerson(inquiry, signal);
  if (!reply.answers) return deny(reply.silence);
  const answers = questions.map((one) => [one.text, reply.answers[one.question_id]?.join(', ')]);
  return allow({ ...dialogue, answers: Object.fromEntries(answers) });
}

function allow(updatedInput: unknown) {
  return { behavior: 'allow', updatedInput };
}

function deny(message: string) {
  return { behavior: 'deny', message };
}
