// Every element is built here, from nodes and text. Nothing is parsed as markup, so a name or a body cannot inject HTML.

const HANDLERS = /** @type {const} */ (['onclick', 'onsubmit', 'oninput', 'onchange', 'onfocus', 'onblur', 'onmouseenter', 'onmouseleave']);

/**
 * The tag may carry classes, as in 'td.number'. A plain object among the content gives attributes.
 * @param {string} tag
 * @param {Content[]} content
 */
export const h = (tag, ...content) => build(name => document.createElement(name), tag, content);

/** @param {string} tag @param {Content[]} content */
export const svg = (tag, ...content) => build(name => document.createElementNS('http://www.w3.org/2000/svg', name), tag, content);

/** @template {Element} E @param {(name: string) => E} create @param {string} tag @param {Content[]} content */
function build(create, tag, content) {
  const [name, ...classes] = tag.split('.');
  const element = create(name);
  add(element, content);
  element.classList.add(...classes);
  return element;
}

/** @param {Element} element @param {Content} part */
function add(element, part) {
  if (part === null || part === undefined || typeof part === 'boolean') return;
  if (Array.isArray(part)) part.forEach(each => add(element, each));
  else if (part instanceof Node) element.append(part);
  else if (typeof part !== 'object') element.append(String(part));
  else Object.entries(part).forEach(([name, value]) => setAttribute(element, name, value));
}

/** @param {Element} element @param {string} name @param {Attributes[string]} value */
function setAttribute(element, name, value) {
  if (typeof value === 'function') Object.assign(element, { [name]: value });
  else if (value || value === 0 || value === '') element.setAttribute(name, value === true ? '' : String(value));
}

/**
 * Gives the parent this content, keeping the elements that can stay, and with them the focus and the selection. An element
 * with a `data-key` is only ever reused for the same key, so that a focused button never comes to act on another row.
 * @param {Element} parent @param {Content[]} content
 */
export function update(parent, ...content) {
  const focused = document.activeElement;
  updateChildren(parent, h('div', content));
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/** @param {Node} node */
const keyOf = node => (node instanceof Element ? node.getAttribute('data-key') : null);

/** @param {Element} shown @param {Element} wanted */
function updateChildren(shown, wanted) {
  const keyed = new Map([...shown.childNodes].map(node => [keyOf(node), node]));
  const unkeyed = [...shown.childNodes].filter(node => keyOf(node) === null);
  const children = [...wanted.childNodes].map(child => {
    const key = keyOf(child);
    const old = key === null ? unkeyed.shift() : keyed.get(key);
    keyed.delete(key);
    return old?.nodeName === child.nodeName ? updateNode(old, child) : child;
  });
  const kept = new Set(children);
  [...shown.childNodes].filter(node => !kept.has(node)).forEach(node => node.remove());
  children.forEach((child, index) => shown.childNodes[index] === child || shown.insertBefore(child, shown.childNodes[index] ?? null));
}

/** @param {ChildNode} shown @param {ChildNode} wanted */
function updateNode(shown, wanted) {
  if (!(shown instanceof Element && wanted instanceof Element)) {
    if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
    return shown;
  }
  shown.getAttributeNames().filter(name => !wanted.hasAttribute(name)).forEach(name => shown.removeAttribute(name));
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  HANDLERS.forEach(handler => Reflect.set(shown, handler, Reflect.get(wanted, handler)));
  if (shown instanceof HTMLInputElement && wanted instanceof HTMLInputElement) shown.checked = wanted.checked;
  updateChildren(shown, wanted);
  return shown;
}

/** @param {ParentNode} parent @param {string} selector */
export const focus = (parent, selector) => /** @type {HTMLElement | null} */ (parent.querySelector(selector))?.focus();

/** The value of the control that the event came from. @param {Event} event */
export const valueOf = event => /** @type {HTMLInputElement} */ (event.target).value;
