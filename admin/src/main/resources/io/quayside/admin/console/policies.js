import { call, path } from './api.js';
import { h } from './dom.js';
import { ask, choice, confirm, field, pairsArea, readPairs } from './forms.js';
import { pagedList } from './list.js';
import { button, heading, pairs } from './parts.js';

export const policies = page => [
  heading('Policies', page.may('policymaker') && button('Set a policy', () => set(page.vhost), { class: 'primary' })),
  pagedList(page, path`policies/${page.vhost}`, 'policies', [
    { title: 'Policy', sort: 'name', cell: policy => policy.name },
    { title: 'Pattern', cell: policy => h('code', policy.pattern) },
    { title: 'Applies to', cell: policy => policy['apply-to'] },
    { title: 'Definition', cell: policy => pairs(policy.definition) },
    { title: 'Priority', sort: 'priority', number: policy => policy.priority },
    { title: '', cell: policy => page.may('policymaker') && button('Delete', () => remove(policy), { class: 'link' }) },
  ]),
];

function set(vhost) {
  const fields = [
    field('Name', 'name', { required: true, hint: 'A policy of the same name is replaced' }),
    field('Pattern', 'pattern', { required: true, placeholder: '^orders' }),
    choice('Applies to', 'scope', ['all', 'queues', 'exchanges']),
    field('Priority', 'priority', { type: 'number', value: 0 }),
    pairsArea('Definition', 'definition', 'max-length=1000'),
  ];
  ask('Set a policy', fields, 'Set', async ({ name, pattern, scope, priority, definition }) => {
    await call('PUT', path`policies/${vhost}/${name}`, { pattern, 'apply-to': scope, priority: Number(priority), definition: readPairs(definition) });
    return `Set ${name}`;
  });
}

function remove({ vhost, name }) {
  confirm('Delete the policy', `${name} stops applying at once.`, 'Delete', async () => {
    await call('DELETE', path`policies/${vhost}/${name}`);
    return `Deleted ${name}`;
  });
}
