// The route tester: shows which queues a message would reach, and why it would miss others. Nothing is sent.
import { call, messageOf, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { field, suggestingField } from '../ui/fields.js';
import { count } from '../ui/format.js';
import { form } from '../ui/forms.js';
import { card, heading, link, problem } from '../ui/parts.js';
import { filterBox, table } from '../ui/table.js';
import { messageFields, readMessage } from './publish.js';

/** @param {Page} page */
export function routeTester(page) {
  /** The input is kept with the browser's history, because a body does not belong in an address. @type {Values | null} */
  const earlier = history.state;
  /** @param {Values} values @returns {Promise<Api.Route>} */
  const test = async values => call('POST', path`exchanges/${page.vhost}/${values.exchange}/route`, readMessage(values));
  /** @type {Promise<Api.Route | string> | null} */
  let route = earlier && test(earlier).catch(messageOf);
  const fields = [
    suggestingField('Exchange or topic', 'exchange', path`exchanges/${page.vhost}`, { value: earlier?.exchange ?? page.name, required: true }),
    field('Routing key', 'key', { value: earlier?.key }),
    messageFields(earlier ?? {}),
  ];
  return [
    heading('Route tester'),
    h('div.sidelong',
      card(null, form(fields, h('button.primary', 'Where would it go?'), async values => {
        history.replaceState(values, '');
        route = test(values).catch(messageOf);
        await route;
        page.refresh();
      })),
      card(null, filterBox(page, 'Why not this queue?'), page.live('div', async () => {
        const found = await route;
        if (typeof found === 'string') return problem(found);
        return found ? verdict(page.vhost, found, page.parameter('filter')) : h('p.faint', 'Describe a message. Nothing is sent.');
      }))),
  ];
}

/** @param {string} vhost @param {Api.Route} route @param {string} sought */
function verdict(vhost, { queues, steps }, sought) {
  const found = steps.filter(step => step.destination.toLowerCase().includes(sought.toLowerCase())).sort((one, other) => Number(other.taken) - Number(one.taken));
  return [
    h('h2', { role: 'status' }, `It would reach ${queues.length === 1 ? 'one queue' : `${queues.length ? count(queues.length) : 'no'} queues`}`),
    table({
      empty: sought ? 'Nothing on its way is bound to such a queue' : 'Nothing is bound to this exchange',
      limit: 200,
      columns: [
        { title: 'Goes', cell: step => h(`span.badge.${step.taken ? 'green' : 'red'}`, step.taken ? 'yes' : 'no') },
        { title: 'From', cell: step => link('exchange', vhost, step.source) },
        { title: 'To', cell: step => link(step.destination_type, vhost, step.destination) },
        { title: 'Why', cell: step => h('div.prose', step.why) },
      ],
    }, found),
  ];
}
