// The fields that say which broker a migration leaves. They have the names of the options of `quayside migrate`.
import { h, valueOf } from '../ui/dom.js';
import { area, checkbox, choice, field, group, secretField } from '../ui/fields.js';

const AWS = 'aws:';
const LISTS = ['vhost', 'prefix'];

/** @param {Api.MigrationSettings} settings */
export const isAws = settings => Boolean(settings.from?.startsWith(AWS));

/** @param {Api.MigrationSettings} last of the latest step, since every step needs the same */
export function settingsFields(last) {
  const lastKind = isAws(last) ? 'aws' : 'rabbitmq';
  /** @param {string} kind */
  const fieldsOf = kind => (kind === 'aws' ? awsFields : rabbitFields)(kind === lastKind ? last : {});
  const details = h('div.fields', fieldsOf(lastKind));
  const kindChoice = choice('From', 'kind', { rabbitmq: 'RabbitMQ', aws: "AWS's SQS and SNS" }, { value: lastKind });
  kindChoice.onchange = event => details.replaceChildren(...h('div', fieldsOf(valueOf(event))).childNodes);
  return [kindChoice, details];
}

/** @param {Api.MigrationSettings} last */
const rabbitFields = last => [
  field('Management URL', 'from', { value: last.from, placeholder: 'http://host:15672', required: true, hint: 'As this server reaches it' }),
  field('Administrator', 'user', { value: last.user, required: true }),
  secretField('Password', 'password', { hint: 'The server stores it from Start until the last step' }),
  area('Vhosts (--vhost)', 'vhost', { value: last.vhost?.join('\n'), rows: 2, hint: 'One to a line. If empty, all' }),
  group('Other settings', Boolean(last['from-amqp'] || last['from-ca-file']),
    field('AMQP URL (--from-amqp)', 'from-amqp', { value: last['from-amqp'], placeholder: 'amqp://host:5672', hint: 'If RabbitMQ reports the wrong port' }),
    field('CA file (--from-ca-file)', 'from-ca-file', { value: last['from-ca-file'], hint: 'The path of a PEM file on every node of this server' })),
];

/** @param {Api.MigrationSettings} last */
const awsFields = last => [
  field('Region', 'region', { value: last.from?.slice(AWS.length), placeholder: 'eu-west-1', required: true }),
  field('Access key', 'aws-access-key', { value: last['aws-access-key'], hint: "If empty, the server's own credentials" }),
  secretField('Secret key', 'aws-secret-key', { hint: 'The server stores it from Start until the last step' }),
  area('Prefixes (--prefix)', 'prefix', { value: last.prefix?.join('\n'), rows: 2, hint: 'Of queues and topics, one to a line. If empty, all' }),
  group('Other settings', Boolean(last.vhost?.length || last['aws-endpoint'] || last['queues-only']),
    field('Into the vhost (--vhost)', 'vhost', { value: last.vhost?.[0], hint: "If empty, the vhost with the account's id, or a new vhost" }),
    field('Endpoint (--aws-endpoint)', 'aws-endpoint', { value: last['aws-endpoint'], placeholder: 'http://host:9324' }),
    checkbox('Make no call to SNS (--queues-only)', 'queues-only', last['queues-only'])),
];

/** @param {Values} values @returns {Api.MigrationSettings} */
export function readSettings({ kind, region, ...values }) {
  const given = Object.entries(values).filter(([, value]) => value);
  return {
    ...Object.fromEntries(given.map(([name, value]) => [name, LISTS.includes(name) ? value.split(/\r?\n/).filter(Boolean) : value])),
    ...(kind === 'aws' && { from: AWS + region, 'queues-only': 'queues-only' in values }),
  };
}
