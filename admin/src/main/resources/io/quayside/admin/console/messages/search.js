// Searches of a queue. The server looks only so far in one call, and says where to go on.
import { get } from '../api/client.js';

const MAX_CALLS_PER_PAGE = 10;

/** @typedef {{state: string, text?: string, header?: string, selector?: string, reason?: string, origin?: string, offset?: string}} Search */

/** @param {string} queueUrl @param {Record<string, string>} query @param {number} count @param {string} from */
export async function findPage(queueUrl, query, count, from) {
  /** @type {Api.MessagePage} */
  const found = { items: [], next: from };
  for (let calls = 0; found.next !== null && found.items.length < count && calls < MAX_CALLS_PER_PAGE; calls++) {
    /** @type {Api.MessagePage} */
    const part = await get(`${queueUrl}/messages?${new URLSearchParams({ ...query, from: found.next, count: String(count - found.items.length) })}`);
    found.items.push(...part.items);
    found.next = part.next;
  }
  return found;
}

/**
 * The handles of the first `most` matches.
 * @param {string} queueUrl
 * @param {Search} search
 * @param {number} most
 */
export async function findHandles(queueUrl, search, most) {
  const handles = [];
  for (let /** @type {string | null} */ from = ''; from !== null && handles.length < most; ) {
    const page = await findPage(queueUrl, { ...search, truncate: '0' }, Math.min(1000, most - handles.length), from);
    handles.push(...page.items.map(message => message.handle));
    from = page.next;
  }
  return handles;
}

/** The largest group comes first. @param {string} queueUrl */
export async function groupDeadLetters(queueUrl) {
  /** @type {Api.DeathGroup[]} */
  const parts = [];
  for (let /** @type {string | null} */ from = ''; from !== null; ) {
    /** @type {{groups: Api.DeathGroup[], next: string | null}} */
    const page = await get(`${queueUrl}/dead-letters?from=${from}`);
    parts.push(...page.groups);
    from = page.next;
  }
  return [...Map.groupBy(parts, part => `${part.reason} ${part.origin}`).values()]
    .map(same => same.reduce((sum, part) => ({ ...sum, count: sum.count + part.count, last_at: Math.max(sum.last_at, part.last_at) })))
    .sort((one, other) => other.count - one.count);
}
