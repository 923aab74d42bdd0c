// The console's pages. An address is #/SECTION/VHOST, or #/SECTION/VHOST/NAME for one item.
import { limits } from '../access/limits.js';
import { user } from '../access/permissions.js';
import { users } from '../access/users.js';
import { vhosts } from '../access/vhosts.js';
import { bridges } from '../bridges/bridges.js';
import { migrationStatus } from '../bridges/migration-status.js';
import { migration } from '../bridges/migration.js';
import { routeTester } from '../messages/route.js';
import { trace } from '../messages/trace.js';
import { transactions } from '../messages/transactions.js';
import { audit } from '../server/audit.js';
import { cluster } from '../server/cluster.js';
import { connection, connections } from '../server/connections.js';
import { definitions } from '../server/definitions.js';
import { memory } from '../server/memory.js';
import { overview } from '../server/overview.js';
import { exchange, exchanges } from '../topology/exchanges.js';
import { map } from '../topology/map.js';
import { policies } from '../topology/policies.js';
import { queue } from '../topology/queue.js';
import { queues } from '../topology/queues.js';
import { hasTag } from './page.js';

/**
 * @typedef {object} Section
 * @property {string} key
 * @property {string} title
 * @property {(page: Page) => Content} all
 * @property {(page: Page) => Content} [one]
 * @property {string} [tag] that the user must have
 * @property {boolean} [isOfServer] it works for a user who has no vhost
 */

/** @type {Section[]} */
const SECTIONS = [
  { key: 'overview', title: 'Overview', all: overview, isOfServer: true },
  { key: 'map', title: 'Map', all: map },
  { key: 'queues', title: 'Queues', all: queues, one: queue },
  { key: 'exchanges', title: 'Exchanges', all: exchanges, one: exchange },
  { key: 'route', title: 'Route tester', all: routeTester },
  { key: 'trace', title: 'Trace', all: trace, tag: 'administrator' },
  { key: 'policies', title: 'Policies', all: policies },
  { key: 'connections', title: 'Connections', all: connections, one: connection },
  { key: 'transactions', title: 'Transactions', all: transactions },
  { key: 'bridges', title: 'Bridges', all: bridges, one: migrationStatus, tag: 'monitoring' },
  { key: 'migration', title: 'Migration', all: migration, tag: 'administrator', isOfServer: true },
  { key: 'cluster', title: 'Cluster', all: cluster, tag: 'monitoring', isOfServer: true },
  { key: 'memory', title: 'Memory', all: memory, tag: 'monitoring', isOfServer: true },
  { key: 'limits', title: 'Limits', all: limits, isOfServer: true },
  { key: 'vhosts', title: 'Vhosts', all: vhosts, tag: 'administrator', isOfServer: true },
  { key: 'users', title: 'Users', all: users, one: user, tag: 'administrator', isOfServer: true },
  { key: 'definitions', title: 'Definitions', all: definitions, tag: 'administrator', isOfServer: true },
  { key: 'audit', title: 'Audit', all: audit, tag: 'administrator', isOfServer: true },
];

/**
 * The overview is always the first.
 * @param {Api.Identity} identity
 * @param {boolean} hasVhost
 */
export const sectionsFor = (identity, hasVhost) =>
  SECTIONS.filter(each => (!each.tag || hasTag(identity, each.tag)) && (hasVhost || each.isOfServer) && (each.key !== 'cluster' || identity.clustered));

/** A % that begins no escape stands for itself, as when a name was typed into the address. @param {string} segment */
const decode = segment => new URLSearchParams(`s=${segment.replace(/[+&]/g, encodeURIComponent)}`).get('s') ?? '';

export function readAddress() {
  const [route, query] = location.hash.split('?');
  const [, section = '', vhost = '', name = ''] = route.split('/').map(decode);
  return { section, vhost, name, query: new URLSearchParams(query) };
}
