// A long list, which the server filters, sorts and pages.
import { get, path } from './api.js';
import { h } from './dom.js';
import { button, count, table } from './parts.js';

const PAGE_SIZE = 50;

export const filterBox = (label, onchange) =>
  h('input.filter', { type: 'search', 'aria-label': label, placeholder: `${label}  ( / )`, oninput: event => onchange(event.target.value) });

/** A column with a `sort`, which names a field, can order the list. */
export function pagedList(page, url, noun, columns) {
  let view = { name: '', number: 1, sort: '', reverse: false };
  function change(changes) {
    view = { ...view, number: 1, ...changes };
    page.refresh();
  }

  async function load() {
    const { name, number, sort, reverse } = view;
    try {
      return await get(url + path`?page=${number}&page_size=${PAGE_SIZE}&name=${name}&sort=${sort}&sort_reverse=${reverse}`);
    } catch (error) {
      if (error.message !== 'page_out_of_range') throw error;
      view.number = 1;
      return load();
    }
  }

  function head(column) {
    const isSorted = column.sort === view.sort;
    const sortBy = () => change({ sort: column.sort, reverse: isSorted ? !view.reverse : Boolean(column.number) });
    return h('th', { class: column.number && 'number', 'aria-sort': isSorted && (view.reverse ? 'descending' : 'ascending') },
      column.sort ? button(column.title, sortBy) : column.title);
  }

  const turn = (label, number, pages) => {
    const isPossible = number >= 1 && number <= pages;
    return button(label, () => isPossible && change({ number }), { 'aria-disabled': String(!isPossible) });
  };

  return h('section.card', filterBox(`Filter ${noun}`, name => change({ name })), page.live('div', async () => {
    const found = await load();
    return [
      table(columns, found.items, `No ${noun}`, head),
      found.page_count > 1 && h('div.split.pager',
        h('span.faint', `${count(found.filtered_count)} ${noun}, page ${found.page} of ${found.page_count}`),
        h('div.actions', turn('Previous', found.page - 1, found.page_count), turn('Next', found.page + 1, found.page_count))),
    ];
  }));
}
