// The controls of forms.
import { get, path } from '../api/client.js';
import { h, update, valueOf } from './dom.js';

let lists = 0;

/** @param {string} label @param {Element} control @param {string} [hint] */
const labelled = (label, control, hint) => h('label', h('span', label), control, hint && h('small', hint));

/** @param {string} label @param {string} name @param {Attributes & {hint?: string}} [options] */
export const field = (label, name, { hint, ...attributes } = {}) =>
  labelled(label, h('input', { name, autocomplete: 'off', spellcheck: 'false' }, attributes), hint);

/** A name with a space at either end looks like another name. @param {string} [hint] */
export const newNameField = hint =>
  field('Name', 'name', { required: true, pattern: '\\S(.*\\S)?', title: 'A name neither begins nor ends with a space', hint });

/**
 * The value is set as a property, so that it is not in the page's markup.
 * @param {string} label
 * @param {string} name
 * @param {{value?: string, hint?: string}} options
 */
export const secretField = (label, name, { value = '', hint }) =>
  labelled(label, Object.assign(h('input', { name, type: 'password', autocomplete: 'new-password' }), { value }), hint);

/** @param {string} label @param {string} name @param {{hint?: string, rows?: number, value?: string}} [options] */
export const area = (label, name, { hint, rows = 3, value = '' } = {}) =>
  labelled(label, h('textarea', { name, rows, spellcheck: 'false' }, value), hint);

/** @param {string} label @param {string} name @param {string} example @param {string} [value] */
export const pairsArea = (label, name, example, value) => area(label, name, { value, hint: `One to a line, such as ${example}` });

/**
 * @param {string} label
 * @param {string} name
 * @param {string[] | Record<string, string>} options labels by value
 * @param {{value?: string, hint?: string}} [more]
 */
export function choice(label, name, options, { value: chosen, hint } = {}) {
  const labels = Array.isArray(options) ? options.map(value => [value, value || 'Not set']) : Object.entries(options);
  return labelled(label, h('select', { name }, labels.map(([value, each]) => h('option', { value, selected: value === chosen }, each))), hint);
}

/** @param {string} label @param {string} name @param {boolean} [checked] @param {string} [hint] */
export const checkbox = (label, name, checked, hint) =>
  h('label.check', h('input', { type: 'checkbox', name, checked }), h('span', label, hint && h('small', hint)));

/**
 * A field that suggests existing names.
 * @param {string} label
 * @param {string} name
 * @param {string | ((values: FormData) => string)} listUrl a function if it depends on the form's other fields
 * @param {Attributes & {hint?: string}} [options]
 */
export function suggestingField(label, name, listUrl, options) {
  const names = h('datalist', { id: `names-${++lists}` });
  /** @param {Event} event */
  async function suggest(event) {
    const url = typeof listUrl === 'string' ? listUrl : listUrl(new FormData(names.closest('form') ?? undefined));
    /** @type {Api.Paged<{name: string}> | null} */
    const found = await get(url + path`?page=1&page_size=20&columns=name&name=${valueOf(event)}`).catch(() => null);
    update(names, found?.items.map(each => h('option', { value: each.name || 'amq.default' })));
  }
  return [field(label, name, { ...options, list: names.id, oninput: suggest, onfocus: suggest }), names];
}

/**
 * Fields that are folded away unless they are in use.
 * @param {string} title
 * @param {boolean} open
 * @param {Content[]} fields
 */
export const group = (title, open, ...fields) => h('details', { open }, h('summary', title), h('div.fields', fields));
