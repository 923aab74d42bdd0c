import { get } from './api.js';
import { h } from './dom.js';
import { card, heading, table, tiles } from './parts.js';

const MIB = 1 << 20;

const mebibytes = (title, field) => ({ title: `${title} (MiB)`, number: row => row[field] / MIB });

export const memory = page => [
  heading('Memory'),
  page.live('div.page', async () => {
    const report = await get('memory');
    return [
      h('dl.tiles', tiles({
        'Heap (MiB)': report.heap_bytes / MIB,
        'Common pool (MiB)': report.common_bytes / MIB,
        'Free in it (MiB)': report.common_free_bytes / MIB,
      })),
      card('Budgets', table([
        { title: 'Budget', cell: budget => budget.name },
        mebibytes('Used', 'used_bytes'),
        mebibytes('Reserved', 'reserved_bytes'),
        mebibytes('Limit', 'limit_bytes'),
      ], report.budgets, 'No budgets')),
      card('Vhosts', table([
        { title: 'Vhost', cell: vhost => vhost.name },
        mebibytes('Used', 'used_bytes'),
      ], report.vhosts, 'No vhosts')),
    ];
  }),
];
