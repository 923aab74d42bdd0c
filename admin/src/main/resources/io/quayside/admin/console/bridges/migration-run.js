// One run of a migration's step: its progress, and then its error or its report.
import { call, path } from '../api/client.js';
import { h } from '../ui/dom.js';
import { count, dateAndTime, plural } from '../ui/format.js';
import { confirm } from '../ui/forms.js';
import { bullets, button, card, nameCell, problem } from '../ui/parts.js';
import { table } from '../ui/table.js';
import { isAws } from './migration-settings.js';

/** @type {Record<string, string>} */
export const STEPS = { plan: 'Plan', start: 'Start', finish: 'Finish', abort: 'Abort' };

/** @type {Record<string, string>} */
const TONES = { running: 'blue', done: 'green', failed: 'red', stopped: 'plain' };

/** The counts that a report's queues may have, by their fields. */
const COUNTS = /** @type {const} */ ({
  messages: 'Messages', consumers: 'Consumers', found: 'Found', moved: 'Moved', repeated: 'Repeated', parked: 'Parked',
  left: 'Left behind', on_aws: 'On AWS', on_quayside: 'On Quayside',
});

/** @param {number | null | undefined} value */
export const countIfKnown = value => (typeof value === 'number' ? count(value) : h('span.faint', 'unknown'));

/** @param {Api.MigrationRun} run */
export const runCard = run => card(null, h('div.fields.run',
  h('div.split',
    h('h2', `${STEPS[run.step]} `, h(`span.badge.${TONES[run.state]}`, run.state)),
    run.state === 'running' && button('Stop', () => stop(run))),
  h('p.faint', `From ${run.settings.from}, by ${run.user}, ${dateAndTime(run.started_at)}`),
  run.state === 'running' && h('div.split',
    h('progress', { 'aria-label': 'Progress' }, run.total > 0 && { value: run.moved, max: run.total }),
    run.total > 0 && `${count(run.moved)} of ${plural(run.total, 'message')}`),
  run.error && problem(run.error),
  run.report && reportParts(run, run.report).map(part => part && h('div', part))));

/** @param {Api.MigrationRun} run */
const stop = run => confirm(`Stop ${STEPS[run.step]}`,
  'What the step has done stays done, and a bridge that it has set going goes on moving messages. You can run any step afterwards.',
  'Stop', () => call('DELETE', path`migration/runs/${run.id}`).then(() => 'The step is stopping'));

/** @param {Api.MigrationRun} run @param {Api.MigrationReport} report */
function reportParts({ step, settings }, report) {
  const summary = report.carries_over ?? report.copied;
  return [
    Boolean(report.obstacles?.length) && problem(`Start would be refused:\n${report.obstacles?.join('\n')}`),
    report.rabbitmq_version && `RabbitMQ ${report.rabbitmq_version}, with AMQP at ${report.amqp}`,
    isAws(settings) && `AWS account ${report.account}, and the vhost ${report.vhost}`,
    bullets(step === 'plan' ? 'Carries over' : 'Copied', [summary ?? []].flat().filter(Boolean)),
    bullets('Joined', Object.entries(report.shared_queues ?? {}).map(([vhost, queues]) => `Vhost ${vhost}: ${plural(queues, 'shared queue')}`)),
    bullets('Differs', report.differs),
    bullets(step === 'abort' ? 'Stays on Quayside' : 'Cannot be carried over', report.cannot ?? report.not_carried_over),
    bullets('Notes', report.notes),
    bullets('Parked on Quayside', Object.entries(report.parked ?? {}).map(([queue, messages]) => `${queue}: ${plural(messages, 'message')}`)),
    report.queues && queueTable(report.queues),
    bullets('Proposed for SQS and SNS clients, after Start', report.proposals),
  ];
}

/** Has a column for each count that the queues have. @param {Api.ReportedQueue[]} queues */
function queueTable(queues) {
  const fields = /** @type {(keyof COUNTS)[]} */ (Object.keys(COUNTS)).filter(field => queues.some(queue => field in queue));
  /** @type {Column<Api.ReportedQueue>[]} */
  const columns = [
    ...(queues.some(queue => queue.vhost !== queues[0].vhost) ? [{ title: 'Vhost', cell: (/** @type {Api.ReportedQueue} */ queue) => nameCell(queue.vhost ?? '') }] : []),
    { title: 'Queue', cell: queue => nameCell(queue.name) },
  ];
  fields.forEach(field => columns.push({ title: COUNTS[field], cell: queue => countIfKnown(queue[field]) }));
  if (queues.some(queue => queue.last_error)) columns.push({ title: 'Last error', cell: queue => h('div.prose', queue.last_error) });
  return table({ columns, empty: 'No queues', limit: 500 }, queues);
}
