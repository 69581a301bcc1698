import type { ActiveTurn, OwnTool } from '../active-turn.ts';

/** The answer to one of Codex's requests, or undefined for one that we do not know. */
export async function answerRequest(
  method: string,
  params: Record<string, unknown>,
  turn: ActiveTurn,
  toolsAtWork: ReadonlyMap<string, OwnTool>,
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
      return decide('apply_patch', toolsAtWork.get(id)?.arguments ?? params);
    case 'item/permissions/requestApproval': {
      const { permissions, reason } = params;
      const allowed = await isAllowed('request_permissions', { permissions, reason });
      return { permissions: allowed ? permissions : {}, scope: 'turn' };
    }
    // These are questions for a person at Codex's own screen.
    case 'mcpServer/elicitation/request':
      return { action: 'decline', content: null, _meta: null };
    case 'item/tool/requestUserInput':
      return { answers: {} };
    default:
      return undefined;
  }
}
