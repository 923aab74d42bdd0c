// Roles, which give temporary AWS credentials, and the identity providers that the server asks.
import { call, get, path, save } from '../api/client.js';
import { h } from '../ui/dom.js';
import { area, field, newNameField, suggestingField } from '../ui/fields.js';
import { ask, confirm } from '../ui/forms.js';
import { actions, button, card, linkButton, tag } from '../ui/parts.js';
import { table } from '../ui/table.js';

/** @type {TableSpec<Api.Role>} */
const ROLE_TABLE = {
  key: role => role.name,
  empty: 'No roles',
  columns: [
    { title: 'Role', cell: role => h('code', role.arn) },
    { title: 'Acts as', cell: role => role.user },
    {
      title: 'Trusts',
      cell: role => [
        role.trusted_users.map(user => tag(`user ${user}`)),
        role.trusted_web_identities.map(each => h('div', h('code', each.subject), h('span.faint', ` of ${each.issuer}`))),
      ],
    },
  ],
  buttons: role => [linkButton('Edit', () => edit(role.vhost, role)), linkButton('Delete', () => remove(role))],
};

/** @param {Page} page */
export const roles = page =>
  card('Roles', page.live('div', async () => table(ROLE_TABLE, await get('roles'))), page.vhost && actions(button('New role', () => edit(page.vhost))));

/** @param {Page} page */
export const identityProviders = page => page.live('div', async () => {
  /** @type {Api.IdentityProvider[]} */
  const providers = await get('identity-providers');
  return providers.length > 0 && card('Identity providers', table({
    empty: '',
    columns: [
      { title: 'Kind', cell: each => each.kind },
      { title: 'URL', cell: each => each.url },
      { title: 'Last call', cell: each => each.problem || (each.state === 'up' ? 'Answered' : 'None yet') },
    ],
  }, providers));
});

/** @param {string} vhost @param {Api.Role} [present] */
function edit(vhost, present) {
  const fields = [
    !present && newNameField(),
    suggestingField('Acts as the user', 'user', 'users', { value: present?.user, required: true }),
    field('Trusted users', 'users', { value: present?.trusted_users.join(', '), hint: 'Who may call AssumeRole' }),
    area('Trusted web identities', 'identities', {
      value: present?.trusted_web_identities.map(each => `${each.issuer} ${each.subject} ${each.audience}`).join('\n'),
      hint: 'One to a line: the issuer, the subject, and any audience other than sts.amazonaws.com',
    }),
    field('Longest session, in seconds', 'seconds', { type: 'number', min: 900, max: 43200, value: present?.max_session_seconds ?? 3600 }),
  ];
  ask(present ? `Edit ${present.name}` : `New role in ${vhost}`, fields, 'Save', async values => {
    const name = present?.name ?? values.name;
    await save(path`roles/${name}`, {
      user: values.user,
      vhost,
      trusted_users: values.users.split(',').map(each => each.trim()).filter(Boolean),
      trusted_web_identities: values.identities.split('\n').filter(line => line.trim()).map(readIdentity),
      max_session_seconds: Number(values.seconds),
    }, !present);
    return `Saved ${name}`;
  });
}

/** @param {string} line */
function readIdentity(line) {
  const [issuer, subject, audience, ...rest] = line.trim().split(/\s+/);
  if (!subject || rest.length) throw new Error(`'${line}' is not an issuer, a subject and perhaps an audience`);
  return { issuer, subject, audience };
}

/** @param {Api.Role} role */
const remove = ({ name }) =>
  confirm('Delete the role', `The credentials of ${name} stop working at once.`, 'Delete', () => call('DELETE', path`roles/${name}`).then(() => `Deleted ${name}`));
