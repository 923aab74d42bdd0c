// The form for a bridge. Whatever has no field of its own is shown as name=value, so that an edit loses nothing.
import { get, path, save } from '../api/client.js';
import { h, valueOf } from '../ui/dom.js';
import { choice, field, group, newNameField, pairsArea, secretField } from '../ui/fields.js';
import { ask } from '../ui/forms.js';
import { readPairs, writePairs } from '../ui/pairs.js';

/**
 * @typedef {{label: string, example?: string, hasLogin?: boolean, names?: string[], isAws?: boolean, isTargetOnly?: boolean, other: string}} EndKind
 */

/** By the key that holds the end's address. @type {Record<string, EndKind>} */
const END_KINDS = {
  local: { label: 'This server', names: ['queue', 'exchange'], other: 'declare=true' },
  rabbitmq: { label: 'RabbitMQ or Quayside', example: 'amqp://host:5672/vhost', hasLogin: true, names: ['queue', 'exchange'], other: 'key=orders.#' },
  amqp10: { label: 'An AMQP 1.0 broker', example: 'amqp://host:5672', hasLogin: true, names: ['queue', 'topic', 'address'], other: 'ca-file=/etc/ca.pem' },
  sqs: { label: 'SQS', example: 'https://sqs.eu-west-1.amazonaws.com/123456789012/orders', isAws: true, other: 'bucket=large-messages' },
  sns: { label: 'SNS', example: 'arn:aws:sns:eu-west-1:123456789012:orders', isAws: true, isTargetOnly: true, other: 'bucket=large-messages' },
  lambda: { label: 'Lambda', example: 'arn:aws:lambda:eu-west-1:123456789012:function:name', isAws: true, isTargetOnly: true, other: 'timeout=30000' },
  http: { label: 'An HTTP function', example: 'https://host/path', isTargetOnly: true, other: 'headers={"Authorization": "Bearer abc"}' },
};
const LOGIN_IN_URL = /^(\w+:\/\/)(?:([^:@/]*)(?::([^@/]*))?@)?/;

/** @param {string} vhost @param {string} [presentName] */
export async function editBridge(vhost, presentName) {
  /** @type {Api.BridgeDefinition} */
  const { from, to, name, vhost: _, paused, ...settings } = presentName ? await get(path`bridges/${vhost}/${presentName}/definition`) : { from: {}, to: {} };
  const fields = [
    !name && newNameField(),
    endFields('From', 'from', from),
    endFields('To', 'to', to),
    group('Tuning', Object.keys(settings).length > 0, pairsArea('Settings', 'settings', 'prefetch=1000, or batch, concurrency, attempts or park', writePairs(settings))),
  ];
  ask(name ? `Edit ${name}` : 'New bridge', fields, 'Save', async values => {
    await save(path`bridges/${vhost}/${name ?? values.name}`, { ...readPairs(values.settings), from: readEnd('from', values), to: readEnd('to', values) }, !name);
    return `Saved ${name ?? values.name}`;
  });
}

/** @param {string} title @param {string} side @param {Api.Table} present */
function endFields(title, side, present) {
  const kinds = Object.entries(END_KINDS).filter(([, kind]) => side === 'to' || !kind.isTargetOnly);
  const presentKind = kinds.find(([key]) => key in present)?.[0] ?? 'local';
  const details = h('div.fields', kindFields(side, presentKind, present));
  const kindChoice = choice('Kind', `${side}-kind`, Object.fromEntries(kinds.map(([key, kind]) => [key, kind.label])), { value: presentKind });
  kindChoice.onchange = event => details.replaceChildren(...h('div', kindFields(side, valueOf(event), valueOf(event) === presentKind ? present : {})).childNodes);
  return h('fieldset.fields', h('legend', title), kindChoice, details);
}

/** @param {string} side @param {string} key @param {Api.Table} present */
function kindFields(side, key, present) {
  const { example, hasLogin, names, isAws, other } = END_KINDS[key];
  const others = { ...present };
  /** @param {string} name */
  function take(name) {
    delete others[name];
    return String(present[name] ?? '');
  }
  const url = take(key);
  const [, , user = '', password = ''] = url.match(LOGIN_IN_URL) ?? [];
  const nameKey = names?.find(each => each in present) ?? 'queue';
  return [
    example && field(example.startsWith('arn') ? 'ARN' : 'URL', `${side}-url`, { value: hasLogin ? url.replace(LOGIN_IN_URL, '$1') : url, placeholder: example, required: true }),
    hasLogin && h('div.beside', field('User', `${side}-user`, { value: decodeURIComponent(user) }), secretField('Password', `${side}-password`, { value: decodeURIComponent(password) })),
    names && h('div.beside', choice('A', `${side}-type`, names, { value: nameKey }), field('Named', `${side}-name`, { value: take(nameKey), required: true })),
    isAws && h('div.beside',
      field('Access key', `${side}-access-key`, { value: take('access-key'), hint: "If empty, the server's own credentials" }),
      secretField('Secret key', `${side}-secret-key`, { value: take('secret-key') })),
    group('Other settings', Object.keys(others).length > 0, pairsArea('Settings', `${side}-settings`, other, writePairs(others))),
  ];
}

/** @param {string} side @param {Values} values */
function readEnd(side, values) {
  /** @param {string} name */
  const value = name => values[`${side}-${name}`] || undefined;
  const login = value('user') && path`${value('user') ?? ''}:${value('password') ?? ''}@`;
  return {
    ...readPairs(value('settings') ?? ''),
    [value('kind') ?? '']: login ? value('url')?.replace(LOGIN_IN_URL, (all, scheme) => scheme + login) : value('url'),
    [value('type') ?? 'queue']: value('name'),
    'access-key': value('access-key'),
    'secret-key': value('secret-key'),
  };
}
