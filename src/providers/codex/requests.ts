// What Codex asks of its host: leave to use a tool, and a person's answers.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { elicit } from '../../core/tools/approvals/elicitation.ts';
import type { ActiveTurn } from '../active-turn.ts';
import { ownQuestion } from '../questions.ts';
import type { CodexReport } from './report.ts';

const NO_SECRETS = 'Nobody was asked: answers are stored, so none may be a secret.';

const InputRequest = z.object({
  itemId: z.string(),
  questions: z.array(
    z.object({
      id: z.string(),
      question: z.string(),
      isSecret: z.boolean().optional(),
      options: z
        .array(z.object({ label: z.string(), description: z.string().nullish() }))
        .nullish(),
    }),
  ),
});

/** Undefined for a request that we do not know. `signal` aborts if Codex withdraws it. */
export async function answerRequest(
  method: string,
  params: Record<string, unknown>,
  { turn, report }: { turn: ActiveTurn; report: CodexReport },
  signal: AbortSignal,
): Promise<object | undefined> {
  const id = String(params.itemId);
  const isAllowed = async (tool: string, details: unknown) =>
    (await turn.permit({ callId: id, tool, arguments: details })).allowed;
  const decide = async (tool: string, details: unknown) => ({
    decision: (await isAllowed(tool, details)) ? 'accept' : 'decline',
  });

  switch (method) {
    case 'item/commandExecution/requestApproval': {
      const { command, cwd, reason, networkApprovalContext: network } = params;
      return decide('shell', {
        command,
        cwd,
        reason: reason ?? undefined,
        network: network ?? undefined,
      });
    }
    case 'item/fileChange/requestApproval':
      return decide('apply_patch', report.tools.get(id)?.arguments ?? params);
    case 'item/permissions/requestApproval': {
      const { permissions, reason } = params;
      const allowed = await isAllowed('request_permissions', { permissions, reason });
      return { permissions: allowed ? permissions : {}, scope: 'turn' };
    }
    // From a server that Codex is connected to directly.
    case 'mcpServer/elicitation/request': {
      const alias = String(params.serverName);
      const server = report.aliases.get(alias) ?? alias;
      const answer = await elicit(turn.askPerson, { callId: randomUUID(), server, params }, signal);
      return { action: 'decline', content: null, _meta: null, ...answer };
    }
    case 'item/tool/requestUserInput':
      return requestInput(params, turn, signal);
    default:
      return undefined;
  }
}

/** The model sees nothing but the answers, so why there are none stands in their place. */
async function requestInput(params: unknown, turn: ActiveTurn, signal: AbortSignal) {
  const { data: request } = InputRequest.safeParse(params);
  if (!request) return undefined;
  const asked = request.questions;
  const questions = asked.map((one, index) => ownQuestion(index, one.question, one.options ?? []));
  const inquiry = { callId: request.itemId, server: null, tool: 'request_user_input', questions };
  const reply = asked.some(({ isSecret }) => isSecret)
    ? { silence: NO_SECRETS, answers: undefined }
    : await turn.askPerson(inquiry, signal);
  const answers = questions.map(({ question_id }, index) => [
    asked[index]?.id,
    { answers: reply.answers?.[question_id] ?? [`[From the gateway] ${reply.silence}`] },
  ]);
  return { answers: Object.fromEntries(answers) };
}
