// Runs the steps of a migration. Each step that changes something first makes a plan, to say what it is about to do.
import { call, get, nullIfMissing, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { checkbox, field } from '../ui/fields.js';
import { listOf, plural } from '../ui/format.js';
import { ask, confirm, form } from '../ui/forms.js';
import { address, bullets, card, heading } from '../ui/parts.js';
import { runCard, STEPS } from './migration-run.js';
import { isAws, readSettings, settingsFields } from './migration-settings.js';

const POLL_MILLIS = 250;
const QUEUES_IN_WARNING = 8;

/** @param {Page} page */
export function migration(page) {
  const settings = card(null);
  // The live element beside the form reports a failure of this call.
  get('migration/runs').catch(() => []).then(runs => settings.append(stepsForm(page, runs[0]?.settings ?? {})));

  /** @type {Api.MigrationRun | null} */
  let shown = null;
  return [
    heading('Migration'),
    h('div.sidelong', settings, page.live('div.page', async () => {
      /** @type {[Api.MigrationRun[], Api.Bridge[]]} */
      const [[latest], bridges] = await Promise.all([get('migration/runs'), get('bridges?name=migration&columns=vhost,name,kind,state,phase')]);
      // A report may be long, and never changes.
      if (latest?.id !== shown?.id || shown?.state === 'running') shown = latest ? await get(path`migration/runs/${latest.id}`).catch(nullIfMissing) : null;
      const joined = bridges.filter(bridge => bridge.name === 'migration' && bridge.phase);
      return [
        joined.length > 0 && card('Vhosts that are joined to RabbitMQ', h('ul.bullets', joined.map(({ vhost, name, state, phase }) =>
          h('li', h('a', { href: address('bridge', vhost, name) }, vhost), `: ${state}, after ${phase}`)))),
        shown ? runCard(shown) : introduction(),
      ];
    })),
  ];
}

const introduction = () => card('Move off a live broker, with no downtime', h('ul.bullets',
  h('li', 'Plan reports what carries over, and changes nothing.'),
  h('li', 'Start copies the definitions and joins the two brokers. Applications can then move one at a time.'),
  h('li', 'Finish moves the remaining messages here, and parts the brokers.'),
  h('li', 'Abort sends the messages back, and parts the brokers.')));

/** @param {Page} page @param {Api.MigrationSettings} last */
function stepsForm(page, last) {
  let step = 'plan';
  const buttons = Object.entries(STEPS).map(([each, label]) => h('button', { class: each === 'plan' && 'primary', onclick: () => (step = each) }, label));
  const element = form(settingsFields(last), buttons, async values => {
    const chosen = step;
    const settings = readSettings(values);
    /** @type {Api.MigrationRun} */
    let run = await call('POST', 'migration/plan', settings);
    page.refresh();
    while (run.state === 'running' && element.isConnected) {
      await new Promise(resolve => setTimeout(resolve, POLL_MILLIS));
      run = await get(path`migration/runs/${run.id}`);
    }
    page.refresh();
    if (chosen === 'plan' || !element.isConnected) return;
    if (!run.report) throw new Error(`${STEPS[chosen]} has not begun, because the plan that precedes it ${run.error ? 'has failed' : 'was stopped'}.`);
    // Unlike the typed address, the run's has no password in it.
    const source = run.settings.from ?? '';
    if (chosen === 'start') askToStart(settings, source, run.report);
    else confirmEnd(chosen, settings, source, await messagesToMove(chosen, settings, run.report));
  });
  return element;
}

/** @param {string} step @param {Api.MigrationSettings} settings */
const begin = (step, settings) => call('POST', `migration/${step}`, settings).then(() => `${STEPS[step]} has begun`);

/** @param {Api.MigrationSettings} settings @param {string} source @param {Api.MigrationReport} plan */
function askToStart(settings, source, plan) {
  if (plan.obstacles?.length) throw new Error(`Start would be refused: ${plan.obstacles[0]}`);
  const effect = isAws(settings)
    ? "From then on, a queue's messages leave AWS while it has a consumer here, and otherwise a standard queue's messages go to AWS."
    : 'From then on, messages cross to where their consumers are, and changes to queues, exchanges, bindings and policies are made on both brokers.';
  ask('Start the migration', [
    h('p', `This copies ${plan.carries_over ?? plan.copied} from ${source}. ${effect}`),
    h('div', bullets('Cannot be carried over', plan.cannot ?? plan.not_carried_over)),
  ], 'Start', () => begin('start', settings));
}

/**
 * The queues of the broker that the step empties.
 * @param {string} step @param {Api.MigrationSettings} settings @param {Api.MigrationReport} plan
 * @returns {Promise<Api.ReportedQueue[]>}
 */
async function messagesToMove(step, settings, { queues = [] }) {
  if (isAws(settings)) return queues.map(queue => ({ name: queue.name, messages: step === 'finish' ? queue.on_aws : queue.on_quayside }));
  if (step === 'finish') return queues;
  /** @type {Api.ReportedQueue[]} */
  const here = await get('queues?columns=vhost,name,messages,consumers');
  const shared = new Set(queues.map(queue => JSON.stringify([queue.vhost, queue.name])));
  return here.filter(queue => shared.has(JSON.stringify([queue.vhost, queue.name])));
}

/** @param {Api.ReportedQueue} queue */
const describe = ({ vhost, name, messages, consumers }) =>
  `${name}${vhost ? ` in ${vhost}` : ''}: ${listOf(typeof messages === 'number' ? plural(messages, 'message') : 'not counted', Boolean(consumers) && plural(consumers ?? 0, 'consumer'))}`;

/** @param {string} step @param {Api.MigrationSettings} settings @param {string} source @param {Api.ReportedQueue[]} queues */
function confirmEnd(step, settings, source, queues) {
  const [from, to] = step === 'finish' ? [source, 'this server'] : ['this server', source];
  const messages = queues.reduce((sum, queue) => sum + (queue.messages ?? 0), 0);
  const fullest = [...queues].sort((one, other) => (other.messages ?? 0) - (one.messages ?? 0));
  const atLeast = queues.some(queue => queue.messages === null) ? 'at least ' : '';
  const removed = isAws(settings) ? "the migration's bridges" : `the migration's bridges, and the queues and exchanges that it added to ${source} for its own use`;
  const risk = isAws(settings)
    ? 'Leaves behind the messages that do not move, and may change the order of a FIFO queue'
    : 'Leaves behind consumers, delayed messages and definitions, and lets a queue with a length limit overflow, which may drop messages';
  confirm(`${STEPS[step]} the migration`, [
    h('p', `This takes ${atLeast}${plural(messages, 'message')} out of ${plural(queues.length, 'queue')} on ${from}, with any that arrive meanwhile, `
      + `and puts them on ${to}. Then it deletes ${removed}. After that, no message crosses. Both brokers keep your queues.`),
    h('div', bullets(fullest.length > QUEUES_IN_WARNING ? 'The fullest queues' : 'Queues', fullest.slice(0, QUEUES_IN_WARNING).map(describe))),
    isAws(settings) && field('Seconds to wait without progress (--wait)', 'wait', { type: 'number', min: 1, placeholder: '120' }),
    checkbox('Go on though a check fails (--force)', 'force', false, risk),
  ], STEPS[step], values => begin(step, { ...settings, force: 'force' in values, wait: values.wait || undefined }));
}
