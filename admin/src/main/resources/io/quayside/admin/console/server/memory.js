// This node's memory, by budget and by vhost.
import { get } from '../api/client.js';
import { h } from '../ui/dom.js';
import { card, heading, nameCell, tiles } from '../ui/parts.js';
import { table } from '../ui/table.js';

const MIB = 1 << 20;

/** @param {Page} page */
export const memory = page => [
  heading('Memory'),
  page.live('div.page', async () => {
    /** @type {Api.Memory} */
    const report = await get('memory');
    return [
      h('dl.tiles', tiles({
        'Heap (MiB)': report.heap_bytes / MIB,
        'Common pool (MiB)': report.common_bytes / MIB,
        'Free in it (MiB)': report.common_free_bytes / MIB,
      })),
      card('Budgets', table({
        empty: 'No budgets',
        columns: [
          { title: 'Budget', cell: budget => budget.name },
          { title: 'Used (MiB)', number: budget => budget.used_bytes / MIB },
          { title: 'Reserved (MiB)', number: budget => budget.reserved_bytes / MIB },
          { title: 'Limit (MiB)', number: budget => budget.limit_bytes / MIB },
        ],
      }, report.budgets)),
      card('Vhosts', table({
        empty: 'No vhosts',
        columns: [{ title: 'Vhost', cell: vhost => nameCell(vhost.name) }, { title: 'Used (MiB)', number: vhost => vhost.used_bytes / MIB }],
      }, report.vhosts)),
    ];
  }),
];
