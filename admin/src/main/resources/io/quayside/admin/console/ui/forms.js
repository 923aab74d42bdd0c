// Forms, and the dialogs that hold them.
import { messageOf } from '../api/client.js';
import { focus, h, update } from './dom.js';
import { actions, button, problem } from './parts.js';

const SLOW_MILLIS = 700;
const PREVIEW_DELAY_MILLIS = 200;

/** Thrown for input that is probably a mistake. Submitting the same input again goes ahead. */
export class Doubt extends Error {}

/** @type {WeakMap<Element, (values: Values) => void>} */
const previews = new WeakMap();

/**
 * A part of a form that follows what is typed. A late answer never replaces a newer one.
 * @param {(values: Values) => Content | Promise<Content>} content
 */
export function preview(content) {
  const element = h('div.preview', { 'aria-live': 'polite' });
  let latest = 0;
  previews.set(element, async values => {
    const turn = ++latest;
    const shown = await Promise.resolve(values).then(content).catch(error => h('p.faint', messageOf(error)));
    if (turn === latest) update(element, shown);
  });
  return element;
}

/**
 * An error that `submit` throws is shown above the buttons.
 * @param {Content} fields @param {Content} buttons @param {Submit<unknown>} submit
 */
export function form(fields, buttons, submit) {
  const failure = problem();
  const waiting = h('p.faint.waiting', { role: 'status' });
  const element = /** @type {HTMLFormElement} */ (h('form', { onsubmit, oninput }, fields, failure, waiting, actions(buttons)));
  const values = () => /** @type {Values} */ (Object.fromEntries(new FormData(element)));
  let doubted = '';
  let previewTimer = 0;

  function oninput() {
    clearTimeout(previewTimer);
    previewTimer = setTimeout(() => element.querySelectorAll('.preview').forEach(each => previews.get(each)?.(values())), PREVIEW_DELAY_MILLIS);
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (element.hasAttribute('aria-busy')) return;
    element.setAttribute('aria-busy', 'true');
    update(failure);
    const slowTimer = setTimeout(() => update(waiting, 'Waiting for the server… It may carry this out even if you leave.'), SLOW_MILLIS);
    const given = values();
    try {
      await submit(given, JSON.stringify(given) === doubted);
    } catch (error) {
      doubted = error instanceof Doubt ? JSON.stringify(given) : doubted;
      update(failure, messageOf(error), error instanceof Doubt && '\nIf that is what you mean, press the button again.');
      failure.scrollIntoView({ block: 'nearest' });
    }
    clearTimeout(slowTimer);
    update(waiting);
    element.removeAttribute('aria-busy');
  }

  // A browser cannot point at an invalid field that is folded away.
  element.addEventListener('invalid', event => /** @type {Element} */ (event.target).closest('details')?.setAttribute('open', ''), true);
  oninput();
  return element;
}

/** @param {string} title @param {(close: () => void) => Content} content */
export function showDialog(title, content) {
  const dialog = /** @type {HTMLDialogElement} */ (h('dialog', { 'aria-label': title }, h('h2', title), content(() => dialog.close())));
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Shows a notice, and refreshes the page. @param {string} notice */
export const announce = notice => dispatchEvent(new CustomEvent('changed', { detail: notice }));

/**
 * `submit` makes the change, and returns the notice to show.
 * @param {string} title
 * @param {Content} fields
 * @param {string} verb
 * @param {Submit<string>} submit
 */
export const ask = (title, fields, verb, submit, tone = 'primary') =>
  showDialog(title, close => form(fields, [button('Cancel', close, { class: 'cancel' }), h(`button.${tone}`, verb)], async (values, insists) => {
    const notice = await submit(values, insists);
    close();
    announce(notice);
  }));

/**
 * Asks before a step that cannot be undone, with the focus on Cancel.
 * @param {string} title
 * @param {Content} warning
 * @param {string} verb
 * @param {Submit<string>} submit
 */
export const confirm = (title, warning, verb, submit) =>
  focus(ask(title, typeof warning === 'string' ? h('p', warning) : warning, verb, submit, 'danger'), '.cancel');

/** @param {string} title @param {Content[]} content */
export const tell = (title, ...content) => showDialog(title, close => h('div.fields', content, actions(button('Close', close))));
