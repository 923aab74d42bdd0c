import { call, get, path } from './api.js';
import { bind, bindingsTable } from './bindings.js';
import { chart } from './chart.js';
import { publish } from './compose.js';
import { ask, choice, confirm, field, pairsArea, readPairs } from './forms.js';
import { pagedList } from './list.js';
import { badge, button, card, facts, heading, link, pairs, rate } from './parts.js';

const TYPES = ['topic', 'direct', 'fanout', 'headers', 'x-consistent-hash', 'x-modulus-hash', 'x-delayed-message', 'x-message-deduplication'];

export const exchanges = page => [
  heading('Exchanges', button('New exchange', () => declare(page.vhost), { class: 'primary' })),
  pagedList(page, path`exchanges/${page.vhost}`, 'exchanges', [
    { title: 'Exchange or topic', sort: 'name', cell: each => link('exchange', each.vhost, each.name) },
    { title: 'Type', sort: 'type', cell: each => each.type },
    { title: 'Fed over', cell: each => each.producer_protocols.map(badge) },
    { title: 'Arguments', cell: each => pairs(each.arguments) },
    { title: 'In/s', sort: 'message_stats.publish_in_details.rate', number: each => rate(each, 'publish_in') },
    { title: 'Out/s', sort: 'message_stats.publish_out_details.rate', number: each => rate(each, 'publish_out') },
  ]),
];

export function exchange(page) {
  const { vhost, name } = page;
  const url = path`exchanges/${vhost}/${name}`;
  const remove = () => confirm('Delete the exchange', `${name} and its bindings are deleted for good.`, 'Delete', async () => {
    await call('DELETE', url);
    location.hash = path`/exchanges/${vhost}`;
    return `Deleted ${name}`;
  });
  return [
    heading(name,
      button('Publish', () => publish(vhost, name), { class: 'primary' }),
      button('Test a route', () => (location.hash = path`/route/${vhost}/${name}`)),
      button('Bind', () => bind(vhost, name, '')),
      button('Delete', remove)),
    page.live('div.columns', async () => {
      const found = await get(url);
      return [
        chart(url, 'Messages a second', [['In', 'blue', rate(found, 'publish_in')], ['Out', 'green', rate(found, 'publish_out')]]),
        card('Settings', facts({
          Kind: [found.type, found.durable ? 'durable' : 'transient', found.internal && 'internal', found.auto_delete && 'auto-delete'].filter(Boolean).join(', '),
          Arguments: pairs(found.arguments),
          Policy: found.policy ?? '',
          'Fed over': found.producer_protocols.map(badge),
        })),
      ];
    }),
    card('Bindings', page.live('div', () => bindingsTable(vhost, `${url}/bindings/source`, each => each.topic === name, name))),
  ];
}

function declare(vhost) {
  const fields = [field('Name', 'name', { required: true }), choice('Type', 'type', TYPES), pairsArea('Arguments', 'settings', 'alternate-exchange=rest')];
  ask('New exchange', fields, 'Declare', async ({ name, type, settings }) => {
    await call('PUT', path`exchanges/${vhost}/${name}`, { type, durable: true, arguments: readPairs(settings) });
    return `Declared ${name}`;
  });
}
