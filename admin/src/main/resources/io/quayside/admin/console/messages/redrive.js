// Moves all of a queue's ready messages, as a task of the server.
import { call, get } from '../api/client.js';
import { h } from '../ui/dom.js';
import { field } from '../ui/fields.js';
import { count, plural } from '../ui/format.js';
import { ask } from '../ui/forms.js';
import { button, card } from '../ui/parts.js';
import { destinationField } from './chosen.js';

/** @param {string} vhost @param {string} url of the queue */
export async function redrive(vhost, url) {
  /** @type {Api.Queue} */
  const queue = await get(url);
  const fields = [
    h('p', `This moves the whole queue, ${plural(queue.messages_ready, 'ready message')}, whatever you have searched for. To move only some, choose them in the list.`),
    destinationField(vhost),
    field('At most, each second', 'limit', { type: 'number', min: 1 }),
  ];
  ask('Redrive the messages', fields, 'Start', async ({ destination, limit }) => {
    /** @type {Api.Redrive} */
    const task = await call('POST', `${url}/redrives`, { destination, per_second: Number(limit) });
    return `Moving ${plural(task.to_move, 'message')}`;
  });
}

/** @param {Page} page @param {string} url of the queue */
export const latestRedrive = (page, url) => page.live('div', async () => {
  /** @type {Api.Redrive[]} */
  const [task] = page.rights.read ? await get(`${url}/redrives`) : [];
  const cancel = () => ask('Stop the redrive', h('p', 'What has been moved stays moved.'), 'Stop', async () => {
    await call('DELETE', `${url}/redrives/${task.id}`);
    return 'Stopped';
  });
  return task && card(null, h('div.split',
    h('span', `Redrive ${task.status}: ${count(task.moved)} of ${count(task.to_move)} moved`, task.reason && `; ${task.reason}`),
    h('progress', { value: task.moved, max: task.to_move, 'aria-label': 'Moved' }),
    task.status === 'running' && button('Stop', cancel)));
});
