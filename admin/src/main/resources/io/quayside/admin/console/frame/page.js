// A page's context: its address, its user, and the elements that refresh themselves.
import { get, isCutOff, needsLogin, path } from '../api/client.js';
import { LiveElements } from './live.js';

export class Page {
  /** @type {LiveElements[]} */
  #elements = [];
  /** @type {(() => unknown)[]} */
  #closers = [];
  #query;
  #onProblem;

  /**
   * @param {{vhost: string, name: string, query: URLSearchParams}} address
   * @param {Api.Identity} user
   * @param {Api.Rights} rights whether the user has any permission of each kind in the vhost
   * @param {(problem?: {error: unknown, shownAt: number}) => void} onProblem
   */
  constructor({ vhost, name, query }, user, rights, onProblem) {
    this.vhost = vhost;
    this.name = name;
    this.user = user;
    this.rights = rights;
    this.#query = query;
    this.#onProblem = onProblem;
  }

  /** @param {string} tag */
  may(tag) {
    return hasTag(this.user, tag);
  }

  /** @param {string} name of a queue or an exchange @returns {Promise<Api.Rights>} */
  rightsTo(name) {
    return get(path`rights/${this.vhost}/${name}`);
  }

  /** A parameter of the address, or the empty string. @param {string} name */
  parameter(name) {
    return this.#query.get(name) ?? '';
  }

  /** Changes the address without a new step in the browser's history. @param {Record<string, string>} changes */
  setParameters(changes) {
    Object.entries(changes).forEach(([name, value]) => (value ? this.#query.set(name, value) : this.#query.delete(name)));
    history.replaceState(history.state, '', location.hash.replace(/\?.*|$/, this.#query.size ? `?${this.#query}` : '').replace(/^(?!#)/, '#'));
    this.refresh();
  }

  /**
   * An element whose content is made again every few seconds, and after each change.
   * @param {string} tag @param {() => Content | Promise<Content>} content @param {() => number} [pauseMillis]
   */
  live(tag, content, pauseMillis) {
    return this.liveTogether([tag], async () => [await content()], pauseMillis)[0];
  }

  /**
   * Elements that show the same moment, and so never contradict each other.
   * @param {string[]} tags @param {() => Promise<Content[]>} content @param {() => number} [pauseMillis]
   */
  liveTogether(tags, content, pauseMillis) {
    const live = new LiveElements(tags, content, () => this.#onProblem(this.#chiefProblem()), pauseMillis);
    this.#elements.push(live);
    return live.elements;
  }

  /** A problem that a login would end comes first, since the user can act on it. */
  #chiefProblem() {
    const problems = this.#elements.flatMap(each => each.problem ?? []);
    return problems.find(({ error }) => needsLogin(error) || isCutOff(error)) ?? problems.at(0);
  }

  refresh() {
    this.#elements.forEach(each => each.refresh());
  }

  /** @param {() => unknown} closer */
  whenClosed(closer) {
    this.#closers.push(closer);
  }

  close() {
    this.#closers.splice(0).forEach(closer => closer());
    this.#elements.forEach(each => each.close());
  }
}

/** @param {Api.Identity} user @param {string} tag */
export const hasTag = (user, tag) => user.tags.includes('administrator') || user.tags.includes(tag);
