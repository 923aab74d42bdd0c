// Which server this is: its name, its version and its ports.
import { call } from '../api/client.js';
import { h } from '../ui/dom.js';
import { field } from '../ui/fields.js';
import { ask } from '../ui/forms.js';
import { facts, linkButton, tag } from '../ui/parts.js';

/** @param {Page} page @param {Api.Overview} server */
export const about = (page, server) => [
  h('div.split', h('h2', page.user.clustered ? 'Cluster' : 'Server'), page.may('administrator') && linkButton('Rename', () => rename(server.cluster_name))),
  facts({
    Name: server.cluster_name,
    Version: server.quayside_version,
    'AWS region': server.aws_region,
    'Encryption at rest': server.encryption_key_id ? `On, with the key ${server.encryption_key_id}` : 'Off',
    ...(server.listeners.length > 0 && { [`Ports of ${server.node}`]: server.listeners.map(each => tag(`${each.protocol}: ${each.port} on ${each.ip_address}`)) }),
  }),
];

/** @param {string} present */
const rename = present =>
  ask('Rename', field('Name', 'name', { value: present, required: true, hint: "Every page shows it. RabbitMQ's tools call it the cluster name" }), 'Save',
    ({ name }) => call('PUT', 'cluster-name', { name }).then(() => `Renamed to ${name}`));
