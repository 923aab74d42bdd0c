// The routes from exchanges through bindings to queues and their consumers, marked by protocol.
import { get, path } from '../api/client.js';
import { h, svg } from '../ui/dom.js';
import { count, rate } from '../ui/format.js';
import { address, heading, PROTOCOLS } from '../ui/parts.js';
import { filterBox } from '../ui/table.js';
import { layOut, NODE } from './layout.js';

/** @type {Record<string, {tone: string, title: string}>} */
const WAYS = {
  binding: { tone: 'rabbit', title: 'AMQP binding' },
  sns: { tone: 'aws', title: 'SNS subscription' },
  jms: { tone: 'jms', title: 'JMS subscription' },
  alternate: { tone: 'plain', title: 'Alternate exchange' },
  'dead-letter': { tone: 'red', title: 'Dead letters' },
};
const PILL = { width: 44, height: 18, gap: 4 };
const CONSUMER_GAP = 56;
const MARGIN = 28;
const UNPLACED = { column: 0, x: NaN, y: NaN };

/** @param {Page} page */
export function map(page) {
  return [
    heading('Map'),
    h('section.card',
      h('div.split',
        filterBox(page, 'Filter by name'),
        h('ul.legend', Object.values(WAYS).map(way => h(`li.${way.tone}`, way.title)))),
      page.live('div.scrolls', async () => draw(page.vhost, await get(path`map/${page.vhost}?name=${page.parameter('filter')}`)))),
  ];
}

/** @param {string} vhost @param {Api.RoutingMap} found */
function draw(vhost, found) {
  if (!found.queues.length && !found.exchanges.length) return h('p.empty', 'Nothing to draw');
  const exchanges = found.exchanges.map(each => ({ ...each, kind: 'exchange', ...UNPLACED }));
  const queues = found.queues.map(each => ({ ...each, kind: 'queue', ...UNPLACED }));
  const nodes = [...exchanges, ...queues];
  const edges = joined(found.edges, nodes);
  layOut(exchanges, queues, edges);
  const width = Math.max(...nodes.map(node => node.x)) + NODE.width + CONSUMER_GAP + 3 * (PILL.width + PILL.gap) + MARGIN;
  const height = Math.max(...nodes.map(node => node.y)) + NODE.height + 2 * MARGIN;
  return [
    svg('svg.map', { width, height, viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`, role: 'group', 'aria-label': 'The map' },
      edges.map(edge => drawEdge(edge, nodes)),
      queues.map(drawConsumers),
      nodes.map((node, index) => drawNode(vhost, node, index, edges))),
    found.left_out > 0 && h('small', `${count(found.left_out)} more are left out. Filter by name to see them.`),
  ];
}

/**
 * One edge for each pair of nodes and way, with all its labels.
 * @param {Api.RoutingEdge[]} edges
 * @param {MapNode[]} nodes
 */
function joined(edges, nodes) {
  /** @param {string} kind @param {string} name */
  const find = (kind, name) => /** @type {MapNode} */ (nodes.find(node => node.kind === kind && node.name === name));
  const byEnds = Map.groupBy(edges, edge => JSON.stringify({ ...edge, label: '' }));
  return [...byEnds.values()].map(same => ({
    from: find(same[0].source_type, same[0].source),
    to: find(same[0].destination_type, same[0].destination),
    way: same[0].way,
    label: same.map(edge => edge.label).filter(Boolean).join(', '),
  }));
}

/** @param {MapEdge} edge @param {MapNode[]} nodes */
function drawEdge({ from, to, way, label }, nodes) {
  const goesOn = to.x > from.x;
  const [y1, y2] = [from, to].map(node => node.y + NODE.height / 2 + (goesOn ? 0 : 12));
  // An edge that goes back or stays in its column leaves by the left side, to keep clear of the consumers.
  const x1 = goesOn ? from.x + NODE.width : from.x;
  const x2 = to.x < from.x ? to.x + NODE.width : to.x;
  const [bend1, bend2] = goesOn ? [x1 + 60, x2 - 90] : x1 === x2 ? [x1 - 36, x2 - 36] : [x1 - 70, x2 + 70];
  /** The point at 0.6 of the Bézier curve. @param {number[]} points */
  const along = (...points) => [0.064, 0.288, 0.432, 0.216].reduce((sum, weight, index) => sum + weight * points[index], 0);
  return svg(`g.edge.${way}.${WAYS[way].tone}`, { 'data-ends': `${nodes.indexOf(from)} ${nodes.indexOf(to)}` },
    svg('title', `${WAYS[way].title} from ${from.name} to ${to.name} ${label}`),
    svg('path', { d: `M${x1},${y1} C${bend1},${y1} ${bend2},${y2} ${x2},${y2}` }),
    svg('circle', { cx: x2, cy: y2, r: 4 }),
    svg('text', { x: along(x1, bend1, bend2, x2), y: along(y1, y1, y2, y2) + 4, 'text-anchor': 'middle' }, clipped(label, 18)));
}

/** @param {string} vhost @param {MapNode} node @param {number} index @param {MapEdge[]} edges */
function drawNode(vhost, node, index, edges) {
  const detail = node.kind === 'queue'
    ? `${count(node.messages_ready ?? 0)} ready · ${count(rate(node, 'publish'))}/s`
    : `${node.type} · ${count(rate(node, 'publish_in'))}/s`;
  /** Dims the edges of other nodes. @param {boolean} isOn */
  const single = isOn => () => document.querySelectorAll('.edge').forEach(edge =>
    edge.classList.toggle('dimmed', isOn && !edge.getAttribute('data-ends')?.split(' ').includes(String(index))));
  const isBound = node.kind === 'queue' && edges.some(edge => edge.to === node);
  const senders = isBound ? [] : node.producer_protocols;
  return svg(`a.node.${node.kind}`,
    { href: address(node.kind, vhost, node.name), onmouseenter: single(true), onfocus: single(true), onmouseleave: single(false), onblur: single(false) },
    svg('title', `${node.kind} ${node.name}: ${detail}`),
    svg('rect.box', { x: node.x, y: node.y, ...NODE, rx: node.kind === 'queue' ? 6 : NODE.height / 2 }),
    svg('text.name', { x: node.x + 18, y: node.y + 20 }, clipped(node.name, 23)),
    svg('text', { x: node.x + 18, y: node.y + 36 }, detail),
    pills(senders, node.x + NODE.width - 8 - senders.length * (PILL.width + PILL.gap), node.y - PILL.height / 2 - 2, 'Fed', node.kind));
}

/** @param {MapNode} queue */
function drawConsumers({ x, y, consumer_protocols: protocols = [] }) {
  const [left, middle] = [x + NODE.width, y + NODE.height / 2];
  return svg('g', protocols.length > 0 && [
    svg(`path.outlet.${PROTOCOLS[protocols[0]].tone}`, { d: `M${left},${middle} h${CONSUMER_GAP - 4} m-5,-4 l5,4 l-5,4` }),
    pills(protocols, left + CONSUMER_GAP, middle - PILL.height / 2, 'Read'),
  ]);
}

/** @param {string[]} protocols @param {number} left @param {number} y @param {string} verb @param {string} [kind] */
const pills = (protocols, left, y, verb, kind) => protocols.map((protocol, index) => {
  const { tone, short, title } = PROTOCOLS[protocol];
  const x = left + index * (PILL.width + PILL.gap);
  return svg(`g.pill.${tone}`,
    svg('title', `${verb} over ${title}`),
    svg('rect', { x, y, width: PILL.width, height: PILL.height, rx: PILL.height / 2 }),
    svg('text', { x: x + PILL.width / 2, y: y + 12.5, 'text-anchor': 'middle' }, kind === 'exchange' && short === 'SQS' ? 'SNS' : short));
});

/** @param {string} text @param {number} length */
const clipped = (text, length) => ([...text].length > length ? `${[...text].slice(0, length - 1).join('')}…` : text);
