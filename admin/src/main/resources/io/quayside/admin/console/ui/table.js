// Tables: of rows at hand, and of a long list that the server filters, sorts and pages.
import { get, messageOf, path } from '../api/client.js';
import { h, valueOf } from './dom.js';
import { count } from './format.js';
import { actions, button } from './parts.js';

const PAGE_SIZE = 50;

/** @template Row @param {TableSpec<Row>} spec @param {Row[]} rows @param {(column: Column<Row>) => Element} [head] */
export function table({ columns, key, empty, buttons, limit = Infinity }, rows, head = plainHead) {
  /** @param {Column<Row>} column @param {Row} row */
  const cell = (column, row) =>
    column.number ? h('td.number', { class: !column.number(row) && 'faint' }, count(column.number(row))) : h('td', column.cell?.(row));
  return [
    h('div.scrolls', h('table',
      h('thead', h('tr', columns.map(head), buttons && h('th.buttons', h('span.unseen', 'Actions')))),
      h('tbody', rows.length
        ? rows.slice(0, limit).map(row =>
          h('tr', { 'data-key': key?.(row) }, columns.map(column => cell(column, row)), buttons && h('td.buttons', actions(buttons(row)))))
        : h('tr', h('td.empty', { colspan: columns.length + (buttons ? 1 : 0) }, empty))))),
    rows.length > limit && h('small', `And ${count(rows.length - limit)} more`),
  ];
}

/** @template Row @param {Column<Row>} column */
const plainHead = column => h('th', { class: column.number && 'number' }, column.title);

/**
 * Keeps what is typed in the address, under `parameter`.
 * @param {Page} page
 * @param {string} label
 * @param {string} [parameter]
 */
export const filterBox = (page, label, parameter = 'filter') =>
  h('input.filter', {
    type: 'search',
    value: page.parameter(parameter),
    'aria-label': label,
    placeholder: `${label}  ( / )`,
    oninput: event => page.setParameters({ [parameter]: valueOf(event), page: '' }),
  });

/**
 * A button that keeps the focus when it can no longer be used.
 * @param {string} label
 * @param {boolean} isPossible
 * @param {() => unknown} act
 */
export const pagerButton = (label, isPossible, act) => button(label, () => isPossible && act(), { 'aria-disabled': String(!isPossible) });

/**
 * The filter, the order and the page are in the address, so that Back and a link keep them.
 * @template Row
 * @param {Page} page @param {string} url @param {string} noun in the plural
 * @param {Omit<TableSpec<Row>, 'empty'> & {searchesAllText?: boolean, loadFirst?: () => Promise<unknown>}} spec
 *   `loadFirst` fetches what the columns need beside their rows
 */
export function pagedList(page, url, noun, spec) {
  const isReversed = () => page.parameter('reverse') === 'true';

  /** @returns {Promise<Api.Paged<Row>>} */
  const load = (number = page.parameter('page') || '1') =>
    get(url + path`?page=${number}&page_size=${PAGE_SIZE}&sort=${page.parameter('sort')}&sort_reverse=${isReversed()}`
      + path`&${spec.searchesAllText ? 'search' : 'name'}=${page.parameter('filter')}`)
      .catch(error => (number !== '1' && /page/.test(messageOf(error)) ? load('1') : Promise.reject(error)));

  /** @param {Column<Row>} column */
  function head({ title, sort, number }) {
    const isSorted = sort === page.parameter('sort');
    const reverse = (isSorted ? !isReversed() : number) ? 'true' : '';
    return h('th', { class: number && 'number', 'aria-sort': isSorted && (isReversed() ? 'descending' : 'ascending') },
      sort ? button(title, () => page.setParameters({ sort, reverse, page: '' })) : title);
  }

  /** @param {number} number */
  const turnTo = number => page.setParameters({ page: String(number) });

  return h('section.card', filterBox(page, `Filter ${noun}`), page.live('div', async () => {
    const [found] = await Promise.all([load(), spec.loadFirst?.()]);
    return [
      table({ ...spec, empty: page.parameter('filter') ? `No ${noun} match the filter` : `No ${noun}` }, found.items, head),
      found.page_count > 1 && h('div.split.pager',
        h('span.faint', `${count(found.filtered_count)} ${noun}, page ${found.page} of ${found.page_count}`),
        actions(
          pagerButton('Previous', found.page > 1, () => turnTo(found.page - 1)),
          pagerButton('Next', found.page < found.page_count, () => turnTo(found.page + 1)))),
    ];
  }));
}
