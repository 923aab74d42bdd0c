// Bindings and SNS subscriptions.
import { call, get, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { choice, field, pairsArea, suggestingField } from '../ui/fields.js';
import { ask, confirm } from '../ui/forms.js';
import { readPairs } from '../ui/pairs.js';
import { link, linkButton, pairs } from '../ui/parts.js';
import { table } from '../ui/table.js';

/**
 * The bindings at `urls`, with the SNS subscriptions that pass the filter.
 * @param {Page} page
 * @param {string[]} urls
 * @param {(subscription: Api.Subscription) => boolean} isWanted
 */
export async function bindingsTable(page, urls, isWanted) {
  const { vhost, name } = page;
  /** @type {[Api.Subscription[], ...Api.Binding[][]]} */
  const [subscriptions, ...bindings] = await Promise.all([get(path`subscriptions/${vhost}?name=${name}`), ...urls.map(get)]);
  const rows = [
    ...bindings.flat().filter(binding => binding.source).map(binding => ({
      from: binding.source,
      to: link(binding.destination_type, vhost, binding.destination),
      key: h('code', binding.routing_key),
      filter: pairs(binding.arguments),
      binding,
    })),
    ...subscriptions.filter(isWanted).map(each => ({
      from: each.topic,
      to: link('queue', vhost, each.queue),
      key: h('span.badge.aws', each.raw ? 'SNS, raw' : 'SNS'),
      filter: [h('code', each.filter_policy)],
      binding: undefined,
    })),
  ];
  return table({
    key: row => row.binding && urlOf(row.binding),
    empty: 'No bindings',
    limit: 100,
    columns: [
      { title: 'From', cell: row => link('exchange', vhost, row.from) },
      { title: 'To', cell: row => row.to },
      { title: 'Key', cell: row => row.key },
      { title: 'Arguments or filter', cell: row => row.filter },
    ],
    buttons: ({ binding }) => binding && page.rights.write && page.rights.read && linkButton('Unbind', () => unbind(binding)),
  }, rows);
}

/** @param {string} vhost @param {string} exchange @param {string} queue */
export function bind(vhost, exchange, queue) {
  const fields = [
    suggestingField('From the exchange', 'source', path`exchanges/${vhost}`, { value: exchange, required: true }),
    h('div.beside',
      choice('To', 'kind', { q: 'A queue', e: 'An exchange' }),
      suggestingField('Named', 'destination', values => path`${values.get('kind') === 'e' ? 'exchanges' : 'queues'}/${vhost}`, { value: queue, required: true })),
    field('Binding key', 'key'),
    pairsArea('Arguments', 'settings', 'x-match=all'),
  ];
  ask('New binding', fields, 'Bind', async ({ source, kind, destination, key, settings }) => {
    await call('POST', path`bindings/${vhost}/e/${source}/${kind}/${destination}`, { routing_key: key, arguments: readPairs(settings) });
    return `Bound ${destination}`;
  });
}

/** @param {Api.Binding} binding */
const urlOf = binding =>
  path`bindings/${binding.vhost}/e/${binding.source}/${binding.destination_type[0]}/${binding.destination}/${binding.properties_key}`;

/** @param {Api.Binding} binding */
function unbind(binding) {
  confirm('Remove the binding', `${binding.destination} no longer gets '${binding.routing_key}' from ${binding.source}.`, 'Unbind', async () => {
    await call('DELETE', urlOf(binding));
    return `Unbound ${binding.destination}`;
  });
}
