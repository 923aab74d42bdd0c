// Users, with their permissions in the chosen vhost and their access keys.
import { call, get, path } from './api.js';
import { h } from './dom.js';
import { ask, confirm, field, tell } from './forms.js';
import { pagedList } from './list.js';
import { button, facts, heading } from './parts.js';
import { identityProviders, roles } from './roles.js';

const ACCESS = ['configure', 'write', 'read'];

export function users(page) {
  const action = (label, act) => button(label, act, { class: 'link' });
  return [
    heading('Users', button('New user', () => edit(), { class: 'primary' })),
    pagedList(page, 'users', 'users', [
      { title: 'User', sort: 'name', cell: user => user.name },
      { title: 'Tags', cell: user => user.tags.map(tag => h('span.tag', tag)) },
      {
        title: 'Access keys',
        cell: user => user.access_keys.map(key =>
          h('div', h('code', key.id), h('span.faint', ` in ${key.vhost} `), action('Revoke', () => revokeKey(user, key)))),
      },
      {
        title: '',
        cell: user => h('div.actions',
          action('New key', () => createKey(user, page.vhost)),
          action('Permissions', () => permit(user, page.vhost).catch(page.report)),
          action('Edit', () => edit(user)),
          action('Delete', () => remove(user))),
      },
    ]),
    roles(page),
    identityProviders(page),
  ];
}

function edit(user) {
  const fields = [
    !user && field('Name', 'name', { required: true }),
    field('Password', 'password', { type: 'password', autocomplete: 'new-password', hint: user ? 'If empty, it stays' : 'If empty, only keys and certificates log in' }),
    field('Tags', 'tags', { value: user?.tags.join(', '), hint: 'management, policymaker, monitoring or administrator' }),
  ];
  ask(user ? `Edit ${user.name}` : 'New user', fields, 'Save', async ({ name = user.name, password, tags }) => {
    if (!user && (await get(path`users/${name}`).catch(() => null))) throw new Error(`${name} exists already`);
    await call('PUT', path`users/${name}`, { tags, password: password || undefined });
    return `Saved ${name}`;
  });
}

async function permit(user, vhost) {
  const url = path`permissions/${vhost}/${user.name}`;
  const current = (await get(path`users/${user.name}/permissions`)).find(each => each.vhost === vhost);
  const fields = [
    h('p', 'Patterns for names: .* allows all. With all three empty, the user cannot log in to this vhost.'),
    ACCESS.map(kind => field(`May ${kind}`, kind, { value: current?.[kind] })),
  ];
  ask(`${user.name} in ${vhost}`, fields, 'Save', async patterns => {
    if (ACCESS.some(kind => patterns[kind])) await call('PUT', url, patterns);
    else if (current) await call('DELETE', url);
    return `Saved the permissions of ${user.name}`;
  });
}

function createKey(user, vhost) {
  ask('New access key', h('p', `For SQS and SNS, with the permissions of ${user.name} and the account of ${vhost}.`), 'Create', async () => {
    const key = await call('POST', path`users/${user.name}/keys`, { vhost });
    tell('The secret is shown only now', facts({ AWS_ACCESS_KEY_ID: h('code', key.id), AWS_SECRET_ACCESS_KEY: h('code', key.secret) }));
    return `Created ${key.id}`;
  });
}

function revokeKey(user, key) {
  confirm('Revoke the key', `${key.id} stops working at once.`, 'Revoke', async () => {
    await call('DELETE', path`users/${user.name}/keys/${key.id}`);
    return `Revoked ${key.id}`;
  });
}

function remove({ name }) {
  confirm('Delete the user', `${name} is deleted, and their connections are closed.`, 'Delete', async () => {
    await call('DELETE', path`users/${name}`);
    return `Deleted ${name}`;
  });
}
