import { call, path } from './api.js';
import { ask, field, pairsArea, readPairs } from './forms.js';
import { pagedList } from './list.js';
import { badge, button, heading, link, rate } from './parts.js';

export const queueColumns = [
  { title: 'Queue', sort: 'name', cell: queue => [link('queue', queue.vhost, queue.name), queue.state === 'paused' && ' (paused)'] },
  { title: 'Fed over', cell: queue => queue.producer_protocols.map(badge) },
  { title: 'Read over', cell: queue => queue.consumer_protocols.map(badge) },
  { title: 'Ready', sort: 'messages_ready', number: queue => queue.messages_ready },
  { title: 'Leased', sort: 'messages_unacknowledged', number: queue => queue.messages_unacknowledged },
  { title: 'Delayed', sort: 'messages_delayed', number: queue => queue.messages_delayed },
  { title: 'Consumers', sort: 'consumers', number: queue => queue.consumers },
  { title: 'In/s', sort: 'message_stats.publish_details.rate', number: queue => rate(queue, 'publish') },
  { title: 'Out/s', sort: 'message_stats.deliver_get_details.rate', number: queue => rate(queue, 'deliver_get') },
];

export const queues = page => [
  heading('Queues', button('New queue', () => declare(page.vhost), { class: 'primary' })),
  pagedList(page, path`queues/${page.vhost}`, 'queues', queueColumns),
];

function declare(vhost) {
  const fields = [field('Name', 'name', { required: true }), pairsArea('Arguments', 'settings', 'x-max-length=1000')];
  ask('New queue', fields, 'Declare', async ({ name, settings }) => {
    await call('PUT', path`queues/${vhost}/${name}`, { durable: true, arguments: readPairs(settings) });
    return `Declared ${name}`;
  });
}
