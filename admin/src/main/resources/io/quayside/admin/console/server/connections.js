// Connections, with their channels and consumers.
import { call, get, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { bytes, duration, listOf, plural, rate, text } from '../ui/format.js';
import { confirm } from '../ui/forms.js';
import { address, badge, button, card, facts, heading, link, linkButton, nameCell, tabs, valueFacts } from '../ui/parts.js';
import { pagedList, table } from '../ui/table.js';

/** @param {Api.Connection} each */
const clientOf = each => each.user_provided_name ?? text(each.client_properties.product ?? '');

/** @type {Column<Api.Connection>[]} */
const COLUMNS = [
  { title: 'From', sort: 'peer_host', cell: each => h('a.name', { href: address('connection', each.vhost, each.name) }, `${each.peer_host}:${each.peer_port}`) },
  { title: 'Over', sort: 'protocol', cell: each => badge(each.protocol) },
  { title: 'Client', cell: each => nameCell(clientOf(each)) },
  { title: 'User', sort: 'user', cell: each => nameCell(each.user) },
  { title: 'State', sort: 'state', cell: each => each.state },
  { title: 'TLS', cell: each => each.ssl_protocol },
  { title: 'Age', sort: 'connected_at', cell: each => duration(Date.now() - each.connected_at) },
  { title: 'Consumers', sort: 'consumers', number: each => each.consumers },
];

/** @type {Column<Api.Channel>[]} */
const CHANNEL_COLUMNS = [
  { title: 'Channel', number: each => each.number },
  { title: 'Mode', cell: each => listOf(each.confirm && 'confirms', each.transactional && 'transactional') },
  { title: 'Prefetch', sort: 'prefetch_count', number: each => each.prefetch_count },
  { title: 'Unacknowledged', sort: 'messages_unacknowledged', number: each => each.messages_unacknowledged },
  { title: 'Unconfirmed', sort: 'messages_unconfirmed', number: each => each.messages_unconfirmed },
  { title: 'In/s', sort: 'message_stats.publish_details.rate', number: each => rate(each, 'publish') },
  { title: 'Out/s', sort: 'message_stats.deliver_get_details.rate', number: each => rate(each, 'deliver_get') },
];

/** @param {Page} page @param {Api.Connection} each */
const mayClose = (page, each) => page.may('administrator') || each.user === page.user.name;

/** @param {Page} page */
export function connections(page) {
  const listed = page.parameter('list') === 'channels' ? 'channels' : 'clients';
  const choices = tabs('List of', { clients: 'Clients', channels: 'Channels' }, listed, list => (location.hash = path`/connections/${page.vhost}?list=${list}`));
  return [heading('Connections', choices), listed === 'channels' ? channelList(page) : connectionList(page)];
}

/** @param {Page} page */
const connectionList = page => pagedList(page, path`vhosts/${page.vhost}/connections`, 'connections', {
  columns: COLUMNS,
  key: each => each.name,
  searchesAllText: true,
  buttons: each => mayClose(page, each) && linkButton('Close', () => close(each)),
});

/** @param {Page} page */
const channelList = page => pagedList(page, path`vhosts/${page.vhost}/channels`, 'channels', {
  columns: [
    { title: 'Connection', sort: 'name', cell: each => link('connection', page.vhost, each.connection_details.name) },
    { title: 'User', sort: 'user', cell: each => nameCell(each.user) },
    ...CHANNEL_COLUMNS,
  ],
  key: each => each.name,
  searchesAllText: true,
});

/** @param {Page} page */
export function connection(page) {
  const url = path`connections/${page.name}`;
  return [
    heading(page.name),
    page.live('div.page', async () => {
      /** @type {[Api.Connection, Api.Channel[], Api.Consumer[]]} */
      const [found, channels, consumers] = await Promise.all([get(url), get(`${url}/channels`), get(path`consumers/${page.vhost}?search=${page.name}`)]);
      return [
        h('div.columns',
          card('Connection', facts({
            Over: badge(found.protocol),
            User: found.user,
            Node: found.node,
            State: found.state,
            TLS: found.ssl_protocol,
            Age: duration(Date.now() - found.connected_at),
            Traffic: found.recv_oct !== undefined && `${bytes(found.recv_oct)} in, ${bytes(found.send_oct ?? 0)} out`,
          }), mayClose(page, found) && h('div.actions', button('Close', () => close(found)))),
          card('Client', valueFacts(found.client_properties))),
        card('Consumers', consumersTable(page.vhost, consumers.filter(each => each.channel_details.connection_name === page.name), 'No consumers')),
        card('Channels', table({ columns: CHANNEL_COLUMNS, empty: 'No channels', limit: 500 }, channels)),
      ];
    }),
  ];
}

/**
 * Those that hold the most messages come first.
 * @param {string} vhost
 * @param {Api.Consumer[]} consumers
 * @param {string} empty
 */
export const consumersTable = (vhost, consumers, empty) => table({
  key: each => `${each.channel_details.name} ${each.consumer_tag}`,
  empty,
  limit: 100,
  columns: [
    { title: 'Connection', cell: each => link('connection', vhost, each.channel_details.connection_name) },
    { title: 'Over', cell: each => badge(each.protocol) },
    { title: 'User', cell: each => nameCell(each.channel_details.user) },
    { title: 'Queue', cell: each => link('queue', vhost, each.queue.name) },
    { title: 'Tag', cell: each => [nameCell(each.consumer_tag), !each.active && h('span.badge.plain', 'standing by')] },
    { title: 'Selector', cell: each => h('code', each.selector) },
    { title: 'Holds', number: each => each.messages_unacknowledged },
    { title: 'Prefetch', number: each => each.prefetch_count },
  ],
}, consumers.toSorted((one, other) => other.messages_unacknowledged - one.messages_unacknowledged));

/** @param {Api.Connection} each */
function close(each) {
  const warning = `${each.name} (${listOf(clientOf(each), `user ${each.user}`)}) will be closed, with ${plural(each.consumers, 'consumer')}. `
    + 'The messages that it holds go back to their queues. The client may connect again.';
  confirm('Close the connection', warning, 'Close', async () => {
    await call('DELETE', path`connections/${each.name}`);
    return `Closed ${each.name}`;
  });
}
