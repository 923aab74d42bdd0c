// The form for a message, which is published, resent or only tested for its route.
import { call, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { area, checkbox, field, group, pairsArea } from '../ui/fields.js';
import { plural } from '../ui/format.js';
import { ask, tell } from '../ui/forms.js';
import { readPairs } from '../ui/pairs.js';
import { bullets } from '../ui/parts.js';

/** @param {Partial<Values>} [values] */
export const messageFields = (values = {}) => [
  pairsArea('Headers', 'headers', 'region=eu', values.headers),
  field('Content type', 'type', { placeholder: 'application/json', value: values.type }),
  area('Body', 'body', { rows: 4, value: values.body }),
  group('More', Boolean(values.properties || values.base64),
    checkbox('The body is in base64', 'base64', Boolean(values.base64)),
    pairsArea('Properties', 'properties', 'priority=5 or expiration="60000"', values.properties)),
];

/** @param {Values} values */
export const readMessage = ({ key, headers, type, body, base64, properties }) => ({
  routing_key: key,
  payload: body,
  payload_encoding: base64 ? 'base64' : 'string',
  properties: { delivery_mode: 2, ...readPairs(properties), headers: readPairs(headers), content_type: type || undefined },
});

/** @param {string} vhost @param {string} exchange @param {string} [queue] the routing key, if the user may not choose it */
export function publish(vhost, exchange, queue = '') {
  ask(`Publish to ${queue || exchange}`, [!queue && field('Routing key', 'key'), messageFields()], 'Publish', async values => {
    /** @type {Api.PublishReport} */
    const { taken, full, duplicate, delayed_by_exchange: isDelayed } =
      await call('POST', path`exchanges/${vhost}/${exchange}/publish?report=true`, readMessage({ key: queue, ...values }));
    if (isDelayed) return 'Published. The exchange holds it until its delay ends';
    if (!taken.length) throw new Error(whyNone(full, duplicate));
    if (full.length || duplicate.length) {
      tell('Only some queues took the message', h('p', 'Publishing it again would give those a second copy.'),
        bullets('Taken by', taken), bullets('Refused, because they are full', full), bullets('Dropped as a duplicate', duplicate));
    }
    return `Published to ${plural(taken.length, 'queue')}`;
  });
}

/** @param {string[]} full @param {string[]} duplicate */
function whyNone(full, duplicate) {
  const reasons = [full.length && `Full: ${full.join(', ')}.`, duplicate.length && `Dropped as a duplicate by: ${duplicate.join(', ')}.`];
  return `No queue took the message. ${reasons.filter(Boolean).join(' ') || 'The route tester can say why.'}`;
}
