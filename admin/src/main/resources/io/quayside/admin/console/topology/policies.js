// Policies and operator policies.
import { call, path, save } from '../api/client.js';
import { h } from '../ui/dom.js';
import { choice, field, newNameField } from '../ui/fields.js';
import { ask, confirm, Doubt, preview, tell } from '../ui/forms.js';
import { heading, linkButton, nameCell, button, pairs, primaryButton } from '../ui/parts.js';
import { filterBox, table } from '../ui/table.js';
import { matchList } from './matches.js';
import { doubtSettings, readSettings, settingFields } from './settings.js';

/** @typedef {{collection: string, noun: string, place: 'policy' | 'operator', tag: string}} Kind */
/** @typedef {Api.Policy & {kind: Kind}} Listed */

/** @type {Kind[]} */
const KINDS = [
  { collection: 'policies', noun: 'policy', place: 'policy', tag: 'policymaker' },
  { collection: 'operator-policies', noun: 'operator policy', place: 'operator', tag: 'administrator' },
];
const SCOPES = ['all', 'queues', 'classic_queues', 'quorum_queues', 'streams', 'exchanges'];

/** @param {string} vhost @returns {Promise<Listed[]>} */
export async function allPolicies(vhost, search = '') {
  const lists = KINDS.map(async kind => {
    /** @type {Api.Policy[]} */
    const found = await call('GET', kind.collection + path`/${vhost}?search=${search}`);
    return found.map(policy => ({ ...policy, kind }));
  });
  return (await Promise.all(lists)).flat();
}

/** @param {Page} page */
export function policies(page) {
  const [ordinary, ofOperator] = KINDS;
  return [
    heading('Policies',
      page.may(ofOperator.tag) && button('New operator policy', () => edit(page.vhost, ofOperator)),
      page.may(ordinary.tag) && primaryButton('New policy', () => edit(page.vhost, ordinary))),
    h('section.card', filterBox(page, 'Filter policies'), page.live('div', async () => table({
      key: policy => `${policy.kind.noun} ${policy.name}`,
      empty: 'No policies',
      limit: 500,
      columns: [
        { title: 'Policy', cell: policy => [nameCell(policy.name), policy.kind === ofOperator && h('span.badge.blue', 'operator')] },
        { title: 'Pattern', cell: policy => h('code', policy.pattern) },
        { title: 'Applies to', cell: policy => policy['apply-to'] },
        { title: 'Definition', cell: policy => pairs(policy.definition) },
        { title: 'Priority', number: policy => policy.priority },
      ],
      buttons: policy => [
        linkButton('Matches', async () => tell(`Where ${policy.name} applies`, matchList('Applies to', await matchesOf(policy.kind, policy)))),
        page.may(policy.kind.tag) && [linkButton('Edit', () => edit(page.vhost, policy.kind, policy)), linkButton('Delete', () => remove(policy))],
      ],
    }, await allPolicies(page.vhost, page.parameter('filter'))))),
  ];
}

/** @param {Kind} kind @param {Api.Policy} policy */
const urlOf = (kind, { vhost, name }) => kind.collection + path`/${vhost}/${name}`;

/** @param {Api.Policy} policy */
const bodyOf = ({ pattern, priority, definition, 'apply-to': scope }) => ({ pattern, priority, definition, 'apply-to': scope });

/** @param {Kind} kind @param {Api.Policy} policy @returns {Promise<Api.Matches>} */
const matchesOf = (kind, policy) => call('POST', `${urlOf(kind, policy)}/preview`, bodyOf(policy));

/** @param {string} vhost @param {Kind} kind @param {Api.Policy} [present] */
function edit(vhost, kind, present) {
  /** @param {Values} values @returns {Api.Policy} */
  const read = values => ({
    vhost,
    name: present?.name ?? (values.name || 'new'),
    pattern: values.pattern,
    'apply-to': values.scope,
    priority: Number(values.priority),
    definition: readSettings(kind.place, values),
  });
  const scopes = kind.place === 'operator' ? SCOPES.filter(scope => !['all', 'exchanges'].includes(scope)) : SCOPES;
  const fields = [
    !present && newNameField(),
    field('Pattern', 'pattern', { value: present?.pattern, required: true, placeholder: '^orders\\.', hint: 'A regular expression, which may match anywhere in a name' }),
    h('div.beside',
      choice('Applies to', 'scope', [...new Set([...scopes, present?.['apply-to'] ?? scopes[0]])], { value: present?.['apply-to'] }),
      field('Priority', 'priority', { type: 'number', value: present?.priority ?? 0 })),
    preview(async values => {
      const policy = read(values);
      // The server refuses an empty definition, so a key that every queue takes stands in for one.
      const definition = Object.keys(policy.definition).length ? policy.definition : { 'max-length': 1 };
      return policy.pattern && matchList('Applies to', await matchesOf(kind, { ...policy, definition }));
    }),
    settingFields(vhost, kind.place, present?.definition),
  ];
  ask(present ? `Edit the ${kind.noun} ${present.name}` : `New ${kind.noun}`, fields, 'Save', async (values, insists) => {
    const policy = read(values);
    if (!insists) await doubt(kind, policy);
    await save(urlOf(kind, policy), bodyOf(policy), !present);
    return `Saved ${policy.name}`;
  });
}

/** @param {Kind} kind @param {Api.Policy} policy */
async function doubt(kind, policy) {
  await doubtSettings(policy.vhost, kind.place, policy.definition);
  const { applies, items } = await matchesOf(kind, policy);
  if (!applies) throw new Doubt(`This ${kind.noun} would apply to nothing that exists now${items.length ? `, because ${items[0].objection}` : ''}.`);
}

/** @param {Listed} policy */
async function remove(policy) {
  const warning = [h('p', `${policy.name} stops applying at once: `, pairs(policy.definition)), matchList('Applies to', await matchesOf(policy.kind, policy))];
  confirm(`Delete the ${policy.kind.noun}`, warning, 'Delete', async () => {
    await call('DELETE', urlOf(policy.kind, policy));
    return `Deleted ${policy.name}`;
  });
}
