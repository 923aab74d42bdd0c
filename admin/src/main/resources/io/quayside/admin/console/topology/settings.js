// The settings of queues, exchanges and policies as form fields. A key is written as in a policy, without its x-.
import { get, nullIfMissing, path } from '../api/client.js';
import { choice, field, group, pairsArea, suggestingField } from '../ui/fields.js';
import { Doubt } from '../ui/forms.js';
import { readPairs, writePairs } from '../ui/pairs.js';

/** @typedef {'queue' | 'exchange' | 'policy' | 'operator'} Place */
/**
 * @typedef {{key: string, label: string, kind: 'number' | 'flag' | 'text' | 'exchange' | string[], places: Place[], hint?: string}} Setting
 */

/** @type {Place[]} */
const EVERY_QUEUE_PLACE = ['queue', 'policy', 'operator'];
const DEFAULT_EXCHANGE = 'amq.default';
const AGE_HINT = 'Such as 7D. The units are Y, M, D, h, m and s';

/** @type {Record<string, Setting[]>} */
const GROUPS = {
  'Size and age': [
    { key: 'max-length', label: 'Most messages', kind: 'number', places: EVERY_QUEUE_PLACE },
    { key: 'max-length-bytes', label: 'Most bytes', kind: 'number', places: EVERY_QUEUE_PLACE },
    { key: 'overflow', label: 'When full', kind: ['drop-head', 'reject-publish', 'reject-publish-dlx'], places: EVERY_QUEUE_PLACE },
    { key: 'message-ttl', label: 'A message expires after (ms)', kind: 'number', places: EVERY_QUEUE_PLACE },
    { key: 'expires', label: 'An unused queue is deleted after (ms)', kind: 'number', places: EVERY_QUEUE_PLACE },
  ],
  'Dead letters and retries': [
    { key: 'dead-letter-exchange', label: 'Dead-letter exchange', kind: 'exchange', places: ['queue', 'policy'], hint: `${DEFAULT_EXCHANGE} routes to the queue that the key names` },
    { key: 'dead-letter-routing-key', label: 'Dead-letter routing key', kind: 'text', places: ['queue', 'policy'] },
    { key: 'delivery-limit', label: 'Most failed deliveries', kind: 'number', places: EVERY_QUEUE_PLACE, hint: 'In a policy, for quorum queues only' },
    { key: 'delayed-retry-type', label: 'Delay messages that come back', kind: ['disabled', 'failed', 'returned', 'all'], places: EVERY_QUEUE_PLACE },
    { key: 'delayed-retry-min', label: 'First delay (ms)', kind: 'number', places: EVERY_QUEUE_PLACE },
    { key: 'delayed-retry-max', label: 'Longest delay (ms)', kind: 'number', places: EVERY_QUEUE_PLACE },
  ],
  Delivery: [
    { key: 'fifo', label: 'FIFO, in order within each group', kind: 'flag', places: ['queue'] },
    { key: 'single-active-consumer', label: 'One active consumer at a time', kind: 'flag', places: ['queue'] },
    { key: 'max-priority', label: 'Highest priority', kind: 'number', places: ['queue'] },
    { key: 'delivery-delay', label: 'Every message is delayed by (ms)', kind: 'number', places: ['queue'] },
    { key: 'visibility-timeout', label: 'Visibility timeout for SQS (ms)', kind: 'number', places: ['queue'] },
    { key: 'consumer-timeout', label: 'A consumer may hold a message for (ms)', kind: 'number', places: ['queue', 'policy'] },
  ],
  'Streams and archives': [
    { key: 'max-age', label: 'A stream keeps a message for', kind: 'text', places: ['queue', 'policy'], hint: AGE_HINT },
    { key: 'stream-source', label: 'Feed this queue from the stream', kind: 'text', places: ['queue'], hint: 'For SQS and JMS consumers, and any that need a stored position' },
    { key: 'stream-offset', label: 'Starting at', kind: 'text', places: ['queue'], hint: 'first, last, or an age such as 12h. If empty, the next message' },
    { key: 'archive-max-age', label: 'An exchange archives its messages for', kind: 'text', places: ['policy'], hint: AGE_HINT },
    { key: 'archive-max-length-bytes', label: 'Most bytes in the archive', kind: 'number', places: ['policy'] },
  ],
  Routing: [{ key: 'alternate-exchange', label: 'Alternate exchange', kind: 'exchange', places: ['exchange', 'policy'], hint: 'Gets what no binding takes' }],
};

/** The arguments that have an effect and no field. */
const RARE_ARGUMENTS = {
  queue: ['x-queue-type', 'x-dead-letter-strategy', 'x-nack-counts-as-failure', 'x-message-deduplication', 'x-receive-wait', 'x-max-send-bytes', 'x-retention',
    'x-redrive-queue', 'x-max-receive-count', 'x-deduplicate-by-content', 'x-deduplication-scope', 'x-untyped-as-text',
    'x-stream-max-segment-size-bytes'],
  exchange: ['x-delayed-type', 'hash-header', 'hash-property', 'x-cache-size', 'x-cache-ttl', 'x-cache-persistence'],
};
const EXAMPLES = { queue: 'x-message-deduplication=true', exchange: 'x-delayed-type=topic', policy: 'aws-dialect=celery', operator: 'max-in-memory-length=0' };

/** @param {Place} place */
const settingsOf = place => Object.values(GROUPS).flat().filter(setting => setting.places.includes(place));

/** @param {Setting} setting @param {Place} place */
const keyIn = (setting, place) => (place === 'queue' ? `x-${setting.key}` : setting.key);

/**
 * A present value that no field can show goes among the other settings, so that an edit loses none.
 * @param {string} vhost
 * @param {Place} place
 * @param {Api.Table} [present]
 */
export function settingFields(vhost, place, present = {}) {
  const others = { ...present };
  /** @param {Setting} setting */
  function take(setting) {
    const value = present[keyIn(setting, place)];
    const fits = typeof value === (setting.kind === 'number' ? 'number' : setting.kind === 'flag' ? 'boolean' : 'string') && (value !== '' || setting.kind === 'exchange');
    if (fits) delete others[keyIn(setting, place)];
    return fits ? String(value) || DEFAULT_EXCHANGE : '';
  }
  const groups = Object.entries(GROUPS).map(([title, all]) => {
    const settings = all.filter(setting => setting.places.includes(place));
    const values = settings.map(take);
    return settings.length > 0 && group(title, values.some(Boolean), settings.map((setting, index) => fieldFor(vhost, setting, values[index])));
  });
  return [groups, group('Other settings', Object.keys(others).length > 0, pairsArea('Settings', 'settings', EXAMPLES[place], writePairs(others)))];
}

/** @param {string} vhost @param {Setting} setting @param {string} value */
function fieldFor(vhost, { key, label, kind, hint }, value) {
  if (kind === 'exchange') return suggestingField(label, key, path`exchanges/${vhost}`, { value, hint });
  if (kind === 'number' || kind === 'text') return field(label, key, { type: kind, value, hint });
  return choice(label, key, ['', ...(kind === 'flag' ? ['true', 'false'] : kind)], { value, hint });
}

/** @param {Place} place @param {Values} values @returns {Api.Table} */
export function readSettings(place, values) {
  const settings = readPairs(values.settings);
  for (const setting of settingsOf(place).filter(each => values[each.key])) {
    const [key, typed] = [keyIn(setting, place), values[setting.key]];
    if (key in settings) throw new Error(`${key} is set both in its field and among the other settings`);
    if (setting.kind === 'number' || setting.kind === 'flag') settings[key] = setting.kind === 'number' ? Number(typed) : typed === 'true';
    else settings[key] = setting.kind === 'exchange' && typed === DEFAULT_EXCHANGE ? '' : typed;
  }
  return settings;
}

/**
 * Doubts what the server would accept, but what would not do as the user means.
 * @param {string} vhost
 * @param {Place} place
 * @param {Api.Table} settings
 */
export async function doubtSettings(vhost, place, settings) {
  if (place === 'queue' || place === 'exchange') {
    const known = [...settingsOf(place).map(setting => keyIn(setting, place)), ...RARE_ARGUMENTS[place]];
    const unknown = Object.keys(settings).find(key => !known.includes(key));
    if (unknown) throw new Doubt(`'${unknown}' has no effect on this ${place}. The nearest setting is '${nearest(unknown, known)}'.`);
  }
  for (const setting of settingsOf(place).filter(each => each.kind === 'exchange')) {
    const name = settings[keyIn(setting, place)];
    if (name && !(await get(path`exchanges/${vhost}/${String(name)}`).catch(nullIfMissing))) throw new Doubt(`There is no exchange '${name}' for ${setting.key}.`);
  }
}

/**
 * The key that shares the most pairs of letters with what was typed.
 * @param {string} typed
 * @param {string[]} keys
 */
function nearest(typed, keys) {
  /** @param {string} key */
  const likeness = key => [...key].filter((letter, index) => typed.includes(letter + key[index + 1])).length / (key.length + typed.length);
  return keys.toSorted((one, other) => likeness(other) - likeness(one))[0];
}
