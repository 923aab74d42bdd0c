// The latest audit events of every node.
import { h } from '../ui/dom.js';
import { dateAndTime, text } from '../ui/format.js';
import { heading } from '../ui/parts.js';
import { pagedList } from '../ui/table.js';

/** @type {Column<Api.AuditEvent>[]} */
const COLUMNS = [
  { title: 'Time', cell: event => dateAndTime(event.time) },
  { title: 'Event', cell: event => event.event },
  { title: 'Who', cell: event => [h('div', event.user), h('div.faint', `${event.host} ${event.protocol}`)] },
  { title: 'Details', cell: event => Object.entries(event.details).map(([name, value]) => h('div.prose', h('span.faint', `${name} `), text(value))) },
  { title: 'Result', cell: event => (event.error ? h('div.prose', `Refused: ${event.error}`) : 'Done') },
];

/** @param {Page} page */
export const audit = page => [
  heading('Audit'),
  h('p.faint', 'The last 1,000 events of each node since it started. The log has them all.'),
  pagedList(page, 'audit', 'events', { columns: COLUMNS }),
];
