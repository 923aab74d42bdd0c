// Users, with their access keys.
import { call, get, nullIfMissing, path, save } from '../api/client.js';
import { h } from '../ui/dom.js';
import { checkbox, choice, newNameField, secretField } from '../ui/fields.js';
import { plural } from '../ui/format.js';
import { ask, confirm, tell } from '../ui/forms.js';
import { facts, heading, link, linkButton, primaryButton, tag } from '../ui/parts.js';
import { pagedList } from '../ui/table.js';
import { editPermission } from './permissions.js';
import { identityProviders, roles } from './roles.js';

const TAGS = {
  management: 'Uses the console and the API, within their permissions',
  policymaker: 'Also sets policies',
  monitoring: 'Also sees nodes, bridges and all connections',
  administrator: 'Also manages vhosts, users and limits',
};

/** @param {Page} page */
export function users(page) {
  /** @type {Api.Permission[]} */
  let permissions = [];
  /** @type {Column<Api.User>[]} */
  const columns = [
    { title: 'User', sort: 'name', cell: user => link('user', page.vhost, user.name) },
    { title: 'Tags', cell: user => user.tags.map(tag) },
    { title: 'Password', cell: user => (user.password_hash ? 'Yes' : h('span.faint', 'None')) },
    { title: 'Vhosts', cell: user => permissions.filter(each => each.user === user.name).map(each => tag(each.vhost)) },
    {
      title: 'Access keys',
      cell: user => user.access_keys.map(key =>
        h('div', { 'data-key': key.id }, h('code', key.id), h('span.faint', ` in ${key.vhost} `), linkButton('Revoke', () => revokeKey(user, key.id)))),
    },
  ];
  return [
    heading('Users', primaryButton('New user', () => edit())),
    pagedList(page, 'users', 'users', {
      columns,
      key: user => user.name,
      loadFirst: async () => (permissions = await get('permissions')),
      buttons: user => [
        linkButton('New key', () => createKey(user, page.vhost)),
        page.vhost && linkButton('Permissions', () => editPermission(user.name, page.vhost)),
        linkButton('Edit', () => edit(user)),
        linkButton('Delete', () => remove(user)),
      ],
    }),
    roles(page),
    identityProviders(page),
  ];
}

/** @param {Api.User} [present] */
function edit(present) {
  const tags = Object.entries({ ...Object.fromEntries(present?.tags.map(each => [each, '']) ?? []), ...TAGS });
  const fields = [
    !present && newNameField(),
    secretField('Password', 'password', { hint: present ? 'If empty, it stays' : 'If empty, only keys and certificates log in' }),
    present?.password_hash && checkbox('Remove the password', 'noPassword', false, 'Then only keys and certificates log in'),
    tags.map(([each, hint]) => checkbox(each, `tag-${each}`, present?.tags.includes(each), hint)),
  ];
  ask(present ? `Edit ${present.name}` : 'New user', fields, 'Save', async values => {
    const name = present?.name ?? values.name;
    if (!present && name.includes(':')) throw new Error('A name with a colon could never log in over HTTP, where a colon ends the name.');
    if ('noPassword' in values && values.password) throw new Error('Either give a new password or remove it.');
    const password = 'noPassword' in values ? { password_hash: '' } : { password: values.password || undefined };
    await save(path`users/${name}`, { tags: tags.map(([each]) => each).filter(each => `tag-${each}` in values), ...password }, !present);
    return `Saved ${name}`;
  });
}

/** @param {Api.User} user @param {string} chosenVhost */
async function createKey({ name }, chosenVhost) {
  /** @type {Api.Permission[]} */
  const permissions = await get(path`users/${name}/permissions`);
  if (!permissions.length) throw new Error(`${name} has no permissions in any vhost, so a key could do nothing. Give them some first.`);
  const fields = choice('Vhost', 'vhost', permissions.map(each => each.vhost), { value: chosenVhost, hint: `The key is for SQS and SNS, with the permissions of ${name} there` });
  ask('New access key', fields, 'Create', async ({ vhost }) => {
    const key = await call('POST', path`users/${name}/keys`, { vhost });
    tell('The secret is shown only now', facts({ AWS_ACCESS_KEY_ID: h('code', key.id), AWS_SECRET_ACCESS_KEY: h('code', key.secret) }));
    return `Created ${key.id}`;
  });
}

/** @param {Api.User} user @param {string} id */
const revokeKey = (user, id) =>
  confirm('Revoke the key', `${id} of ${user.name} stops working at once.`, 'Revoke',
    () => call('DELETE', path`users/${user.name}/keys/${id}`).then(() => `Revoked ${id}`));

/** @param {Api.User} user */
async function remove({ name, access_keys: keys }) {
  const connections = (await get(path`connections/username/${name}`).catch(nullIfMissing)) ?? [];
  const warning = `${name} will be deleted, with their permissions and ${plural(keys.length, 'access key')}. ${plural(connections.length, 'connection')} will be closed.`;
  confirm('Delete the user', warning, 'Delete', () => call('DELETE', path`users/${name}`).then(() => `Deleted ${name}`));
}
