import * as z from 'zod';
import {
  Activity,
  ActivityList,
  Automation,
  AutomationList,
  CreateAutomation,
  PreviewSchedule,
  SchedulePreview,
  UpdateAutomation,
} from '../../protocol/automations.ts';
import { IdQuery, PageQuery } from '../../protocol/common.ts';
import type { Routes } from '../api.ts';

const AutomationPath = z.object({ automation_id: z.string() });

export const automationRoutes: Routes = (api, { automations, automationRuns }) => {
  const one = { params: AutomationPath, response: { 200: Automation } };

  api.post(
    '/automations',
    {
      schema: {
        summary: 'Create an automation',
        body: CreateAutomation,
        response: { 201: Automation },
      },
    },
    async ({ caller, body }, reply) =>
      reply.code(201).send(await automations.create(body, caller.name)),
  );

  api.post(
    '/automations/preview',
    {
      schema: {
        summary: "Give a schedule's next three times, and save nothing",
        body: PreviewSchedule,
        response: { 200: SchedulePreview },
      },
    },
    ({ body }) => automations.preview(body),
  );

  api.get(
    '/automations',
    {
      schema: {
        summary: 'List automations, oldest first',
        querystring: IdQuery,
        response: { 200: AutomationList },
      },
    },
    ({ query }) => automations.list(query),
  );

  api.get(
    '/automations/:automation_id',
    { schema: { summary: 'Get an automation', ...one } },
    ({ params }) => automations.get(params.automation_id),
  );

  api.patch(
    '/automations/:automation_id',
    {
      schema: { summary: 'Change, pause or resume an automation', ...one, body: UpdateAutomation },
    },
    ({ caller, params, body }) => automations.update(params.automation_id, body, caller.name),
  );

  api.delete(
    '/automations/:automation_id',
    { schema: { summary: 'Delete an automation. Its threads stay', ...one } },
    ({ params }) => automations.delete(params.automation_id),
  );

  api.post(
    '/automations/:automation_id/run',
    {
      schema: {
        summary: 'Run an automation now',
        params: AutomationPath,
        response: { 202: Activity },
      },
    },
    async ({ caller, params }, reply) =>
      reply.code(202).send(await automationRuns.runNow(params.automation_id, caller.name)),
  );

  api.get(
    '/automations/:automation_id/activity',
    {
      schema: {
        summary: "List an automation's runs, skips and misses, newest first",
        params: AutomationPath,
        querystring: PageQuery,
        response: { 200: ActivityList },
      },
    },
    ({ params, query }) => automations.activity(params.automation_id, query),
  );
};
