// One message, as a client of each protocol would get it.
import { h } from '../ui/dom.js';
import { count } from '../ui/format.js';
import { PROTOCOLS, valueFacts } from '../ui/parts.js';

export const SHOWN_BYTES = 20_000;

/** @param {Api.Message} message */
export function views(message) {
  const { headers = {}, ...properties } = message.properties;
  const { Body, MessageAttributes, ...system } = message.sqs;
  const attributes = Object.entries(MessageAttributes).map(([name, each]) => [name, `${each.StringValue ?? each.BinaryValue} (${each.DataType})`]);
  const payload = message.payload_encoding === 'base64' ? `base64: ${message.payload}` : message.payload;
  const isCut = message.payload_bytes > SHOWN_BYTES;

  /** @param {string} protocol @param {string} body @param {boolean} isBodyCut @param {Api.Table[]} groups */
  const view = (protocol, body, isBodyCut, ...groups) =>
    h(`section.protocol-card.${PROTOCOLS[protocol].tone}`,
      h('h3', PROTOCOLS[protocol].title),
      h('pre', { tabindex: 0 }, body),
      isBodyCut && h('small.warning', `Only the start is shown. Download has all ${count(message.payload_bytes)} bytes.`),
      groups.map(valueFacts));

  return h('div.columns.views',
    view('AMQP 0-9-1', payload, isCut, { exchange: message.exchange, routing_key: message.routing_key, ...properties }, headers),
    view('SQS/SNS', Body, message.sqs_body_is_cut, system, Object.fromEntries(attributes)),
    view('AMQP 1.0', message.jms.body ?? payload, message.jms.is_cut ?? isCut, { Class: message.jms.type }, message.jms.fields));
}
