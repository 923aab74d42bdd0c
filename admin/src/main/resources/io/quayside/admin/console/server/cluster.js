// A cluster's nodes, and where each vhost is led and kept.
import { call, get, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { field, newNameField } from '../ui/fields.js';
import { plural } from '../ui/format.js';
import { ask, confirm } from '../ui/forms.js';
import { card, heading, linkButton, nameCell, primaryButton, problem, tag } from '../ui/parts.js';
import { table } from '../ui/table.js';

/** @type {Record<string, string>} */
const TONES = { up: 'green', ok: 'green', moving: 'blue' };

/** @param {{state: string}} each */
const state = each => h(`span.badge.${TONES[each.state] ?? 'red'}`, each.state);

/** @param {Api.Cluster} status */
export function clusterProblems({ nodes, vhosts, register }) {
  const leaderless = vhosts.filter(each => each.state === 'unavailable');
  return [
    nodes.filter(node => node.state !== 'up').map(node => problem(`Node ${node.name} is unreachable.`)),
    leaderless.length > 0 && problem(`No leader, and so no service, for ${plural(leaderless.length, 'vhost')}: ${leaderless.slice(0, 10).map(each => each.name).join(', ')}.`),
    register.state === 'unavailable' && problem('The cluster has no quorum. Users and vhosts cannot be changed.'),
  ];
}

/** @param {Page} page */
export const cluster = page => [
  heading('Cluster', page.may('administrator') && primaryButton('Add a node', addNode)),
  page.live('div.page', async () => {
    /** @type {Api.Cluster} */
    const status = await get('cluster');
    return [
      clusterProblems(status),
      status.damage.map(damage => problem(`The ${damage}.`)),
      card(`Nodes, as ${status.node} sees them`, table({
        key: node => node.name,
        empty: 'No nodes',
        columns: [
          { title: 'Node', cell: node => node.name },
          { title: 'Address', cell: node => node.address },
          { title: 'State', cell: state },
          { title: 'Leads', number: node => node.leads },
          { title: 'Holds', number: node => node.holds },
        ],
        buttons: node => page.may('administrator') && linkButton('Remove', () => removeNode(node)),
      }, status.nodes)),
      card('Vhosts', table({
        key: each => each.name ?? '',
        empty: 'No vhosts',
        columns: [
          { title: 'Vhost', cell: each => (each.name ? nameCell(each.name) : h('span.faint', 'the register of users and vhosts')) },
          { title: 'State', cell: state },
          { title: 'Leader', cell: each => [each.leader, each.pinned && tag('pinned')] },
          { title: 'On', cell: copies },
          { title: 'Damaged on', cell: each => each.damaged.map(tag) },
        ],
        buttons: ({ name, leader, pinned, current, damaged }) => page.may('administrator') && name !== undefined && [
          current.filter(node => node !== leader).map(node => linkButton(`Lead on ${node}`, () => moveLead(name, node))),
          pinned && linkButton('Unpin', () => unpin(name)),
          damaged.map(node => linkButton(`Repair on ${node}`, () => repair(name, node))),
        ],
      }, [...status.vhosts, status.register])),
    ];
  }),
];

/** Only a leader knows which copies are current. @param {Api.Group} group */
const copies = ({ voters, planned, current }) =>
  (voters.length ? voters.map(node => (current.includes(node) ? node : `${node} (behind)`)) : planned).map(tag);

function addNode() {
  const fields = [newNameField('As in its --node'), field('Address', 'address', { required: true, placeholder: 'host:port', hint: 'Of its cluster port' })];
  ask('Add a node', fields, 'Add', ({ name, address }) => call('PUT', path`cluster/nodes/${name}`, { address }).then(() => `Added ${name}`));
}

/** @param {Api.ClusterNode} node */
const removeNode = ({ name, holds, leads }) =>
  confirm('Remove the node', `${name} leaves the cluster. It holds ${plural(holds, 'vhost')} and leads ${leads}, which go to the other nodes.`, 'Remove',
    () => call('DELETE', path`cluster/nodes/${name}`).then(() => `Removing ${name}`));

/** @param {string} vhost @param {string} node */
const moveLead = (vhost, node) =>
  confirm('Move the lead', `Node ${node} leads ${vhost}, whose clients reconnect. The lead is then pinned there.`, 'Move',
    () => call('PUT', path`cluster/leaders/${vhost}`, { node }).then(() => `Moving the lead of ${vhost}`));

/** @param {string} vhost */
const unpin = vhost =>
  confirm('Unpin the lead', `The lead of ${vhost} may then move to a node with less load.`, 'Unpin',
    () => call('DELETE', path`cluster/leaders/${vhost}`).then(() => `Unpinned the lead of ${vhost}`));

/** @param {string} vhost @param {string} node */
const repair = (vhost, node) =>
  confirm('Repair the copy', `Node ${node} sets its damaged copy of ${vhost} aside, and takes a new one from the leader.`, 'Repair',
    () => call('POST', path`cluster/repairs/${vhost}`, { node }).then(answer => `The damaged copy is in ${answer.set_aside}`));
