import { h } from './dom.js';
import { pagedList } from './list.js';
import { heading } from './parts.js';

const shown = value => (typeof value === 'string' ? value : JSON.stringify(value));

export const audit = page => [
  heading('Audit'),
  h('p.faint', 'The last 1,000 events of each node since it started. The log has them all.'),
  pagedList(page, 'audit', 'events', [
    { title: 'Time', cell: event => new Date(event.time).toLocaleString() },
    { title: 'Event', cell: event => event.event },
    { title: 'Who', cell: event => [h('div', event.user), h('div.faint', `${event.host} ${event.protocol}`)] },
    { title: 'Details', cell: event => Object.entries(event.details).map(([name, value]) => h('div', h('span.faint', `${name} `), shown(value))) },
    { title: 'Result', cell: event => (event.error ? `Refused: ${event.error}` : 'Done') },
  ]),
];
