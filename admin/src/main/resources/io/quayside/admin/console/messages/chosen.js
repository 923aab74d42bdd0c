// Deletes, moves, or edits and resends the messages that the user has chosen.
import { call, get, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { suggestingField } from '../ui/fields.js';
import { plural } from '../ui/format.js';
import { ask, confirm, tell } from '../ui/forms.js';
import { writePairs } from '../ui/pairs.js';
import { bullets } from '../ui/parts.js';
import { messageFields, readMessage } from './publish.js';

const HANDLES_PER_CALL = 1000;
const MAX_EDITED_BYTES = 1 << 20;
const DEATH_HEADER = /^x-(death|(first|last)-death-.*)$/;

/** @typedef {{vhost: string, name: string, url: string, onChanged: () => void}} Source */

/** @param {string} vhost @param {string} [value] */
export const destinationField = (vhost, value) =>
  suggestingField('To the queue', 'destination', path`queues/${vhost}`, { value, hint: 'If empty, each dead letter goes back to the queue that it died in' });

/** @param {Source} source @param {string} action @param {string[]} handles @param {object} body @param {string} pastTense */
async function apply(source, action, handles, body, pastTense) {
  /** @type {{reason: string}[]} */
  const left = [];
  try {
    for (let start = 0; start < handles.length; start += HANDLES_PER_CALL) {
      left.push(...(await call('POST', `${source.url}/messages/${action}`, { ...body, handles: handles.slice(start, start + HANDLES_PER_CALL) })).left);
    }
  } finally {
    source.onChanged();
  }
  const reasons = [...Map.groupBy(left, each => each.reason)].map(([reason, same]) => `${plural(same.length, 'message')}: ${reason}`);
  if (left.length === handles.length) throw new Error(`Nothing was changed.\n${reasons.join('\n')}`);
  if (left.length) tell('Some messages were left', bullets('Why', reasons));
  return `${pastTense} ${plural(handles.length - left.length, 'message')}`;
}

/** @param {Source} source @param {string[]} handles */
export const deleteMessages = (source, handles) =>
  confirm('Delete the messages', `${plural(handles.length, 'message')} in ${source.name} will be deleted for good, and not dead-lettered.`, 'Delete',
    () => apply(source, 'delete', handles, {}, 'Deleted'));

/** @param {Source} source @param {string[]} handles */
export const moveMessages = (source, handles) =>
  ask(`Move ${plural(handles.length, 'message')}`, destinationField(source.vhost), 'Move',
    ({ destination }) => apply(source, 'move', handles, { destination }, 'Moved'));

/** @param {Source} source @param {Api.Message} listed */
export async function editMessage(source, listed) {
  if (listed.payload_bytes > MAX_EDITED_BYTES) throw new Error("A body of more than 1 MiB can be edited only with 'quayside messages resend'.");
  /** @type {Api.Message} */
  const message = await get(`${source.url}/messages/${listed.handle}`);
  const { headers = {}, content_type: type, ...properties } = message.properties;
  const fields = [
    h('p', 'The edited copy replaces the message in one step. It is sent as over AMQP 0-9-1.'),
    destinationField(source.vhost, message.death?.origin ?? source.name),
    messageFields({
      headers: writePairs(Object.fromEntries(Object.entries(headers).filter(([name]) => !DEATH_HEADER.test(name)))),
      type,
      body: message.payload,
      base64: message.payload_encoding === 'base64' ? 'on' : '',
      properties: writePairs(properties),
    }),
  ];
  ask('Edit and resend', fields, 'Resend', values => {
    // A text area changes line ends, so a body that was not edited is sent as it was read.
    const isUnedited = values.body === message.payload.replace(/\r\n?/g, '\n');
    const edited = readMessage({ ...values, body: isUnedited ? message.payload : values.body });
    return apply(source, 'resend', [listed.handle], { ...edited, destination: values.destination }, 'Resent');
  });
}
