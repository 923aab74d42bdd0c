// Lists and searches a queue's messages without leasing them.
import { download, messageOf } from '../api/client.js';
import { h, update } from '../ui/dom.js';
import { field } from '../ui/fields.js';
import { count, dateAndTime, duration, plural, timeOfDay } from '../ui/format.js';
import { form, tell } from '../ui/forms.js';
import { actions, badge, button, card, link, linkButton, nameCell, problem, tabs } from '../ui/parts.js';
import { pagerButton, table } from '../ui/table.js';
import { deleteMessages, editMessage, moveMessages } from './chosen.js';
import { findHandles, findPage, groupDeadLetters } from './search.js';
import { SHOWN_BYTES, views } from './views.js';

const PAGE_SIZE = 10;
const MAX_CHOSEN = 100_000;
const STATES = { ready: 'Ready', leased: 'Leased', delayed: 'Delayed' };
const CRITERIA = ['text', 'header', 'selector', 'reason', 'origin', 'offset'];
const SELECTOR_HINT = `In a selector, text goes in single quotes: a = 'b'. Otherwise b and "b" name another header, and tenant-id is a subtraction. `
  + 'The field Header takes any name=value as it is.';

export class MessageBrowser {
  #results = h('div');
  #page;
  #source;
  /** Where each page up to the present one begins. */
  #bookmarks = [''];
  /** @type {Api.MessagePage} */
  #found = { items: [], next: null };
  /** @type {Set<string>} */
  #chosen = new Set();
  #opened = '';
  #foundAt = 0;
  #loads = 0;
  #queueState = '';
  #isStream = false;
  #offsetField = h('div.optional');

  /** @param {Page} page @param {string} url of the queue */
  constructor(page, url) {
    this.#page = page;
    this.#source = { vhost: page.vhost, name: page.name, url, onChanged: () => this.#restart() };
    const search = form([
      field('Text in the body', 'text', { class: 'filter', value: page.parameter('text') }),
      field('Header', 'header', { placeholder: 'tenant-id=7', value: page.parameter('header') }),
      field('Selector', 'selector', { placeholder: "region = 'eu'", value: page.parameter('selector') }),
      this.#offsetField,
    ], h('button', 'Search'), values => this.#restart(values));
    search.classList.add('inline');
    this.element = card('Messages', search, this.#results);
  }

  /**
   * Reloads when the queue has changed, unless the user is at work on the list.
   * @param {Api.Queue} queue
   * @param {Api.Rights} rights
   */
  follow(queue, rights) {
    if (queue.stream && !this.#isStream) {
      this.#isStream = true;
      update(this.#offsetField, field('From', 'offset', { placeholder: 'An offset, last, or an age such as 12h', value: this.#page.parameter('offset') }));
    }
    const state = [queue.messages_ready, queue.messages_unacknowledged, queue.messages_delayed, queue.message_stats.publish_details.rate].join();
    const isAtWork = this.#isSearching() || this.#chosen.size > 0 || this.#opened || this.#bookmarks.length > 1;
    if (!rights.read) update(this.#results, h('p.empty', 'You may not read this queue.'));
    else if (state !== this.#queueState && (!isAtWork || !this.#loads)) this.#load();
    this.#queueState = state;
  }

  #search() {
    return { state: this.#page.parameter('state') || 'ready', ...Object.fromEntries(CRITERIA.map(name => [name, this.#page.parameter(name)])) };
  }

  #isSearching() {
    return CRITERIA.some(name => this.#page.parameter(name));
  }

  /** @param {Record<string, string>} [changes] to the search */
  #restart(changes = {}) {
    this.#page.setParameters(changes);
    this.#chosen.clear();
    this.#opened = '';
    return this.#load(['']);
  }

  async #load(bookmarks = this.#bookmarks) {
    const turn = ++this.#loads;
    try {
      const query = { ...this.#search(), protocols: 'true', truncate: String(SHOWN_BYTES) };
      const found = await findPage(this.#source.url, query, PAGE_SIZE, bookmarks[bookmarks.length - 1]);
      if (turn !== this.#loads) return;
      [this.#found, this.#foundAt, this.#bookmarks] = [found, Date.now(), bookmarks];
      this.#show();
    } catch (error) {
      if (turn === this.#loads) update(this.#results, this.#toolbar(), problem(messageOf(error)));
    }
  }

  #show() {
    const { items, next } = this.#found;
    const opened = items.find(message => message.handle === this.#opened) ?? items.at(0);
    update(this.#results,
      this.#toolbar(),
      table({ columns: this.#columns(opened), key: message => message.handle, empty: this.#whyEmpty() }, items),
      h('div.split.pager', this.#choiceButtons(), actions(
        pagerButton('Previous', this.#bookmarks.length > 1, () => this.#load(this.#bookmarks.slice(0, -1))),
        pagerButton('Next', next !== null, () => this.#load([...this.#bookmarks, next ?? ''])))),
      opened && h('div', { 'data-key': opened.handle },
        h('div.split.opened', h('h3', `Message ${opened.id}`), actions(
          button('Download', () => download(`${this.#source.url}/messages/${opened.handle}/body`, opened.id)),
          this.#canRemove() && this.#page.rights.write && button('Edit and resend', () => editMessage(this.#source, opened)))),
        views(opened)));
  }

  #canRemove() {
    return !this.#isStream && this.#search().state !== 'leased';
  }

  #toolbar() {
    const [reason, origin] = ['reason', 'origin'].map(name => this.#page.parameter(name));
    return h('div.split.toolbar',
      tabs('State', STATES, this.#search().state, state => this.#restart({ state })),
      actions(
        reason && linkButton(`Clear: ${reason} ${origin}`, () => this.#restart({ reason: '', origin: '' })),
        linkButton('Group dead letters', () => this.#showGroups()),
        this.#foundAt > 0 && h('span.faint', `As of ${timeOfDay(this.#foundAt)}`),
        linkButton('Refresh', () => this.#load())));
  }

  #whyEmpty() {
    if (this.#found.next !== null) return 'Nothing so far. Next looks further.';
    if (!this.#isSearching()) return `No ${this.#bookmarks.length > 1 ? 'more ' : ''}${this.#search().state} messages`;
    return `Nothing matches. ${this.#page.parameter('selector') && SELECTOR_HINT}`;
  }

  /** @param {Api.Message} [opened] @returns {Column<Api.Message>[]} */
  #columns(opened) {
    /** @type {(Column<Api.Message> | false)[]} */
    const columns = [
      this.#canRemove() && {
        title: h('span.unseen', 'Chosen'),
        cell: ({ handle, id }) => h('input', { type: 'checkbox', 'aria-label': `Choose ${id}`, checked: this.#chosen.has(handle), onchange: () => this.#toggle(handle) }),
      },
      this.#found.items.some(message => message.offset !== undefined) && { title: 'Offset', cell: message => message.offset },
      {
        title: 'Arrived',
        cell: message => button(dateAndTime(message.arrived_at), () => this.#open(message), { class: 'link', 'aria-pressed': String(message === opened) }),
      },
      { title: 'Over', cell: message => badge(message.protocol) },
      { title: 'Routing key', cell: message => nameCell(message.routing_key) },
      this.#search().state !== 'ready' && { title: this.#search().state === 'delayed' ? 'Due' : 'Held by', cell: ({ hold }) => hold && describeHold(this.#page.vhost, hold) },
      this.#found.items.some(message => message.death) && { title: 'Died', cell: ({ death }) => death && [`${death.reason} in `, link('queue', this.#page.vhost, death.origin)] },
      { title: 'Body', cell: message => h('code.clipped', message.payload.slice(0, 120)) },
      { title: 'Failures', number: message => message.failures },
      { title: 'Bytes', number: message => message.payload_bytes },
    ];
    return columns.filter(column => column !== false);
  }

  /** @param {Api.Message} message */
  #open(message) {
    this.#opened = message.handle;
    this.#show();
  }

  /** @param {string} handle */
  #toggle(handle) {
    if (!this.#chosen.delete(handle)) this.#chosen.add(handle);
    this.#show();
  }

  /** @param {string[]} handles */
  #choose(handles) {
    this.#chosen = new Set(handles);
    this.#show();
  }

  #choiceButtons() {
    const handles = [...this.#chosen];
    const chooseAll = async () => this.#choose(await findHandles(this.#source.url, this.#search(), MAX_CHOSEN));
    return actions(this.#canRemove() && this.#found.items.length > 0 && linkButton(this.#isSearching() ? 'Choose all that match' : 'Choose all', chooseAll),
      handles.length > 0 && [
        linkButton('Choose none', () => this.#choose([])),
        h('b', `${handles.length === MAX_CHOSEN ? 'The first ' : ''}${count(handles.length)} chosen`),
        button('Move chosen', () => moveMessages(this.#source, handles)),
        button('Delete chosen', () => deleteMessages(this.#source, handles)),
      ]);
  }

  async #showGroups() {
    const groups = await groupDeadLetters(this.#source.url);
    const dialog = tell(`Why ${plural(groups.reduce((sum, group) => sum + group.count, 0), 'ready message')} died`, table({
      empty: 'No ready messages',
      limit: 200,
      columns: [
        { title: 'Reason', cell: group => (group.origin ? group.reason : 'Not dead letters') },
        { title: 'In', cell: group => nameCell(group.origin) },
        { title: 'Messages', number: group => group.count },
        { title: 'Latest', cell: group => `${duration(Date.now() - group.last_at)} ago` },
      ],
      buttons: ({ reason, origin }) => linkButton('Show', () => (dialog.close(), this.#restart({ state: '', reason, origin }))),
    }, groups));
  }
}

/** @param {string} vhost @param {Api.Hold} hold */
function describeHold(vhost, { by, until = 0, connection, user, since = 0 }) {
  const end = `${dateAndTime(until)}, in ${duration(until - Date.now())}`;
  if (by === 'delay') return end;
  if (by === 'timed_lease') return `A receive over SQS or the API, until ${end}`;
  if (by === 'transaction') return 'A transaction';
  return [connection ? link('connection', vhost, connection) : 'A bridge', h('small', `${user} for ${duration(Date.now() - since)}`)];
}
