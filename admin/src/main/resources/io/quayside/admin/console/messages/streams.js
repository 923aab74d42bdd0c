// Streams and archives: what they hold, replays, and the positions of the queues that read them.
import { call, get, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { checkbox, field, suggestingField } from '../ui/fields.js';
import { bytes, count, dateAndTime, duration, listOf, plural } from '../ui/format.js';
import { ask, confirm } from '../ui/forms.js';
import { card, facts, link, linkButton } from '../ui/parts.js';
import { table } from '../ui/table.js';

/** @typedef {'exchange' | 'stream'} SourceKind */

/** @type {Record<string, string>} */
const TONES = { running: 'blue', completed: 'green', failed: 'red' };

/** @param {Api.Stream} stream */
export const streamFacts = stream => facts({
  Holds: `${plural(stream.messages, 'message')}, ${bytes(stream.bytes)}`,
  Offsets: stream.messages > 0 && `${stream.first_offset} to ${stream.next_offset - 1}`,
  From: stream.first_at && dateAndTime(stream.first_at),
  To: stream.last_at && dateAndTime(stream.last_at),
  Keeps: listOf(stream.max_age !== null && duration(stream.max_age), stream.max_bytes !== null && `at most ${bytes(stream.max_bytes)}`) || 'Everything',
});

/** @param {string} vhost @param {Api.Position} position */
export const positionFacts = (vhost, { stream, next_offset: next, lag }) =>
  facts({ Stream: link('queue', vhost, stream), 'Next offset': String(next), 'Still in the stream': plural(lag, 'message') });

/** The value of a field for a date and a time, which is in the browser's zone. @param {string} value */
const instantOf = value => value && new Date(value).toISOString();

/** @param {string} label @param {string} name @param {string} hint */
const timeField = (label, name, hint) => field(label, name, { type: 'datetime-local', step: 1, hint });

/** @param {string} vhost @param {SourceKind} kind @param {string} name @param {Api.Stream} stream */
export function replay(vhost, kind, name, stream) {
  const fields = [
    h('p', stream.first_at ? `${name} has ${plural(stream.messages, 'message')}, from ${dateAndTime(stream.first_at)}. Each copy is marked x-replayed.` : `${name} has no messages.`),
    suggestingField('To the queue', 'destination', path`queues/${vhost}`, { required: true }),
    h('div.beside', timeField('Since', 'since', 'If empty, the oldest'), timeField('Until', 'until', 'If empty, now')),
    field('Selector', 'selector', { placeholder: "region = 'eu'" }),
    field('At most, each second', 'limit', { type: 'number', min: 1 }),
    kind === 'exchange' && checkbox('All messages', 'all', false, 'Otherwise a queue that is bound to the exchange gets only what its bindings match'),
  ];
  ask('Replay the messages', fields, 'Start', async values => {
    await call('POST', path`replays/${vhost}`, {
      [kind]: name,
      destination: values.destination,
      since: instantOf(values.since) || 'first',
      until: instantOf(values.until),
      selector: values.selector,
      per_second: Number(values.limit),
      all: 'all' in values,
    });
    return `Replaying to ${values.destination}`;
  });
}

/** @param {Page} page @param {(task: Api.Replay) => boolean} isWanted */
export const replaysTable = (page, isWanted) => page.live('div', async () => {
  /** @type {Api.Replay[]} */
  const tasks = (await get(path`replays/${page.vhost}`)).filter(isWanted);
  return tasks.length > 0 && card('Replays', table({
    key: task => task.id,
    empty: '',
    columns: [
      { title: 'From', cell: task => link(task.stream ? 'queue' : 'exchange', page.vhost, task.stream ?? task.exchange ?? '') },
      { title: 'To', cell: task => link('queue', page.vhost, task.destination) },
      { title: 'State', cell: task => [h(`span.badge.${TONES[task.status] ?? 'plain'}`, task.status), h('small.prose', task.reason, task.missed > 0 && `${count(task.missed)} could no longer be read`)] },
      { title: 'Reached', cell: task => task.reached_at && dateAndTime(task.reached_at) },
      { title: 'Selector', cell: task => h('code', task.selector) },
      { title: 'Replayed', number: task => task.replayed },
      { title: 'To look at', number: task => task.left },
    ],
    buttons: task => task.status === 'running' && page.rights.read && linkButton('Stop', () => stop(page.vhost, task)),
  }, tasks));
});

/** @param {string} vhost @param {Api.Replay} task */
function stop(vhost, task) {
  const warning = `What has been copied stays in ${task.destination}.`
    + (task.scope === 'subscription' ? ' Its subscription gets new messages again, but not those that were published during the replay.' : '');
  confirm('Stop the replay', warning, 'Stop', () => call('DELETE', path`replays/${vhost}/${task.id}`).then(() => 'Stopped'));
}

/** @param {string} url of the queue */
export async function movePosition(url) {
  /** @type {Api.Queue} */
  const queue = await get(url);
  const held = queue.messages_ready - (queue.position?.lag ?? 0) + queue.messages_delayed;
  const fields = [
    h('p', `${queue.name} loses the ${plural(held, 'message')} that it holds and has not leased, and goes on from the new place. The stream keeps its messages.`),
    timeField('To the time', 'time', 'In your own zone'),
    field('Or to', 'place', { placeholder: 'first, last, next, an offset, or an age such as 12h' }),
  ];
  confirm('Move the position', fields, 'Move', async ({ time, place }) => {
    if (Boolean(time) === Boolean(place)) throw new Error('Fill in one of the two.');
    await call('POST', `${url}/position`, { to: instantOf(time) || place.trim() });
    return `Moved ${queue.name}`;
  });
}
