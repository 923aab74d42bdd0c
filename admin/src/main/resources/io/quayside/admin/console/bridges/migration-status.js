// A migration from RabbitMQ: where each queue's consumers are, and what has crossed.
import { get, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { bullets, card, heading, link, nameCell, tiles } from '../ui/parts.js';
import { table } from '../ui/table.js';
import { countIfKnown } from './migration-run.js';

/** @type {Record<string, string>} */
const HOMES = { both: 'Both', quayside: 'Quayside', rabbitmq: 'RabbitMQ', helper: 'Helper' };

/** @param {Api.MigratingQueue} queue */
const crossed = queue => queue.moved_in + queue.moved_out + queue.parked;

/** @param {Page} page */
export const migrationStatus = page => [
  heading('Migration from RabbitMQ', page.may('administrator') && h('a', { href: path`#/migration/${page.vhost}` }, 'Finish or abort')),
  page.live('div.page', async () => {
    /** @type {Api.Bridge} */
    const status = await get(path`bridges/${page.vhost}/${page.name}`);
    const queues = (status.queues ?? []).filter(queue => queue.home !== 'helper' || crossed(queue) || queue.ready_here || queue.ready_there);
    return [
      h('dl.tiles', tiles({ State: status.state, 'Last step': status.phase ?? '–', Moved: status.moved, Parked: status.parked })),
      Boolean(status.not_followed?.length) && card(null, bullets('Not followed', status.not_followed)),
      card('Queues, the busiest first', table({
        key: queue => queue.name,
        empty: 'No queues',
        limit: 500,
        columns: [
          { title: 'Queue', cell: queue => (['both', 'quayside'].includes(queue.home) ? link('queue', page.vhost, queue.name) : nameCell(queue.name)) },
          { title: 'On', cell: queue => HOMES[queue.home] },
          { title: 'Consumers on RabbitMQ', cell: queue => countIfKnown(queue.consumers_there) },
          { title: 'Consumers here', number: queue => queue.consumers_here },
          { title: 'Ready on RabbitMQ', cell: queue => countIfKnown(queue.ready_there) },
          { title: 'Ready here', number: queue => queue.ready_here },
          { title: 'Moved to RabbitMQ', number: queue => queue.moved_out },
          { title: 'Moved here', number: queue => queue.moved_in },
          { title: 'Parked', number: queue => queue.parked },
        ],
      }, queues.sort((one, other) => crossed(other) - crossed(one)))),
    ];
  }),
];
