// Shows each publish and delivery in a vhost, from a queue of its own on the trace exchange.
import { call, get, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { field } from '../ui/fields.js';
import { count, text, timeOfDay } from '../ui/format.js';
import { form } from '../ui/forms.js';
import { badge, button, card, heading, nameCell } from '../ui/parts.js';
import { table } from '../ui/table.js';

const EXCHANGE = 'amq.rabbitmq.trace';
const MAX_SHOWN = 200;
/** The queue holds only what can be shown, and does not outlive a tab that was closed. */
const QUEUE_LIMITS = { 'x-expires': 60_000, 'x-max-length': MAX_SHOWN, 'x-max-length-bytes': 32 << 20 };

/** @typedef {{routing_key: string, payload: string, properties: {headers: Api.Table}, seenAt: number}} Copy */

/** @type {Column<Copy>[]} */
const COLUMNS = [
  { title: 'Seen', cell: copy => timeOfDay(copy.seenAt) },
  { title: 'Event', cell: copy => nameCell(copy.routing_key) },
  { title: 'Routing key', cell: copy => nameCell([copy.properties.headers.routing_keys].flat().join(', ')) },
  { title: 'Routed to', cell: ({ properties: { headers } }) => nameCell([headers.routed_queues].flat().join(', ')) },
  { title: 'By', cell: ({ properties: { headers } }) => [badge(text(headers.protocol)), nameCell(text(headers.user))] },
  { title: 'Body', cell: copy => h('code.clipped', copy.payload) },
];

/** @param {Page} page */
export function trace(page) {
  const vhostUrl = path`vhosts/${page.vhost}`;
  /** @type {{queueUrl: string, wasOn: boolean} | null} */
  let running = null;
  /** @type {Copy[]} */
  let copies = [];

  /** @param {Values} values */
  async function start({ key }) {
    await stop();
    const queue = `quayside.trace.${crypto.getRandomValues(new BigUint64Array(1))}`;
    const started = { queueUrl: path`queues/${page.vhost}/${queue}`, wasOn: (await get(vhostUrl)).tracing };
    await call('PUT', started.queueUrl, { durable: false, arguments: QUEUE_LIMITS });
    [running, copies] = [started, []];
    await call('POST', path`bindings/${page.vhost}/e/${EXCHANGE}/q/${queue}`, { routing_key: key || '#' });
    await call('PUT', vhostUrl, { tracing: true });
    page.refresh();
  }

  async function stop() {
    if (!running) return;
    const { queueUrl, wasOn } = running;
    running = null;
    page.refresh();
    await call('DELETE', queueUrl);
    const others = await get(path`exchanges/${page.vhost}/${EXCHANGE}/bindings/source`);
    if (!wasOn && !others.length) await call('PUT', vhostUrl, { tracing: false });
  }

  page.whenClosed(stop);
  const keyField = field('Events', 'key', { placeholder: '#', hint: 'publish.EXCHANGE or deliver.QUEUE, with * and # as in a topic' });
  return [
    heading('Trace'),
    card(null, form(keyField, h('button.primary', 'Start'), start)),
    page.live('section.card', async () => {
      /** @type {Copy[]} */
      const taken = running ? await call('POST', `${running.queueUrl}/get`, { ackmode: 'ack_requeue_false', count: MAX_SHOWN, truncate: 200 }) : [];
      copies = [...taken.map(copy => ({ ...copy, seenAt: Date.now() })).reverse(), ...copies].slice(0, MAX_SHOWN);
      return [
        h('div.split', h('h2', `The latest ${count(MAX_SHOWN)} events`), running && button('Stop', stop)),
        table({ columns: COLUMNS, empty: running ? 'Nothing so far' : 'Tracing copies every message, and so slows the vhost. It stops when you leave this page.' }, copies),
      ];
    }),
  ];
}
