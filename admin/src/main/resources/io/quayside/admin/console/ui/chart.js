// Line charts of the server's history. A line breaks where the history has a gap.
import { get } from '../api/client.js';
import { h, svg } from './dom.js';
import { count, timeOfDay } from './format.js';
import { tabs } from './parts.js';

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [560, 170, 40, 8, 20];
const short = new Intl.NumberFormat('en', { notation: 'compact' }).format;

/** @typedef {{label: string, seconds: number, step: number}} Range */
/** @typedef {{label: string, tone: string, details: Api.Details}} Series */
/** @typedef {{title: string, isRate?: boolean, series: Series[]}} Chart */

/** @type {Record<string, Range>} */
const RANGES = {
  minute: { label: '1 min', seconds: 60, step: 1 },
  minutes: { label: '10 min', seconds: 600, step: 1 },
  hour: { label: '1 hour', seconds: 3600, step: 5 },
  day: { label: '1 day', seconds: 86_400, step: 60 },
};

/** @param {Page} page @param {() => string} url ends with ? or & @param {(item: any) => Chart[]} charts */
export function historyCharts(page, url, charts) {
  const chosen = () => (Object.hasOwn(RANGES, page.parameter('range')) ? page.parameter('range') : 'minutes');
  const labels = Object.fromEntries(Object.entries(RANGES).map(([key, range]) => [key, range.label]));
  return h('div.charts',
    page.live('div', () => tabs('Time range', labels, chosen(), range => page.setParameters({ range }))),
    page.live('div.columns', async () => {
      const range = RANGES[chosen()];
      const item = await get(url() + ['lengths', 'msg_rates'].map(kind => `${kind}_age=${range.seconds}&${kind}_incr=${range.step}`).join('&'));
      return charts(item).map(chart => draw(chart, range));
    }, () => 1000 * RANGES[chosen()].step));
}

/** @param {Api.Stats} stats @param {Api.Depth} depth @returns {Chart[]} */
export const trafficCharts = (stats, depth) => [
  {
    title: 'Messages a second',
    isRate: true,
    series: [
      { label: 'In', tone: 'blue', details: stats.publish_details },
      { label: 'Out', tone: 'green', details: stats.deliver_get_details },
      { label: 'Again', tone: 'red', details: stats.redeliver_details },
    ],
  },
  {
    title: 'Depth',
    series: [
      { label: 'Ready', tone: 'blue', details: depth.messages_ready_details },
      { label: 'Leased', tone: 'green', details: depth.messages_unacknowledged_details },
      { label: 'Delayed', tone: 'plain', details: depth.messages_delayed_details },
    ],
  },
];

/**
 * The runs of samples that have no gap, the oldest first.
 * @param {Api.Sample[]} newestFirst
 * @param {number} step
 * @param {boolean} [isRate]
 */
function unbrokenRuns(newestFirst, step, isRate) {
  /** @type {Api.Sample[][]} */
  const runs = [];
  for (const each of newestFirst.toReversed()) {
    const run = runs.at(-1);
    if (run?.at(-1)?.timestamp === each.timestamp - 1000 * step) run.push(each);
    else runs.push([each]);
  }
  /** @param {Api.Sample[]} run */
  const rates = run => run.slice(1).map(({ timestamp, sample }, index) => ({ timestamp, sample: (sample - run[index].sample) / step }));
  return isRate ? runs.map(rates).filter(run => run.length) : runs;
}

/** @param {Chart} chart @param {Range} range */
function draw({ title, isRate, series }, { seconds, step }) {
  const lines = series.map(each => ({ ...each, runs: unbrokenRuns(each.details.samples ?? [], step, isRate) }));
  const all = lines.flatMap(line => line.runs.flat());
  const end = Math.max(Date.now() - 1000 * (step + 2), ...all.map(each => each.timestamp));
  const start = end - 1000 * seconds;
  const peak = Math.max(0, ...all.map(each => each.sample));
  const top = roundUp(peak);
  /** @param {number} time */
  const x = time => (LEFT + ((WIDTH - LEFT) * Math.max(0, time - start)) / (end - start)).toFixed(1);
  /** @param {number} value */
  const y = value => TOP + (HEIGHT - TOP - BOTTOM) * (1 - value / top);
  /** @param {Api.Sample[]} run */
  function drawRun(run) {
    // The first point is doubled, so that a run of one sample shows as a dot.
    const points = [run[0], ...run].map(each => `${x(each.timestamp)},${y(each.sample).toFixed(1)}`).join(' ');
    return [
      svg('polygon', { points: `${x(run[0].timestamp)},${y(0)} ${points} ${x(run[run.length - 1].timestamp)},${y(0)}` }),
      svg('polyline', { points }),
    ];
  }

  return h('section.card',
    h('div.split', h('h2', title),
      h('ul.legend', lines.map(line => h(`li.${line.tone}`, line.label, h('b', line.runs.length ? count(line.runs.flat().at(-1)?.sample ?? 0) : '–'))))),
    svg('svg.chart', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': `${title}, with a peak of ${count(peak)}` },
      [0, top / 2, top].map(value => [
        svg('line', { x1: LEFT, x2: WIDTH, y1: y(value), y2: y(value) }),
        svg('text', { x: LEFT - 8, y: y(value) + 4, 'text-anchor': 'end' }, short(value)),
      ]),
      ['start', 'middle', 'end'].map((anchor, index) => {
        const time = start + (index * (end - start)) / 2;
        return svg('text', { x: x(time), y: HEIGHT - 3, 'text-anchor': anchor }, timeOfDay(time));
      }),
      all.length === 0 && svg('text', { x: WIDTH / 2, y: HEIGHT / 3, 'text-anchor': 'middle' }, 'Nothing was recorded in this range'),
      lines.map(line => svg(`g.${line.tone}`, line.runs.map(drawRun)))));
}

/** Rounds up to a number whose half is round too. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return [2, 4, 6, 8].map(step => step * power).find(top => top >= value) ?? 10 * power;
}
