// Totals of the chosen vhost or of all, and whatever is wrong with the server.
import { get, path } from '../api/client.js';
import { QUEUE_TABLE } from '../topology/queues.js';
import { historyCharts, trafficCharts } from '../ui/chart.js';
import { h } from '../ui/dom.js';
import { bytes, count, duration, rate } from '../ui/format.js';
import { card, heading, problem, PROTOCOLS, tabs, tiles } from '../ui/parts.js';
import { table } from '../ui/table.js';
import { about } from './about.js';
import { clusterProblems } from './cluster.js';

/** @param {Page} page */
export function overview(page) {
  const url = () => (page.parameter('scope') ? 'overview?' : path`overview?vhost=${page.vhost}&`);
  const [totalsPart, aboutPart] = page.liveTogether(['div.page', 'section.card'], async () => {
    const server = await get(url());
    return [totals(server), about(page, server)];
  });
  return [
    heading('Overview', page.vhost && page.live('div', () =>
      tabs('Totals of', { '': 'This vhost', all: 'All vhosts' }, page.parameter('scope'), scope => page.setParameters({ scope })))),
    page.user.clustered && page.may('monitoring') && page.live('div', async () => clusterProblems(await get('cluster'))),
    totalsPart,
    historyCharts(page, url, server => trafficCharts(server.message_stats, server.queue_totals)),
    page.vhost && card(`The deepest queues in ${page.vhost}`, page.live('div', async () =>
      table(QUEUE_TABLE, (await get(path`queues/${page.vhost}?page=1&page_size=6&sort=messages&sort_reverse=true`)).items))),
    page.may('monitoring') && card('Nodes', page.live('div', async () => table(NODE_TABLE, await get('nodes')))),
    aboutPart,
  ];
}

/** @param {Api.Overview} server */
const totals = ({ alarms, damage, protocols, object_totals: objects, queue_totals: depth }) => [
  alarms.map(alarm => problem(`Publishers must wait: the server is ${alarm}.`)),
  damage.map(each => problem(`The ${each}.`)),
  h('dl.tiles', tiles({
    Ready: depth.messages_ready,
    Leased: depth.messages_unacknowledged,
    Delayed: depth.messages_delayed,
    Queues: objects.queues,
    Consumers: objects.consumers,
    Connections: objects.connections,
  })),
  h('div.columns', protocols.filter(protocol => !['HTTP API', 'Bridge'].includes(protocol.name)).map(protocol =>
    h(`section.card.protocol-card.${PROTOCOLS[protocol.name].tone}`,
      h('h2', PROTOCOLS[protocol.name].title),
      h('dl', tiles({ In: `${count(rate(protocol, 'publish'))}/s`, Out: `${count(rate(protocol, 'deliver_get'))}/s`, Connections: protocol.connections }))))),
];

/** @type {TableSpec<Api.Node>} */
const NODE_TABLE = {
  empty: 'No nodes',
  columns: [
    { title: 'Node', cell: node => node.name },
    { title: 'Up for', cell: node => (node.running ? duration(node.uptime) : h('span.badge.red', 'does not answer')) },
    { title: 'Heap', cell: node => node.running && [`${bytes(node.mem_used)} of ${bytes(node.mem_limit)} `, node.mem_alarm && h('span.badge.red', 'alarm')] },
    { title: 'Free disk', cell: node => [node.disk_free !== undefined && `${bytes(node.disk_free)} `, node.disk_free_alarm && h('span.badge.red', 'alarm')] },
    { title: 'Sockets', cell: node => node.running && `${count(node.sockets_used)} of ${count(node.sockets_total)}` },
    { title: 'Files', cell: node => node.running && `${count(node.fd_used)} of ${count(node.fd_total)}` },
  ],
};
