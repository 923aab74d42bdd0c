// What each vhost and user uses, beside its limits.
import { call, path } from '../api/client.js';
import { choice, field } from '../ui/fields.js';
import { count, text } from '../ui/format.js';
import { ask } from '../ui/forms.js';
import { heading, linkButton, nameCell, primaryButton } from '../ui/parts.js';
import { pagedList } from '../ui/table.js';

const USER_LIMITS = ['max-connections', 'max-channels', 'max-publish-rate'];

/** @type {Column<Api.Limit>[]} */
const COLUMNS = [
  { title: 'Of', sort: 'scope', cell: row => row.scope },
  { title: 'Name', sort: 'name', cell: row => nameCell(row.name) },
  { title: 'Limit', sort: 'limit', cell: row => row.limit },
  { title: 'Used', sort: 'used', number: row => row.used },
  { title: 'Value', cell: row => (typeof row.value === 'number' ? count(row.value) : text(row.value ?? 'None')) },
  { title: 'Times reached', sort: 'times_reached', number: row => row.times_reached },
];

/** @param {Page} page */
export const limits = page => [
  heading('Limits', page.may('administrator') && primaryButton('Limit a user', () => edit())),
  pagedList(page, 'limits', 'limits', {
    columns: COLUMNS,
    key: row => `${row.scope} ${row.limit} ${row.name}`,
    buttons: row => page.may('administrator') && linkButton('Edit', () => edit(row)),
  }),
];

/** @param {Api.Limit} [row] */
function edit(row) {
  const fields = [
    !row && [field('User', 'name', { required: true }), choice('Limit', 'limit', USER_LIMITS)],
    field('Value', 'value', { type: 'number', min: 0, value: text(row?.value ?? ''), hint: 'If empty, there is no limit' }),
  ];
  ask(row ? `${row.limit} of ${row.name}` : 'Limit a user', fields, 'Save', async values => {
    const { name, limit } = row ?? values;
    const url = path`${row?.scope ?? 'user'}-limits/${name}/${limit}`;
    await (values.value === '' ? call('DELETE', url) : call('PUT', url, { value: Number(values.value) }));
    return `Saved ${limit} of ${name}`;
  });
}
