import type { Routes } from '../api.ts';
import type { Metrics } from '../metrics.ts';

export const metricsRoutes: Routes = (api, services) => {
  let loading: Promise<Metrics> | undefined;
  const load = () => {
    loading ??= import('../metrics.ts').then(({ Metrics }) => new Metrics(services));
    return loading;
  };

  services.journal.broadcast.onAny((event, source) => {
    if (event.type === 'text_delta' || source === 'elsewhere') return;
    load()
      .then((metrics) => metrics.count(event))
      .catch((err) => services.log.error({ err }, 'An event was not counted'));
  });

  api.get(
    '/metrics',
    { schema: { summary: "Get metrics in Prometheus's text format" } },
    async (_request, reply) => {
      const text = await (await load()).render();
      return reply.type('text/plain; version=0.0.4; charset=utf-8').send(text);
    },
  );
};
