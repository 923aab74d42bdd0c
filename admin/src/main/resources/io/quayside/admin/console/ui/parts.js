// Small elements that many pages share.
import { path } from '../api/client.js';
import { h } from './dom.js';
import { count, text } from './format.js';

/** @type {Record<string, {tone: string, short: string, title: string}>} */
export const PROTOCOLS = {
  'AMQP 0-9-1': { tone: 'rabbit', short: 'AMQP', title: 'AMQP 0-9-1' },
  'AMQP 1.0': { tone: 'jms', short: 'JMS', title: 'AMQP 1.0 and JMS' },
  'SQS/SNS': { tone: 'aws', short: 'SQS', title: 'SQS and SNS' },
  'HTTP API': { tone: 'plain', short: 'API', title: 'Management API' },
  Bridge: { tone: 'blue', short: 'Bridge', title: 'Bridges' },
};

/** @param {string} label */
export const tag = label => h('span.tag', label);

/** @param {Api.Table} table */
export const pairs = table => Object.entries(table).map(([name, value]) => tag(`${name}: ${text(value)}`));

/** @param {string} protocol */
export const badge = protocol =>
  h(`span.badge.${PROTOCOLS[protocol]?.tone ?? 'plain'}`, { title: PROTOCOLS[protocol]?.title }, PROTOCOLS[protocol]?.short ?? protocol);

/** @param {string} kind such as 'queue' @param {string} vhost @param {string} name */
export const address = (kind, vhost, name) => path`#/${kind}s/${vhost}/${name || 'amq.default'}`;

/** A name in a table. A long one is cut, so that it cannot push the other columns out of view. @param {string} name */
export const nameCell = name => h('span.name', { title: name }, name);

/** @param {string} kind @param {string} vhost @param {string} name */
export const link = (kind, vhost, name) => h('a.name', { href: address(kind, vhost, name), title: name }, name || '(default)');

/**
 * If `act` returns a promise that fails, the frame shows the error.
 * @param {Content} label
 * @param {() => unknown} act
 * @param {Attributes} [attributes]
 */
export const button = (label, act, attributes) => h('button', { type: 'button', onclick: () => void act() }, attributes, label);

/** @param {string} label @param {() => unknown} act */
export const primaryButton = (label, act) => button(label, act, { class: 'primary' });

/** @param {string} label @param {() => unknown} act */
export const linkButton = (label, act) => button(label, act, { class: 'link', 'data-key': label });

/**
 * Buttons of which one is pressed.
 * @param {string} label
 * @param {Record<string, string>} labels by value
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export const tabs = (label, labels, chosen, choose) =>
  h('div.tabs', { role: 'group', 'aria-label': label },
    Object.entries(labels).map(([value, each]) => button(each, () => choose(value), { 'aria-pressed': String(value === chosen) })));

/** @param {Content[]} buttons */
export const actions = (...buttons) => h('div.actions', buttons);

/** @param {string} title @param {Content[]} buttons */
export const heading = (title, ...buttons) => h('header', h('h1', { tabindex: -1 }, title), actions(buttons));

/** @param {string | null} title @param {Content[]} content */
export const card = (title, ...content) => h('section.card', title && h('h2', title), content);

/** @param {Content[]} content */
export const problem = (...content) => h('p.problem', { role: 'alert' }, content);

/** @param {string} title @param {string[] | undefined} lines */
export const bullets = (title, lines) => Boolean(lines?.length) && [h('h3', title), h('ul.bullets', lines?.map(line => h('li', line)))];

/** @param {Record<string, string | number>} values */
export const tiles = values =>
  Object.entries(values).map(([label, value]) => h('div.tile', h('dt', label), h('dd', typeof value === 'number' ? count(value) : value)));

/** @param {Record<string, Content>} values */
export const facts = values => h('dl.facts', Object.entries(values).map(([label, value]) => [h('dt', label), h('dd', value)]));

/** @param {Api.Table} values */
export const valueFacts = values => facts(Object.fromEntries(Object.entries(values).map(([name, value]) => [name, text(value)])));
