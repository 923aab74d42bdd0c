// What each vhost and user uses, beside its limits.
import { call, path } from './api.js';
import { ask, choice, field } from './forms.js';
import { pagedList } from './list.js';
import { button, heading } from './parts.js';

const USER_LIMITS = ['max-connections', 'max-channels', 'max-publish-rate'];

export const limits = page => [
  heading('Limits', page.may('administrator') && button('Limit a user', () => edit({ scope: 'user' }), { class: 'primary' })),
  pagedList(page, 'limits', 'limits', [
    { title: 'Of', sort: 'scope', cell: row => row.scope },
    { title: 'Name', sort: 'name', cell: row => row.name },
    { title: 'Limit', sort: 'limit', cell: row => row.limit },
    { title: 'Used', sort: 'used', number: row => row.used },
    { title: 'Value', cell: row => row.value?.toLocaleString() ?? 'None' },
    { title: 'Times reached', sort: 'times_reached', number: row => row.times_reached },
    { title: '', cell: row => page.may('administrator') && button('Edit', () => edit(row), { class: 'link' }) },
  ]),
];

function edit(row) {
  const fields = [
    !row.name && [field('User', 'name', { required: true }), choice('Limit', 'limit', USER_LIMITS)],
    field('Value', 'value', { type: 'number', min: 0, value: row.value ?? '', hint: 'If empty, there is no limit' }),
  ];
  ask(row.name ? `${row.limit} of ${row.name}` : 'Limit a user', fields, 'Save', async ({ name = row.name, limit = row.limit, value }) => {
    const url = path`${row.scope}-limits/${name}/${limit}`;
    await (value === '' ? call('DELETE', url) : call('PUT', url, { value: Number(value) }));
    return `Saved ${limit} of ${name}`;
  });
}
