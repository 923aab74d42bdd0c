// Vhosts.
import { call, get, path, save } from '../api/client.js';
import { h } from '../ui/dom.js';
import { checkbox, choice, field, newNameField } from '../ui/fields.js';
import { plural } from '../ui/format.js';
import { ask, confirm } from '../ui/forms.js';
import { heading, linkButton, primaryButton, tag } from '../ui/parts.js';
import { pagedList } from '../ui/table.js';

/** @param {Api.Vhost} vhost */
const isRunning = vhost => Object.values(vhost.cluster_state).includes('running');

/** @type {Column<Api.Vhost>[]} */
const COLUMNS = [
  {
    title: 'Vhost',
    sort: 'name',
    cell: vhost => [h('a.name', { href: path`#/overview/${vhost.name}`, title: vhost.name }, vhost.name), h('small.prose', vhost.description)],
  },
  {
    title: 'Marked',
    cell: vhost => [
      !isRunning(vhost) && h('span.badge.red', 'stopped'),
      vhost.tracing && h('span.badge.blue', 'tracing'),
      vhost.protected_from_deletion && h('span.badge.plain', 'protected'),
      vhost.tags?.map(tag),
    ],
  },
  { title: 'AWS account', cell: vhost => vhost.aws_account },
  { title: 'Ready', sort: 'messages_ready', number: vhost => vhost.messages_ready ?? 0 },
  { title: 'Leased', sort: 'messages_unacknowledged', number: vhost => vhost.messages_unacknowledged ?? 0 },
];

/** @param {Page} page */
export const vhosts = page => [
  heading('Vhosts', primaryButton('New vhost', () => edit())),
  pagedList(page, 'vhosts', 'vhosts', {
    columns: COLUMNS,
    key: vhost => vhost.name,
    buttons: vhost => [
      isRunning(vhost) && linkButton('Edit', () => edit(vhost)),
      !vhost.protected_from_deletion && linkButton('Delete', () => remove(vhost)),
    ],
  }),
];

/** @param {Api.Vhost} [present] */
function edit(present) {
  const fields = [
    !present && newNameField(),
    field('Description', 'description', { value: present?.description }),
    field('Tags', 'tags', { value: present?.tags?.join(', '), hint: 'With commas between them' }),
    choice('Default queue type', 'type', ['classic', 'quorum'], { value: present?.default_queue_type }),
    !present && field('AWS account id', 'account', { pattern: '\\d{12}', hint: 'Twelve digits, which cannot change later. If empty, the server chooses' }),
    checkbox('Protected from deletion', 'protected', present?.protected_from_deletion),
    checkbox('Tracing', 'tracing', present?.tracing, 'Copies each publish and delivery to amq.rabbitmq.trace, until a restart'),
  ];
  ask(present ? `Edit ${present.name}` : 'New vhost', fields, 'Save', async values => {
    const name = present?.name ?? values.name;
    await save(path`vhosts/${name}`, {
      description: values.description,
      tags: values.tags,
      default_queue_type: values.type,
      aws_account: values.account || undefined,
      protected_from_deletion: 'protected' in values,
      tracing: 'tracing' in values,
    }, !present);
    return `Saved ${name}`;
  });
}

/** @param {string} name */
async function contentsOf(name) {
  /** @type {[Api.Overview, Api.Bridge[]]} */
  const [{ object_totals: objects, queue_totals: depth }, bridges] = await Promise.all([get(path`overview?vhost=${name}`), get(path`bridges/${name}`)]);
  return `${plural(objects.queues, 'queue')}, ${plural(depth.messages + depth.messages_delayed, 'message')}, ${plural(bridges.length, 'bridge')}, `
    + `and its exchanges, policies and permissions. ${plural(objects.connections, 'connection')} will be closed`;
}

/** @param {Api.Vhost} vhost */
async function remove(vhost) {
  const contents = isRunning(vhost) ? await contentsOf(vhost.name) : 'all that it holds, which cannot be counted while it is stopped';
  const fields = [h('p', `${vhost.name} will be deleted for good, with ${contents}.`), field('Type its name to agree', 'name', { required: true })];
  confirm('Delete the vhost', fields, 'Delete', async ({ name }) => {
    if (name !== vhost.name) throw new Error(`That is not '${vhost.name}'`);
    await call('DELETE', path`vhosts/${name}`);
    return `Deleted ${name}`;
  });
}
