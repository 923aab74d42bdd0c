// Roles, which give temporary AWS credentials, and the identity providers that the server asks.
import { call, get, path } from './api.js';
import { h } from './dom.js';
import { area, ask, confirm, field } from './forms.js';
import { button, card, table } from './parts.js';

export const roles = page => card('Roles',
  page.live('div', async () => table([
    { title: 'Role', cell: role => h('code', role.arn) },
    { title: 'Acts as', cell: role => role.user },
    {
      title: 'Trusts',
      cell: role => [
        role.trusted_users.map(user => h('span.tag', `user ${user}`)),
        role.trusted_web_identities.map(each => h('div', h('code', each.subject), h('span.faint', ` of ${each.issuer}`))),
      ],
    },
    {
      title: '',
      cell: role => h('div.actions', button('Edit', () => edit(role), { class: 'link' }), button('Delete', () => remove(role), { class: 'link' })),
    },
  ], await get('roles'), 'No roles')),
  h('div.actions', button('New role', () => edit({ vhost: page.vhost }))));

export const identityProviders = page => page.live('div', async () => {
  const providers = await get('identity-providers');
  return providers.length > 0 && card('Identity providers', table([
    { title: 'Kind', cell: each => each.kind },
    { title: 'URL', cell: each => each.url },
    { title: 'Last call', cell: each => each.problem || (each.state === 'up' ? 'Answered' : 'None yet') },
  ], providers));
});

function edit(role) {
  const fields = [
    !role.name && field('Name', 'name', { required: true }),
    field('Acts as the user', 'user', { value: role.user, required: true }),
    field('Trusted users', 'users', { value: role.trusted_users?.join(', '), hint: 'Who may call AssumeRole' }),
    area('Trusted web identities', 'identities', {
      value: role.trusted_web_identities?.map(each => `${each.issuer} ${each.subject} ${each.audience}`).join('\n'),
      hint: 'One to a line: the issuer, the subject, and any audience other than sts.amazonaws.com',
    }),
    field('Longest session, in seconds', 'seconds', { type: 'number', min: 900, max: 43200, value: role.max_session_seconds ?? 3600 }),
  ];
  ask(role.name ? `Edit ${role.name}` : `New role in ${role.vhost}`, fields, 'Save', async ({ name = role.name, user, users, identities, seconds }) => {
    if (!role.name && (await get(path`roles/${name}`).catch(() => null))) throw new Error(`${name} exists already`);
    await call('PUT', path`roles/${name}`, {
      user,
      vhost: role.vhost,
      trusted_users: users.split(',').map(each => each.trim()).filter(Boolean),
      trusted_web_identities: identities.split('\n').filter(line => line.trim()).map(readIdentity),
      max_session_seconds: Number(seconds),
    });
    return `Saved ${name}`;
  });
}

function readIdentity(line) {
  const [issuer, subject, audience, ...rest] = line.trim().split(/\s+/);
  if (!subject || rest.length) throw new Error(`'${line}' is not an issuer, a subject and perhaps an audience`);
  return { issuer, subject, audience };
}

function remove({ name }) {
  confirm('Delete the role', `The credentials of ${name} stop working at once.`, 'Delete', async () => {
    await call('DELETE', path`roles/${name}`);
    return `Deleted ${name}`;
  });
}
