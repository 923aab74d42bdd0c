// The list of exchanges, and one exchange's page.
import { call, get, path, save } from '../api/client.js';
import { publish } from '../messages/publish.js';
import { replay, replaysTable, streamFacts } from '../messages/streams.js';
import { historyCharts } from '../ui/chart.js';
import { h } from '../ui/dom.js';
import { checkbox, choice, newNameField } from '../ui/fields.js';
import { listOf, plural, rate } from '../ui/format.js';
import { ask, confirm } from '../ui/forms.js';
import { badge, button, card, facts, heading, link, pairs, primaryButton } from '../ui/parts.js';
import { pagedList } from '../ui/table.js';
import { bind, bindingsTable } from './bindings.js';
import { doubtSettings, readSettings, settingFields } from './settings.js';

const TYPES = ['topic', 'direct', 'fanout', 'headers', 'x-consistent-hash', 'x-modulus-hash', 'x-delayed-message', 'x-message-deduplication'];

/** @type {Column<Api.Exchange>[]} */
const COLUMNS = [
  { title: 'Exchange or topic', sort: 'name', cell: each => link('exchange', each.vhost, each.name) },
  { title: 'Type', sort: 'type', cell: each => each.type },
  { title: 'Fed over', cell: each => each.producer_protocols.map(badge) },
  { title: 'Arguments', cell: each => pairs(each.arguments) },
  { title: 'In/s', sort: 'message_stats.publish_in_details.rate', number: each => rate(each, 'publish_in') },
  { title: 'Out/s', sort: 'message_stats.publish_out_details.rate', number: each => rate(each, 'publish_out') },
];

/** @param {Page} page */
export const exchanges = page => [
  heading('Exchanges', page.rights.configure && primaryButton('New exchange', () => declare(page.vhost))),
  pagedList(page, path`exchanges/${page.vhost}`, 'exchanges', { columns: COLUMNS, key: each => each.name }),
];

/** @param {Page} page */
export function exchange(page) {
  const { vhost, name } = page;
  const url = path`exchanges/${vhost}/${name}`;
  const bindingUrls = [`${url}/bindings/source`, `${url}/bindings/destination`];
  return [
    heading(name, page.live('div.actions', async () => {
      /** @type {[Api.Exchange, Api.Rights]} */
      const [found, rights] = await Promise.all([get(url), page.rightsTo(name)]);
      const { archive } = found;
      return [
        rights.write && !found.internal && primaryButton('Publish', () => publish(vhost, name)),
        rights.read && archive && button('Replay', () => replay(vhost, 'exchange', name, archive)),
        button('Test a route', () => (location.hash = path`/route/${vhost}/${name}`)),
        rights.read && found.name !== '' && button('Bind', () => bind(vhost, name, '')),
        rights.configure && !name.startsWith('amq.') && button('Delete', () => remove(page, url, bindingUrls)),
      ];
    })),
    historyCharts(page, () => `${url}?`, ({ message_stats: stats }) => [{
      title: 'Messages a second',
      isRate: true,
      series: [{ label: 'In', tone: 'blue', details: stats.publish_in_details }, { label: 'Out', tone: 'green', details: stats.publish_out_details }],
    }]),
    replaysTable(page, task => task.exchange === name),
    page.live('div.columns', async () => {
      /** @type {Api.Exchange} */
      const found = await get(url);
      return [card('Settings', settings(found)), card('Archive', archiveOf(found))];
    }),
    card('Bindings', page.live('div', () => bindingsTable(page, bindingUrls, each => each.topic === name))),
  ];
}

/** @param {Api.Exchange} found */
const settings = found => facts({
  Kind: listOf(found.type, found.durable ? 'durable' : 'transient', found.internal && 'internal', found.auto_delete && 'auto-delete'),
  Arguments: pairs(found.arguments),
  Policy: found.policy,
  'Fed over': found.producer_protocols.map(badge),
});

/** @param {Api.Exchange} found */
const archiveOf = ({ archive }) => (archive
  ? [!archive.is_open && h('p.warning', 'No policy asks for it any more, so it takes no new messages.'), streamFacts(archive)]
  : h('p.faint', 'None. A policy with archive-max-age keeps the messages for a replay.'));

/** @param {Page} page @param {string} url @param {string[]} bindingUrls */
async function remove({ vhost, name }, url, bindingUrls) {
  /** @type {[Api.Exchange, Api.Subscription[], ...Api.Binding[][]]} */
  const [found, subscriptions, ...bindings] = await Promise.all([get(url), get(path`subscriptions/${vhost}?name=${name}`), ...bindingUrls.map(get)]);
  const warning = `${name} will be deleted for good, with ${plural(bindings.flat().length, 'binding')} and `
    + `${plural(subscriptions.filter(each => each.topic === name).length, 'SNS subscription')}. `
    + (found.archive ? `So will its archive of ${plural(found.archive.messages, 'message')}. ` : '')
    + (found.type === 'x-delayed-message' ? 'So will the messages that it is delaying.' : 'Its queues keep their messages.');
  confirm('Delete the exchange', warning, 'Delete', async () => {
    await call('DELETE', url);
    location.hash = path`/exchanges/${vhost}`;
    return `Deleted ${name}`;
  });
}

/** @param {string} vhost */
function declare(vhost) {
  const fields = [
    newNameField(),
    choice('Type', 'type', TYPES),
    checkbox('Durable', 'durable', true, 'It outlasts a restart'),
    checkbox('Auto-delete', 'autoDelete', false, 'It is deleted with its last binding'),
    checkbox('Internal', 'internal', false, 'Only other exchanges can send to it'),
    settingFields(vhost, 'exchange'),
  ];
  ask('New exchange', fields, 'Declare', async (values, insists) => {
    const settings = readSettings('exchange', values);
    if (!insists) await doubtSettings(vhost, 'exchange', settings);
    const flags = { durable: 'durable' in values, auto_delete: 'autoDelete' in values, internal: 'internal' in values };
    await save(path`exchanges/${vhost}/${values.name}`, { type: values.type, ...flags, arguments: settings }, true);
    return `Declared ${values.name}`;
  });
}
