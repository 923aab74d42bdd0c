import { call, path } from './api.js';
import { confirm } from './forms.js';
import { pagedList } from './list.js';
import { badge, button, duration, heading } from './parts.js';

export const connections = page => [
  heading('Connections'),
  pagedList(page, path`vhosts/${page.vhost}/connections`, 'connections', [
    { title: 'Over', sort: 'protocol', cell: each => badge(each.protocol) },
    { title: 'From', sort: 'peer_host', cell: each => `${each.peer_host}:${each.peer_port}` },
    { title: 'Client', cell: each => each.user_provided_name ?? String(each.client_properties.product ?? '') },
    { title: 'User', sort: 'user', cell: each => each.user },
    { title: 'TLS', cell: each => each.ssl_protocol },
    { title: 'Age', sort: 'connected_at', cell: each => duration(Math.max(0, Date.now() - each.connected_at)) },
    { title: 'Consumers', sort: 'consumers', number: each => each.consumers },
    { title: '', cell: each => button('Close', () => close(each), { class: 'link' }) },
  ]),
];

function close({ name }) {
  confirm('Close the connection', `${name} is closed. The client may connect again.`, 'Close', async () => {
    await call('DELETE', path`connections/${name}`);
    return 'Closed';
  });
}
