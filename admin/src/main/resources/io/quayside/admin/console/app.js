// The frame around the pages: the login, the navigation, and the address that says which page is shown.
import { get, issuedTokens, logIn, logOut, path } from './api.js';
import { audit } from './audit.js';
import { bridges } from './bridges.js';
import { migration } from './migration.js';
import { cluster } from './cluster.js';
import { connections } from './connections.js';
import { h, update } from './dom.js';
import { exchange, exchanges } from './exchanges.js';
import { field, form } from './forms.js';
import { limits } from './limits.js';
import { map } from './map.js';
import { memory } from './memory.js';
import { overview } from './overview.js';
import { Page } from './page.js';
import { button } from './parts.js';
import { policies } from './policies.js';
import { queue } from './queue.js';
import { queues } from './queues.js';
import { routeTester } from './route.js';
import { beginLogin, endLogin, finishLogin, isOffered } from './sso.js';
import { transactions } from './transactions.js';
import { users } from './users.js';

const SECTIONS = new Map(Object.entries({
  overview: { title: 'Overview', all: overview },
  map: { title: 'Map', all: map },
  queues: { title: 'Queues', all: queues, one: queue },
  exchanges: { title: 'Exchanges', all: exchanges, one: exchange },
  route: { title: 'Route tester', all: routeTester },
  connections: { title: 'Connections', all: connections },
  transactions: { title: 'Transactions', all: transactions },
  bridges: { title: 'Bridges', all: bridges, one: migration, needs: 'monitoring' },
  cluster: { title: 'Cluster', all: cluster, needs: 'monitoring', clustered: true },
  memory: { title: 'Memory', all: memory, needs: 'monitoring' },
  policies: { title: 'Policies', all: policies },
  limits: { title: 'Limits', all: limits },
  users: { title: 'Users', all: users, needs: 'administrator' },
  audit: { title: 'Audit', all: audit, needs: 'administrator' },
}));
const THEME = 'quayside.theme';

const navigation = h('nav', { 'aria-label': 'Sections' });
const vhostChoice = h('select', { onchange: event => (location.hash = path`/${place().section}/${event.target.value}`) });
const problem = h('p.problem', { role: 'alert' });
const notice = h('p.notice', { role: 'status' });
const content = h('div.page');
let user, page, noticeTimer;
let vhosts = [];
let accountIds = new Map();
const accountId = h('span.account');

const brand = () => h('div.brand', h('img', { src: 'console/icon.svg', alt: '' }), 'Quayside');

function place() {
  const [, section, vhost, name] = location.hash.split('/').map(decodeURIComponent);
  return { section: SECTIONS.has(section) ? section : 'overview', vhost: vhost ?? vhosts[0] ?? '/', name };
}

async function start() {
  page?.close();
  user = null;
  try {
    const identity = await get('whoami');
    accountIds = new Map((await get('vhosts?columns=name,aws_account')).map(vhost => [vhost.name, vhost.aws_account]));
    vhosts = [...accountIds.keys()];
    user = identity;
  } catch (error) {
    // A token that the issuer gave, but that does not let its user in, would otherwise look like no login at all.
    return showLogin(issuedTokens() && error.message);
  }
  document.body.replaceChildren(
    button('Skip to the page', () => content.querySelector('h1').focus(), { class: 'skip' }),
    h('aside', brand(), h('div', h('label', h('span', 'Vhost'), vhostChoice), accountId), navigation,
      h('footer', h('span', user.name), button('Theme', switchTheme), button('Log out', leave))),
    h('main', problem, content),
    notice);
  showPage();
}

async function leave() {
  page?.close();
  user = null;
  document.body.replaceChildren(h('main.login', h('div.card', brand(), h('p', { role: 'status' }, 'Logging out…'))));
  const failure = await (issuedTokens() ? endLogin() : logOut()).catch(error => error);
  await showLogin(failure && `This tab is logged out, but the server has not ended its token: ${failure.message}`);
}

async function showLogin(why) {
  const singleSignOn = (await isOffered()) && form([], h('button.primary', 'Single sign-on'), beginLogin);
  const fields = [
    field('User', 'user', { autocomplete: 'username', required: true }),
    field('Password', 'password', { type: 'password', autocomplete: 'current-password' }),
  ];
  document.body.replaceChildren(h('main.login', h('div.card', brand(), singleSignOn, form(fields, h(singleSignOn ? 'button' : 'button.primary', 'Log in'), async values => {
    await logIn(values.user, values.password).catch(error => {
      throw error.needsLogin ? new Error('Wrong user or password. The guest logs in only from the server itself, at localhost and with no proxy.') : error;
    });
    await start();
  }))));
  if (why) update(document.querySelector('.problem'), why);
  document.querySelector(singleSignOn ? 'button' : 'input').focus();
}

function showPage() {
  if (!user) return;
  const { section, vhost, name } = place();
  const { title, all, one } = SECTIONS.get(section);
  page?.close();
  document.querySelectorAll('dialog').forEach(dialog => dialog.close());
  page = new Page({ vhost, name, user, report });
  update(navigation, [...SECTIONS].filter(([, each]) => (!each.needs || page.may(each.needs)) && (!each.clustered || user.clustered)).map(([key, each]) =>
    h('a', { href: path`#/${key}/${vhost}`, 'aria-current': key === section && 'page' }, each.title)));
  update(vhostChoice, [...new Set([...vhosts, vhost])].map(value => h('option', { value }, value)));
  vhostChoice.value = vhost;
  accountId.textContent = accountIds.has(vhost) ? `AWS account ${accountIds.get(vhost)}` : '';
  document.title = `${name ?? title} · Quayside`;
  report();
  content.replaceChildren(...(name && one ? one : all)(page));
  if (document.activeElement !== vhostChoice) content.querySelector('h1').focus();
  page.refresh();
}

function report(error) {
  if (error?.needsLogin) start();
  else update(problem, error?.message);
}

function switchTheme() {
  const isDark = (localStorage.getItem(THEME) ?? (matchMedia('(prefers-color-scheme: dark)').matches && 'dark')) === 'dark';
  localStorage.setItem(THEME, isDark ? 'light' : 'dark');
  applyTheme();
}

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? '';
}

addEventListener('hashchange', showPage);
addEventListener('visibilitychange', () => document.hidden || page?.refresh());
addEventListener('changed', event => {
  update(notice, event.detail);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => update(notice), 6000);
  page.refresh();
});
addEventListener('keydown', event => {
  if (event.key === '/' && !event.target.matches('input, textarea, select')) {
    event.preventDefault();
    content.querySelector('.filter')?.focus();
  }
});
applyTheme();
finishLogin().then(start, error => showLogin(error.message));
