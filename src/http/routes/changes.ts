import { Changes, Restored, RunChanges, UndoRun } from '../../protocol/changes.ts';
import { personOf, type Routes } from '../api.ts';
import { RunPath, ThreadPath } from './params.ts';

export const changeRoutes: Routes = (api, { threads, runs, changes }) => {
  api.get(
    '/runs/:run_id/changes',
    {
      schema: {
        summary: 'Show what a run changed in its workspace, or has changed so far',
        params: RunPath,
        response: { 200: RunChanges },
      },
    },
    async ({ params }) => changes.ofRun(await runs.get(params.run_id)),
  );

  api.get(
    '/threads/:thread_id/changes',
    {
      schema: {
        summary: "Show what a thread's ended runs changed, but for those that were undone",
        params: ThreadPath,
        response: { 200: Changes },
      },
    },
    async ({ params }) => changes.ofThread((await threads.get(params.thread_id)).thread_id),
  );

  api.post(
    '/runs/:run_id/undo',
    {
      schema: {
        summary: "Take back a run's changes to files. If later edits conflict, nothing is changed",
        params: RunPath,
        body: UndoRun,
        response: { 200: Restored },
      },
    },
    async ({ caller, params, body }) =>
      changes.turn(await runs.get(params.run_id), 'undo', personOf(caller), body.force),
  );

  api.post(
    '/runs/:run_id/redo',
    {
      schema: {
        summary: 'Put back the changes of a run that was undone',
        params: RunPath,
        response: { 200: Restored },
      },
    },
    async ({ caller, params }) =>
      changes.turn(await runs.get(params.run_id), 'redo', personOf(caller)),
  );
};
