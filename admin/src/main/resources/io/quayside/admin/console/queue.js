import { call, get, path } from './api.js';
import { bind, bindingsTable } from './bindings.js';
import { browser } from './browser.js';
import { traffic } from './chart.js';
import { publish } from './compose.js';
import { h } from './dom.js';
import { ask, confirm, field } from './forms.js';
import { badge, button, card, count, duration, facts, heading, pairs, table, tiles } from './parts.js';

export function queue(page) {
  const { vhost, name } = page;
  const url = path`queues/${vhost}/${name}`;
  const messages = browser(url);
  const thenBrowse = outcome => (messages.reload(), outcome);

  const purge = () => confirm('Purge the queue', `Every ready message in ${name} is deleted for good.`, 'Purge', async () => {
    await call('DELETE', `${url}/contents`);
    return thenBrowse(`Purged ${name}`);
  });
  const remove = () => confirm('Delete the queue', `${name} and its messages are deleted for good.`, 'Delete', async () => {
    await call('DELETE', url);
    location.hash = path`/queues/${vhost}`;
    return `Deleted ${name}`;
  });
  const pause = button('Pause', () => ask('Pause the queue', h('p', `${name} goes on taking messages, and delivers none until it is resumed.`), 'Pause', async () => {
    await call('PUT', `${url}/pause`);
    return `Paused ${name}`;
  }));

  return [
    heading(name,
      button('Publish', () => publish(vhost, 'amq.default', name, messages.reload), { class: 'primary' }),
      button('Bind', () => bind(vhost, '', name)),
      button('Redrive', () => redrive(url)),
      pause,
      button('Purge', purge),
      button('Delete', remove)),
    page.live('div.page', async () => {
      const latest = await get(url);
      pause.disabled = latest.state === 'paused';
      return summary(url, latest);
    }),
    moves(page, url, messages.reload),
    messages.element,
    card('Bindings', page.live('div', () => bindingsTable(vhost, `${url}/bindings`, each => each.queue === name, name))),
  ];
}

const summary = (url, queue) => [
  queue.state === 'damaged' && h('p.problem', { role: 'alert' }, 'This queue is out of service, because its stored data is damaged. The overview says how to salvage it.'),
  queue.state === 'paused' && card(null, h('div.split', h('span', 'This queue is paused. It takes messages and delivers none.'), button('Resume', () => resume(url)))),
  h('dl.tiles', tiles({
    Ready: queue.messages_ready,
    Leased: queue.messages_unacknowledged,
    Delayed: queue.messages_delayed,
    ...(queue.messages_dlx > 0 && { 'Dead letters waiting': queue.messages_dlx }),
    Oldest: 'oldest_message_age' in queue ? duration(queue.oldest_message_age) : '–',
    Consumers: queue.consumers + queue.waiting_receives,
  })),
  h('div.columns', traffic(url, queue.message_stats, queue)),
  h('div.columns',
    card('Settings', facts({
      Kind: [queue.type, queue.durable ? 'durable' : 'transient', queue.exclusive && 'exclusive', queue.auto_delete && 'auto-delete'].filter(Boolean).join(', '),
      'Name in SQS': queue.aws_name ?? '–',
      Arguments: pairs(queue.effective_arguments ?? queue.arguments),
      [`Policy ${queue.policy ?? ''}`]: pairs(queue.effective_policy_definition),
    })),
    card('Consumers', table([
      { title: 'Over', cell: consumer => badge(consumer.protocol) },
      { title: 'User', cell: consumer => consumer.channel_details.user },
      { title: 'From', cell: consumer => consumer.channel_details.peer_host },
      { title: 'Selector', cell: consumer => consumer.selector },
      { title: 'Prefetch', number: consumer => consumer.prefetch_count },
    ], queue.consumer_details.slice(0, 20), queue.waiting_receives ? `${queue.waiting_receives} waiting over SQS` : 'No consumers'))),
];

const resume = url => ask('Resume the queue', h('p', 'Its consumers get its messages again.'), 'Resume', async () => {
  await call('PUT', `${url}/resume`);
  return 'Resumed';
});

function redrive(url) {
  const fields = [
    field('To the queue', 'destination', { hint: 'If empty, each dead letter goes back to the queue that it died in' }),
    field('At most, each second', 'limit', { type: 'number', min: 1 }),
  ];
  ask('Redrive the messages', fields, 'Start', async ({ destination, limit }) => {
    const task = await call('POST', `${url}/redrives`, { destination, per_second: Number(limit) });
    return `Moving ${count(task.to_move)}`;
  });
}

/** The latest redrive. A user who may not read the queue sees none. */
function moves(page, url, onMoved) {
  let seen;
  return page.live('div', async () => {
    const [task] = await get(`${url}/redrives`).catch(() => []);
    const state = task ? `${task.id} ${task.status}` : '';
    if (seen !== undefined && seen !== state) onMoved();
    seen = state;
    const cancel = () => ask('Stop the redrive', h('p', 'What has been moved stays moved.'), 'Stop', async () => {
      await call('DELETE', `${url}/redrives/${task.id}`);
      return 'Stopped';
    });
    return task && card(null, h('div.split',
      h('span', `Redrive ${task.status}: ${count(task.moved)} of ${count(task.to_move)} moved`, task.reason && `; ${task.reason}`),
      h('progress', { value: task.moved, max: task.to_move, 'aria-label': 'Moved' }),
      task.status === 'running' && button('Stop', cancel)));
  });
}
