// Numbers, times and values as text.

/** @param {number} value */
export const count = value => value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 });

/**
 * As in "1 queue" and "2 queues".
 * @param {number} value
 * @param {string} noun
 */
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

/** @param {number} value @param {[string, number][]} units the largest first */
function inUnits(value, units) {
  const [unit, size] = units.find(([, each]) => value >= 2 * each) ?? units[units.length - 1];
  return `${count(Math.round(value / size))} ${unit}`;
}

/** @param {number} millis */
export const duration = millis => inUnits(Math.max(0, millis), [['d', 86_400_000], ['h', 3_600_000], ['min', 60_000], ['s', 1000]]);

/** @param {number} value */
export const bytes = value => inUnits(value, [['GiB', 2 ** 30], ['MiB', 2 ** 20], ['KiB', 2 ** 10], ['bytes', 1]]);

/** @param {number | string} time */
export const dateAndTime = time => new Date(time).toLocaleString();

/** @param {number} time */
export const timeOfDay = time => new Date(time).toLocaleTimeString();

/** @param {unknown} value */
export const text = value => (typeof value === 'string' ? value : JSON.stringify(value));

/** @param {{message_stats: Api.Stats}} item @param {string} event */
export const rate = (item, event) => item.message_stats[`${event}_details`].rate;

/** Joins the words that apply. @param {(string | false | undefined)[]} words */
export const listOf = (...words) => words.filter(Boolean).join(', ');
