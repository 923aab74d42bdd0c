// The list of bridges.
import { call, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { checkbox } from '../ui/fields.js';
import { count, duration, plural } from '../ui/format.js';
import { confirm } from '../ui/forms.js';
import { heading, link, linkButton, nameCell, primaryButton } from '../ui/parts.js';
import { pagedList } from '../ui/table.js';
import { editBridge } from './editor.js';

/** @type {Record<string, string>} */
const TONES = { running: 'green', starting: 'blue', paused: 'plain', retrying: 'red', halted: 'red' };

/** @type {Column<Api.Bridge>[]} */
const COLUMNS = [
  { title: 'Bridge', sort: 'name', cell: each => (each.phase ? link('bridge', each.vhost, each.name) : nameCell(each.name)) },
  { title: 'State', sort: 'state', cell: each => h(`span.badge.${TONES[each.state]}`, each.state) },
  { title: 'Way', cell: each => h('div.prose', h('div', each.from), h('div.faint', `${each.kind === 'migration' ? '⇄' : '→'} ${each.to}`)) },
  { title: 'Backlog', sort: 'backlog', cell: each => (each.backlog === null ? h('span.faint', 'unknown') : count(each.backlog)) },
  { title: 'Moved', sort: 'moved', number: each => each.moved },
  { title: 'Parked', sort: 'parked', cell: each => (each.parked ? [count(each.parked), ' in ', link('queue', each.vhost, each.park)] : h('span.faint', '0')) },
  { title: 'Last error', cell: each => each.last_error && h('div.prose', each.last_error, h('small', `${duration(Date.now() - each.last_error_at)} ago`)) },
];

/** @param {Page} page */
export const bridges = page => [
  heading('Bridges', page.may('administrator') && primaryButton('New bridge', () => editBridge(page.vhost))),
  pagedList(page, path`bridges/${page.vhost}`, 'bridges', {
    columns: COLUMNS,
    key: each => each.name,
    buttons: each => page.may('administrator') && each.kind !== 'subscription' && [
      pauseOrResume(each),
      each.kind !== 'migration' && [linkButton('Edit', () => editBridge(each.vhost, each.name)), linkButton('Delete', () => remove(each))],
    ],
  }),
];

/** @param {Api.Bridge} bridge */
function pauseOrResume({ vhost, name, state }) {
  const [verb, effect, pastTense] = ['paused', 'halted'].includes(state)
    ? ['Resume', 'moves messages again', 'Resumed']
    : ['Pause', 'stops, and messages wait at its source', 'Paused'];
  return linkButton(verb, () => confirm(`${verb} the bridge`, `${name} ${effect}.`, verb,
    () => call('POST', path`bridges/${vhost}/${name}/${verb.toLowerCase()}`).then(() => `${pastTense} ${name}`)));
}

/** @param {Api.Bridge} bridge */
function remove({ vhost, name, from, to, backlog }) {
  const fields = [
    h('p', `${name} stops moving messages from ${from} to ${to}. Its backlog is ${backlog === null ? 'unknown' : plural(backlog, 'message')}. `
      + 'A queue or subscription that it made is deleted with it, but only if that is empty.'),
    checkbox('Leave that behind if it cannot be removed', 'force'),
  ];
  confirm('Delete the bridge', fields, 'Delete',
    values => call('DELETE', path`bridges/${vhost}/${name}?force=${'force' in values}`).then(() => `Deleted ${name}`));
}
