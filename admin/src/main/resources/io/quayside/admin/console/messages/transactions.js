// XA branches that are in doubt.
import { call, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { duration, plural } from '../ui/format.js';
import { confirm } from '../ui/forms.js';
import { heading, link, linkButton } from '../ui/parts.js';
import { pagedList } from '../ui/table.js';

/** @type {Record<string, string>} */
const STATES = { in_doubt: 'In doubt', heuristic_commit: 'Committed by an operator', heuristic_rollback: 'Rolled back by an operator' };

/** @type {Column<Api.Branch>[]} */
const COLUMNS = [
  { title: 'Xid', sort: 'name', cell: branch => h('code', branch.name) },
  { title: 'State', sort: 'state', cell: branch => STATES[branch.state] },
  { title: 'Age', sort: 'age_seconds', cell: branch => duration(1000 * branch.age_seconds) },
  { title: 'User', cell: branch => branch.user },
  { title: 'Sends', number: branch => branch.sends },
  { title: 'Receives', number: branch => branch.receives },
  { title: 'Queues', cell: branch => branch.queues.map(name => h('div', link('queue', branch.vhost, name))) },
];

/** @param {Page} page */
export const transactions = page => [
  heading('Transactions'),
  h('p.faint', 'XA branches that are prepared, and wait for their transaction managers.'),
  pagedList(page, path`transactions/${page.vhost}`, 'branches', {
    columns: COLUMNS,
    key: branch => branch.name,
    buttons: branch => page.may('administrator') && decisions(branch),
  }),
];

/** @param {Api.Branch} branch */
function decisions({ vhost, name, state, sends, receives }) {
  const url = path`transactions/${vhost}/${name}`;
  /** @param {string} verb @param {string} warning @param {string} method @param {string} target @param {string} notice */
  const decision = (verb, warning, method, target, notice) =>
    linkButton(verb, () => confirm(`${verb} the branch`, `${name}: ${warning}`, verb, () => call(method, target).then(() => notice)));
  const [sent, received] = [plural(sends, 'sent message'), plural(receives, 'received message')];
  const risk = 'If its transaction manager has decided otherwise, the messages will disagree with the database.';
  return state === 'in_doubt'
    ? [
      decision('Commit', `${sent} will be delivered, and ${received} deleted. ${risk}`, 'POST', `${url}/commit`, 'Committed the branch'),
      decision('Roll back', `${sent} will be deleted, and ${received} delivered again. ${risk}`, 'POST', `${url}/rollback`, 'Rolled the branch back'),
    ]
    : decision('Forget', 'its transaction manager will not be told what was decided.', 'DELETE', url, 'Forgot the branch');
}
