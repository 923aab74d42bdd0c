import { call, get, path } from './api.js';
import { h } from './dom.js';
import { confirm } from './forms.js';
import { button, card, heading, table } from './parts.js';

const TONES = { up: 'green', ok: 'green', moving: 'blue', degraded: 'red', damaged: 'red', unreachable: 'red', unavailable: 'red' };

const state = each => h(`span.badge.${TONES[each.state]}`, each.state);

export const cluster = page => [
  heading('Cluster'),
  page.live('div.page', async () => {
    const status = await get('cluster');
    return [
      ...status.damage.map(damage => h('p.problem', { role: 'alert' }, `The ${damage}.`)),
      card(`Nodes, as ${status.node} sees them`, table([
        { title: 'Node', cell: each => each.name },
        { title: 'Address', cell: each => each.address },
        { title: 'State', cell: state },
        { title: 'Leads', number: each => each.leads },
        { title: 'Holds', number: each => each.holds },
      ], status.nodes, 'No nodes')),
      card('Vhosts', table([
        { title: 'Vhost', cell: each => each.name ?? h('span.faint', 'the register of users and vhosts') },
        { title: 'State', cell: state },
        { title: 'Leader', cell: each => each.leader },
        { title: 'On', cell: each => each.voters.map(node => h('span.tag', each.current.includes(node) ? node : `${node} (behind)`)) },
        { title: 'Damaged on', cell: each => each.damaged.map(node => h('span.tag', node)) },
        { title: '', cell: each => page.may('administrator') && each.name && h('div.actions', each.current.filter(node => node !== each.leader).map(node => mover(each, node))) },
      ], [...status.vhosts, status.register], 'No vhosts')),
    ];
  }),
];

function mover({ name }, node) {
  const onclick = () => confirm('Move the lead', `Node ${node} leads ${name}, whose clients reconnect.`, 'Move', async () => {
    await call('PUT', path`cluster/leaders/${name}`, { node });
    return `Moving the lead of ${name}`;
  });
  return button(`Lead on ${node}`, onclick, { class: 'link' });
}
