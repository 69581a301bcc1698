import * as z from 'zod';
import { requireApproval } from '../../core/tools/approvals/records.ts';
import { AnswerApproval, Approval, ApprovalList, ApprovalQuery } from '../../protocol/approvals.ts';
import { personOf, type Routes } from '../api.ts';

const params = z.object({ approval_id: z.string() });

export const approvalRoutes: Routes = (api, { approvals, store }) => {
  api.get(
    '/approvals',
    {
      schema: {
        summary: 'List approvals, oldest first. By default, the pending ones',
        querystring: ApprovalQuery,
        response: { 200: ApprovalList },
      },
    },
    ({ query }) => store.approvals.list(query),
  );

  api.get(
    '/approvals/:approval_id',
    { schema: { summary: 'Get an approval or question', params, response: { 200: Approval } } },
    ({ params }) => requireApproval(store, params.approval_id),
  );

  api.post(
    '/approvals/:approval_id',
    {
      schema: {
        summary: 'Answer a pending approval or question',
        params,
        body: AnswerApproval,
        response: { 200: Approval },
      },
    },
    ({ caller, params, body }) => approvals.answer(params.approval_id, body, personOf(caller)),
  );

  api.post(
    '/approvals/:approval_id/revoke',
    {
      schema: {
        summary: 'Take back an `allow_for_thread`, so that the tool needs approval again',
        params,
        response: { 200: Approval },
      },
    },
    ({ caller, params }) => approvals.revoke(params.approval_id, personOf(caller)),
  );
};
