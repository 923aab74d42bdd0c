// One queue: its figures, why it is not draining, its messages, consumers and settings.
import { call, get, path } from '../api/client.js';
import { MessageBrowser } from '../messages/browser.js';
import { publish } from '../messages/publish.js';
import { latestRedrive, redrive } from '../messages/redrive.js';
import { movePosition, positionFacts, replay, replaysTable, streamFacts } from '../messages/streams.js';
import { consumersTable } from '../server/connections.js';
import { historyCharts, trafficCharts } from '../ui/chart.js';
import { h } from '../ui/dom.js';
import { bytes, count, duration, listOf, plural, rate, text } from '../ui/format.js';
import { ask, confirm } from '../ui/forms.js';
import { button, card, facts, heading, link, pairs, primaryButton, tiles } from '../ui/parts.js';
import { bind, bindingsTable } from './bindings.js';
import { allPolicies } from './policies.js';

/** @param {Page} page */
export function queue(page) {
  const { vhost, name } = page;
  const url = path`queues/${vhost}/${name}`;
  const messages = new MessageBrowser(page, url);
  const [buttons, figuresPart, diagnosisPart, consumersPart, settingsPart] = page.liveTogether(['div.actions', 'dl.tiles', 'div', 'div', 'section.card'], async () => {
    /** @type {[Api.Queue, Api.Obstacle[], Api.Rights, Api.Rights]} */
    const [found, obstacles, rights, ofDefault] = await Promise.all([get(url), get(`${url}/diagnosis`), page.rightsTo(name), page.rightsTo('amq.default')]);
    messages.follow(found, rights);
    return [buttonsFor(found, url, rights, ofDefault.write), figures(found), diagnosis(found, obstacles), consumers(found), await settings(found)];
  });
  return [
    heading(name, buttons),
    figuresPart,
    diagnosisPart,
    latestRedrive(page, url),
    replaysTable(page, task => task.stream === name || task.destination === name),
    historyCharts(page, () => `${url}?`, found => trafficCharts(found.message_stats, found)),
    messages.element,
    consumersPart,
    h('div.columns', settingsPart, card('Bindings', page.live('div', () => bindingsTable(page, [`${url}/bindings`], each => each.queue === name)))),
  ];
}

/** @param {Api.Queue} queue @param {string} url @param {Api.Rights} rights @param {boolean} mayPublish */
const buttonsFor = ({ vhost, name, state, stream, position }, url, rights, mayPublish) => [
  mayPublish && primaryButton('Publish', () => publish(vhost, 'amq.default', name)),
  rights.write && button('Bind', () => bind(vhost, '', name)),
  rights.read && (stream ? button('Replay', () => replay(vhost, 'stream', name, stream)) : button('Redrive', () => redrive(vhost, url))),
  rights.read && position && button('Move position', () => movePosition(url)),
  rights.configure && (state === 'paused' ? button('Resume', () => resume(url, name)) : button('Pause', () => pause(url, name))),
  rights.read && !stream && button('Purge', () => purge(url)),
  rights.configure && button('Delete', () => remove(url)),
];

/** @param {Api.Queue} queue */
function oldestOf({ stream, oldest_message_age: ofReady }) {
  const age = stream?.first_at ? Date.now() - stream.first_at : ofReady;
  return age === undefined ? '–' : duration(age);
}

/** @param {Api.Queue} queue */
const figures = queue => tiles({
  ...(queue.stream ? { Retained: queue.stream.messages } : { Ready: queue.messages_ready, Leased: queue.messages_unacknowledged }),
  Delayed: queue.messages_delayed,
  ...(queue.messages_dlx > 0 && { 'Dead letters waiting': queue.messages_dlx }),
  Oldest: oldestOf(queue),
  Size: bytes(queue.message_bytes),
  Consumers: queue.consumers + queue.waiting_receives,
});

/** @param {Api.Queue} queue @param {Api.Obstacle[]} obstacles */
const diagnosis = (queue, obstacles) =>
  obstacles.length > 0 && h('section.card.diagnosis', h('h2', `Why is this queue not draining${rate(queue, 'ack') > 0 ? ' faster' : ''}?`),
    h('ul.bullets', obstacles.map(each => h('li', each.text, each.connection && [' See ', link('connection', queue.vhost, each.connection)]))));

/** @param {Api.Queue} queue */
const consumers = queue => card('Consumers', consumersTable(queue.vhost, queue.consumer_details, whoElseReads(queue)));

/** A client that polls is attached only during its calls. @param {Api.Queue} queue */
function whoElseReads({ waiting_receives: waiting, consumer_protocols: protocols }) {
  if (waiting) return `${waiting} waiting over SQS`;
  return protocols.length ? `None is attached now. In the last ten minutes the queue was read over ${protocols.join(' and ')}.` : 'No consumers';
}

/** Credits each value in force to the policy that it comes from. @param {Api.Queue} queue */
async function settings(queue) {
  const applying = queue.operator_policy ? await allPolicies(queue.vhost, queue.operator_policy) : [];
  const imposed = applying.find(policy => policy.kind.place === 'operator' && policy.name === queue.operator_policy)?.definition ?? {};
  /** @param {boolean} ofOperator */
  const values = ofOperator =>
    pairs(Object.fromEntries(Object.entries(queue.effective_policy_definition).filter(([key, value]) => (text(imposed[key]) === text(value)) === ofOperator)));
  return [h('h2', 'Settings'), facts({
    Kind: listOf(queue.type, queue.durable ? 'durable' : 'transient', queue.exclusive && 'exclusive', queue.auto_delete && 'auto-delete'),
    'Name in SQS': queue.aws_name,
    Arguments: pairs(queue.effective_arguments ?? queue.arguments),
    [`Policy ${queue.policy ?? ''}`]: values(false),
    ...(queue.operator_policy && { [`Operator policy ${queue.operator_policy}`]: values(true) }),
  }),
  queue.stream && [h('h3.later', 'Stream'), streamFacts(queue.stream)],
  queue.position && [h('h3.later', 'Position'), positionFacts(queue.vhost, queue.position)]];
}

/** @param {string} url @param {string} name */
const pause = (url, name) => ask('Pause the queue', h('p', `${name} goes on taking messages, and delivers none until it is resumed.`), 'Pause', async () => {
  await call('PUT', `${url}/pause`);
  return `Paused ${name}`;
});

/** @param {string} url @param {string} name */
const resume = (url, name) => ask('Resume the queue', h('p', 'Its consumers get its messages again.'), 'Resume', async () => {
  await call('PUT', `${url}/resume`);
  return `Resumed ${name}`;
});

/** @param {string} url */
async function purge(url) {
  /** @type {Api.Queue} */
  const { name, messages_ready: ready, messages_delayed: delayed, messages_unacknowledged: leased } = await get(url);
  const warning = `${plural(ready + delayed, 'message')} in ${name} will be deleted for good: ${count(ready)} ready and ${count(delayed)} delayed, and any that arrive first. `
    + `That is the whole queue, whatever you have searched for.${leased ? ` The ${count(leased)} that are leased stay.` : ''}`;
  confirm('Purge the queue', warning, 'Purge', async () => {
    await call('DELETE', `${url}/contents`);
    return `Purged ${name}`;
  });
}

/** @param {string} url */
async function remove(url) {
  /** @type {[Api.Queue, Api.Binding[]]} */
  const [queue, bindings] = await Promise.all([get(url), get(`${url}/bindings`)]);
  const warning = `${queue.name} will be deleted for good, with ${plural(queue.messages, 'message')} and ${plural(bindings.filter(each => each.source).length, 'binding')}. `
    + `${plural(queue.consumers, 'consumer')} will be cancelled.`;
  confirm('Delete the queue', warning, 'Delete', async () => {
    // If it was empty when the user agreed, it must not take later messages with it.
    await call('DELETE', `${url}?if-empty=${queue.messages === 0}`);
    location.hash = path`/queues/${queue.vhost}`;
    return `Deleted ${queue.name}`;
  });
}
