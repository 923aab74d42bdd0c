// Places a map's nodes: exchanges in columns by their distance from a publisher, then queues, with few crossings.

export const NODE = { width: 200, height: 46 };
const ROW = 62;
const COLUMN_GAP = 170;
const MAX_EXCHANGE_COLUMNS = 3;

/**
 * Gives each node an x and a y.
 * @param {MapNode[]} exchanges
 * @param {MapNode[]} queues
 * @param {MapEdge[]} edges
 */
export function layOut(exchanges, queues, edges) {
  const forward = edges.filter(edge => edge.from.kind === 'exchange');
  exchanges.sort((one, other) => one.name.localeCompare(other.name)).forEach(node => (node.column = 0));
  for (let round = 1; round < MAX_EXCHANGE_COLUMNS; round++) {
    const fed = forward.filter(({ from, to }) => to.kind === 'exchange' && to !== from && from.column === round - 1);
    fed.forEach(({ to }) => (to.column = round));
  }

  // Exchanges that take dead letters go last, and so do their queues.
  /** @param {MapNode} node */
  const isForDead = node => edges.some(edge => edge.to === node && edge.way === 'dead-letter');
  exchanges.sort((one, other) => Number(isForDead(one)) - Number(isForDead(other)));
  const last = Math.max(...exchanges.map(node => node.column));
  exchanges.filter(node => isForDead(node) && forward.every(edge => edge.from !== node || edge.to.kind === 'queue')).forEach(node => (node.column = last));
  /** @param {MapNode} queue */
  const rank = queue => mean(forward.filter(edge => edge.to === queue).map(edge => exchanges.indexOf(edge.from))) ?? exchanges.length;
  queues.sort((one, other) => rank(one) - rank(other) || one.name.localeCompare(other.name));

  const columns = [...new Set(exchanges.map(node => node.column))].sort();
  queues.forEach((node, row) => Object.assign(node, { x: columns.length * (NODE.width + COLUMN_GAP), y: row * ROW }));
  for (const [index, column] of [...columns.entries()].reverse()) {
    /** @param {MapNode} node */
    const wish = node => mean(forward.filter(edge => edge.from === node && !Number.isNaN(edge.to.y)).map(edge => edge.to.y)) ?? 0;
    const wishes = exchanges.filter(node => node.column === column).map(node => ({ node, y: wish(node) })).sort((one, other) => one.y - other.y);
    let free = 0;
    for (const { node, y } of wishes) {
      Object.assign(node, { x: index * (NODE.width + COLUMN_GAP), y: Math.max(free, y) });
      free = node.y + ROW;
    }
  }
}

/** @param {number[]} values */
const mean = values => (values.length ? values.reduce((sum, value) => sum + value) / values.length : undefined);
