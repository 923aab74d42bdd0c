// A message that is typed in, to be published or only routed.
import { call, path } from './api.js';
import { area, ask, field, pairsArea, readPairs } from './forms.js';

export const messageFields = () => [
  pairsArea('Headers', 'headers', 'region=eu'),
  field('Content type', 'type', { placeholder: 'application/json' }),
  area('Body', 'body', { rows: 4 }),
];

export const readMessage = ({ key, headers, type, body }) => ({
  routing_key: key,
  payload: body,
  properties: { delivery_mode: 2, headers: readPairs(headers), content_type: type || undefined },
});

/** @param queue the routing key, if there is no choice of one */
export function publish(vhost, exchange, queue, onPublished) {
  ask(`Publish to ${queue ?? exchange}`, [!queue && field('Routing key', 'key'), messageFields()], 'Publish', async values => {
    const { routed } = await call('POST', path`exchanges/${vhost}/${exchange}/publish`, readMessage({ key: queue, ...values }));
    if (!routed) throw new Error('No queue took the message. The route tester can say why.');
    onPublished?.();
    return 'Published';
  });
}

