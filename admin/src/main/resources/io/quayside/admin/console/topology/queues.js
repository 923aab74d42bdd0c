// The list of queues, and the form for a new one.
import { path, save } from '../api/client.js';
import { h } from '../ui/dom.js';
import { checkbox, choice, newNameField } from '../ui/fields.js';
import { rate } from '../ui/format.js';
import { ask } from '../ui/forms.js';
import { badge, heading, link, primaryButton } from '../ui/parts.js';
import { pagedList } from '../ui/table.js';
import { doubtSettings, readSettings, settingFields } from './settings.js';

/** @type {TableSpec<Api.Queue>} */
export const QUEUE_TABLE = {
  key: queue => queue.name,
  empty: 'No queues',
  columns: [
    { title: 'Queue', sort: 'name', cell: queue => [link('queue', queue.vhost, queue.name), queue.stream && h('span.badge.blue', 'stream'), queue.state !== 'running' && h('span.badge.red', queue.state)] },
    { title: 'Ready', sort: 'messages_ready', number: queue => queue.messages_ready },
    { title: 'Leased', sort: 'messages_unacknowledged', number: queue => queue.messages_unacknowledged },
    { title: 'Delayed', sort: 'messages_delayed', number: queue => queue.messages_delayed },
    { title: 'Consumers', sort: 'consumers', number: queue => queue.consumers },
    { title: 'In/s', sort: 'message_stats.publish_details.rate', number: queue => rate(queue, 'publish') },
    { title: 'Out/s', sort: 'message_stats.deliver_get_details.rate', number: queue => rate(queue, 'deliver_get') },
    { title: 'Fed over', cell: queue => queue.producer_protocols.map(badge) },
    { title: 'Read over', cell: queue => queue.consumer_protocols.map(badge) },
  ],
};

/** @param {Page} page */
export const queues = page => [
  heading('Queues', page.rights.configure && primaryButton('New queue', () => declare(page.vhost))),
  pagedList(page, path`queues/${page.vhost}`, 'queues', QUEUE_TABLE),
];

/** @param {string} vhost */
function declare(vhost) {
  const fields = [
    newNameField(),
    choice('Type', 'type', { '': "The vhost's default", classic: 'classic', quorum: 'quorum', stream: 'stream' }),
    checkbox('Durable', 'durable', true, 'It outlasts a restart'),
    checkbox('Auto-delete', 'autoDelete', false, 'It is deleted when its last consumer leaves'),
    settingFields(vhost, 'queue'),
  ];
  ask('New queue', fields, 'Declare', async (values, insists) => {
    const settings = readSettings('queue', values);
    if (!insists) await doubtSettings(vhost, 'queue', settings);
    const type = values.type && { 'x-queue-type': values.type };
    await save(path`queues/${vhost}/${values.name}`, { durable: 'durable' in values, auto_delete: 'autoDelete' in values, arguments: { ...settings, ...type } }, true);
    return `Declared ${values.name}`;
  });
}
