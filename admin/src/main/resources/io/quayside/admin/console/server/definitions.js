// Exports and loads definitions, and takes a backup.
import { call, download, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { choice, field } from '../ui/fields.js';
import { count } from '../ui/format.js';
import { confirm, form, tell } from '../ui/forms.js';
import { bullets, card, heading } from '../ui/parts.js';

const today = () => new Date().toISOString().slice(0, 10);

/** @param {Page} page */
export function definitions(page) {
  /** @param {string} label */
  const scope = label => choice(label, 'vhost', { '': 'The whole server', ...(page.vhost && { [page.vhost]: `Only the vhost ${page.vhost}` }) });
  const fileField = field('File', 'file', { type: 'file', accept: '.json,application/json', required: true });
  return [
    heading('Definitions'),
    h('div.columns',
      card('Export', form(
        [h('p', "RabbitMQ's format, without messages. It holds secrets: password hashes, access keys and the logins of bridges."), scope('Of')],
        h('button.primary', 'Export'),
        ({ vhost }) => download(urlOf(vhost), `quayside-definitions-${today()}.json`))),
      card('Load', form([fileField, scope('Into')], h('button.primary', 'Load'), async ({ vhost }) => {
        const file = fileField.querySelector('input')?.files?.[0];
        if (file) await load(file, vhost);
      })),
      card('Backup', form(
        h('p', "The whole data directory, with messages, as a ZIP file. The browser holds it until it is complete, so use 'quayside backup' for a large one."),
        h('button', 'Download a backup'),
        () => download('backup', `quayside-backup-${today()}.zip`)))),
  ];
}

/** @param {string} vhost empty for the whole server */
const urlOf = vhost => (vhost ? path`definitions/${vhost}` : 'definitions');

/** @param {File} file @param {string} vhost */
async function load(file, vhost) {
  const warning = [
    h('p', `All of ${file.name} is added to ${vhost ? `the vhost ${vhost}` : 'the server'} or, if it has a mistake, none of it. `
      + 'Users, permissions, policies and bridges of the same names are replaced.'),
    bullets('The file has', await file.text().then(contentsOf).catch(() => [])),
  ];
  confirm('Load the definitions', warning, 'Load', async () => {
    const leftOut = (await call('POST', urlOf(vhost), file)).not_carried_over;
    if (leftOut) tell('Loaded, but not all of it', bullets('Left out', leftOut));
    return `Loaded ${file.name}`;
  });
}

/** A file that cannot be read here still goes to the server, which names the mistake. @param {string} json */
const contentsOf = json =>
  Object.entries(JSON.parse(json)).flatMap(([kind, items]) => (Array.isArray(items) && items.length ? [`${kind}: ${count(items.length)}`] : []));
