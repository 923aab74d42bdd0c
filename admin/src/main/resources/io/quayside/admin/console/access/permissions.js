// One user's permissions and topic permissions, in every vhost.
import { call, get, nullIfMissing, path } from '../api/client.js';
import { matchList } from '../topology/matches.js';
import { h } from '../ui/dom.js';
import { field, suggestingField } from '../ui/fields.js';
import { ask, confirm, preview } from '../ui/forms.js';
import { button, card, heading, linkButton, nameCell, primaryButton } from '../ui/parts.js';
import { table } from '../ui/table.js';

const KINDS = { configure: 'Declare, delete and pause', write: 'Publish, and bind to', read: 'Consume, purge, and bind from' };

/** @param {'configure' | 'write' | 'read'} kind @returns {Column<Api.Permission>} */
const patternColumn = kind => ({ title: `May ${kind}`, cell: each => h('code', each[kind]) });

/** @param {Page} page */
export function user(page) {
  const { name, vhost } = page;
  /** @type {Column<Api.Permission>} */
  const vhostColumn = { title: 'Vhost', cell: each => nameCell(each.vhost) };
  return [
    heading(name, vhost && [
      button('New topic permission', () => editTopicPermission(name, vhost)),
      primaryButton(`Permissions in ${vhost}`, () => editPermission(name, vhost)),
    ]),
    card('Permissions', page.live('div', async () => table({
      key: each => each.vhost,
      empty: 'No permissions, so this user can use no vhost',
      columns: [vhostColumn, patternColumn('configure'), patternColumn('write'), patternColumn('read')],
      buttons: each => [
        linkButton('Edit', () => editPermission(name, each.vhost)),
        linkButton('Revoke', () => revoke(path`permissions/${each.vhost}/${name}`, `${name} can no longer use ${each.vhost}.`)),
      ],
    }, await get(path`users/${name}/permissions`)))),
    card('Topic permissions', page.live('div', async () => table({
      key: each => JSON.stringify([each.vhost, each.exchange]),
      empty: 'None, so every routing key is allowed',
      columns: [vhostColumn, { title: 'Exchange', cell: each => each.exchange }, patternColumn('write'), patternColumn('read')],
      buttons: each => [
        linkButton('Edit', () => editTopicPermission(name, each.vhost, each)),
        linkButton('Remove', () => revoke(path`topic-permissions/${each.vhost}/${name}/${each.exchange ?? ''}`, `${name} may then use every routing key on ${each.exchange}.`)),
      ],
    }, await get(path`users/${name}/topic-permissions`)))),
  ];
}

/** @param {string} url @param {string} warning */
const revoke = (url, warning) => confirm('Remove the permission', warning, 'Remove', () => call('DELETE', url).then(() => 'Removed the permission'));

/** @param {string} name @param {string} vhost */
export async function editPermission(name, vhost) {
  const url = path`permissions/${vhost}/${name}`;
  const present = await get(url).catch(nullIfMissing);
  const fields = [
    h('p', 'Regular expressions for the names of queues and exchanges. .* allows all, and an empty one allows none.'),
    Object.entries(KINDS).map(([kind, hint]) => [
      field(`May ${kind}`, kind, { value: present?.[kind], hint }),
      preview(async ({ [kind]: pattern }) => !['', '.*'].includes(pattern) && [
        matchList('Matches', await get(path`matches/${vhost}?pattern=${pattern}`)),
        !/^(\^|\.\*)/.test(pattern) && h('p.warning', `Without ^ at its start, this matches anywhere in a name: orders.* also allows secret-orders.x.`),
      ]),
    ]),
  ];
  ask(`${name} in ${vhost}`, fields, 'Save', patterns => call('PUT', url, patterns).then(() => `Saved the permissions of ${name}`));
}

/** @param {string} name @param {string} vhost @param {Api.Permission} [present] */
function editTopicPermission(name, vhost, present) {
  const fields = [
    h('p', 'Regular expressions for routing keys on one topic exchange. {username} and {vhost} stand for those names.'),
    suggestingField('Exchange', 'exchange', path`exchanges/${vhost}`, { value: present?.exchange, required: true, readonly: Boolean(present) }),
    field('May publish with', 'write', { value: present?.write }),
    field('May bind with', 'read', { value: present?.read }),
  ];
  ask(`Topics of ${name} in ${vhost}`, fields, 'Save', values => call('PUT', path`topic-permissions/${vhost}/${name}`, values).then(() => 'Saved the topic permission'));
}
