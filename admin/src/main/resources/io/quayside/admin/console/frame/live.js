// Elements that refresh themselves together. They are dimmed while their content is out of date.
import { h, update } from '../ui/dom.js';

const PAUSE_MILLIS = 2000;
const MAX_BACK_OFF_MILLIS = 20_000;
const OVERDUE_MILLIS = 5000;

export class LiveElements {
  /** @type {{error: unknown, shownAt: number} | undefined} */
  problem;
  #content;
  #onProblemChanged;
  #pauseMillis;
  #shownAt = 0;
  #timer = 0;
  #isBusy = false;
  #isAskedAgain = false;
  #isClosed = false;

  /** @param {string[]} tags @param {() => Promise<Content[]>} content for each tag @param {() => void} onProblemChanged */
  constructor(tags, content, onProblemChanged, pauseMillis = () => 0) {
    this.elements = tags.map(tag => h(tag, { 'aria-busy': 'true' }));
    this.#content = content;
    this.#onProblemChanged = onProblemChanged;
    this.#pauseMillis = pauseMillis;
  }

  /** Refreshes run one at a time, so that a late answer never replaces a newer one. A slow server is asked less often. */
  async refresh() {
    this.#isAskedAgain = this.#isBusy;
    if (this.#isBusy || this.#isClosed) return;
    this.#isBusy = true;
    clearTimeout(this.#timer);
    const began = performance.now();
    const overdue = setTimeout(() => this.#setError(new Error('The server is not answering.')), OVERDUE_MILLIS);
    try {
      (await this.#content()).forEach((content, index) => update(this.elements[index], content));
      this.#shownAt = Date.now();
      this.#setError();
    } catch (error) {
      this.#setError(error);
    }
    clearTimeout(overdue);
    this.elements.forEach(each => each.removeAttribute('aria-busy'));
    this.#isBusy = false;
    const backOff = Math.min(10 * (performance.now() - began), MAX_BACK_OFF_MILLIS);
    if (this.#isAskedAgain) this.refresh();
    else this.#timer = setTimeout(() => document.hidden || this.refresh(), Math.max(PAUSE_MILLIS, backOff, this.#pauseMillis()));
  }

  /** @param {unknown} [error] */
  #setError(error) {
    if (this.#isClosed) return;
    this.problem = error ? { error, shownAt: this.#shownAt } : undefined;
    this.elements.forEach(each => each.classList.toggle('stale', Boolean(error)));
    this.#onProblemChanged();
  }

  close() {
    this.#isClosed = true;
  }
}
