// The frame around the pages: the navigation, the choice of vhost, and the notices.
import { get, hasToken, isCutOff, issuedTokens, logOut, messageOf, needsLogin, path } from './api/client.js';
import { askToLogInAgain, brand, showAlone, showLogin } from './frame/login.js';
import { Page } from './frame/page.js';
import { readAddress, sectionsFor } from './frame/sections.js';
import { endLogin, finishLogin } from './frame/sso.js';
import { applyTheme, switchTheme } from './frame/theme.js';
import { focus, h, update, valueOf } from './ui/dom.js';
import { timeOfDay } from './ui/format.js';
import { tell } from './ui/forms.js';
import { button, linkButton, problem } from './ui/parts.js';

const NOTICE_MILLIS = 6000;
const VHOSTS_PAUSE_MILLIS = 10_000;
const NO_RIGHTS = { configure: false, write: false, read: false };

const navigation = h('nav', { 'aria-label': 'Sections' });
const serverName = h('span.server-name');
const vhostChoice = h('div');
const banner = h('p.problem.banner', { role: 'alert' });
const notice = h('p.notice', { role: 'status' });
const content = h('div.page');

/** @type {Api.Identity | null} */
let user = null;
/** @type {Page | undefined} */
let page;
/** @type {Api.VhostRights[]} */
let vhosts = [];
let noticeTimer = 0;

async function start() {
  page?.close();
  try {
    [user, vhosts] = await Promise.all([get('whoami'), get('rights')]);
  } catch (error) {
    user = null;
    // A token that the issuer gave, but that does not let its user in, would otherwise look like no login at all.
    const hasEnded = needsLogin(error) && !issuedTokens();
    return showLogin(start, hasToken() ? (hasEnded ? 'Your session has ended.' : messageOf(error)) : undefined);
  }
  document.body.replaceChildren(
    button('Skip to the page', () => focus(content, 'h1'), { class: 'skip' }),
    h('aside', h('div', brand(), serverName), vhostChoice, navigation, h('footer', h('span', user?.name), button('Theme', switchTheme), button('Log out', leave))),
    h('main', banner, content),
    notice);
  await showPage();
}

async function leave() {
  page?.close();
  user = null;
  showAlone(h('p', { role: 'status' }, 'Logging out…'));
  const failure = await (issuedTokens() ? endLogin() : logOut()).then(() => '', messageOf);
  await showLogin(start, failure && `This tab is logged out, but the server has not ended its token: ${failure}`);
}

async function showPage() {
  page?.close();
  const wanted = readAddress();
  if (wanted.vhost && !vhosts.some(each => each.name === wanted.vhost)) vhosts = await get('rights').catch(() => vhosts);
  if (!user) return;
  // The address may have changed again meanwhile.
  const address = readAddress();
  const vhost = vhosts.find(each => each.name === address.vhost) ?? vhosts.find(each => each.name === '/') ?? vhosts.at(0);
  const sections = sectionsFor(user, Boolean(vhost));
  const section = sections.find(each => each.key === address.section) ?? sections[0];
  const refusal = (address.section && address.section !== section.key && `There is no page '${address.section}' that you may see.`)
    || (address.vhost && address.vhost !== vhost?.name && `There is no vhost '${address.vhost}' that you may use.`);
  if (refusal) {
    history.replaceState(null, '', path`#/${section.key}/${vhost?.name ?? ''}`);
    showNotice(refusal);
  }

  page?.close();
  document.querySelectorAll('dialog').forEach(dialog => dialog.close());
  const shown = new Page({ ...readAddress(), vhost: vhost?.name ?? '' }, user, vhost ?? NO_RIGHTS, showProblem);
  page = shown;
  update(navigation, sections.map(each => h('a', { href: path`#/${each.key}/${shown.vhost}`, 'aria-current': each === section && 'page' }, each.title)));
  showVhosts(section.key, shown.vhost);
  document.title = `${shown.name || section.title} · Quayside`;
  showProblem();
  content.replaceChildren(...h('div', ((shown.name && section.one) || section.all)(shown)).childNodes);
  if (!vhostChoice.contains(document.activeElement)) focus(content, 'h1');
  shown.live('div', async () => {
    const [rights, { name }] = await Promise.all([get('rights'), get('cluster-name')]);
    vhosts = rights;
    update(serverName, name);
    if (page === shown) showVhosts(section.key, shown.vhost);
  }, () => VHOSTS_PAUSE_MILLIS);
  shown.refresh();
}

/** @param {string} section @param {string} chosen */
function showVhosts(section, chosen) {
  const options = [...new Set([...vhosts.map(each => each.name), chosen])].map(value => h('option', { value, 'data-key': value }, value));
  const account = vhosts.find(each => each.name === chosen)?.aws_account;
  update(vhostChoice, chosen
    ? h('label', h('span', 'Vhost'), h('select', { onchange: event => (location.hash = path`/${section}/${valueOf(event)}`) }, options))
    : h('span.account', 'You have no permissions in any vhost.'), account && h('span.account', `AWS account ${account}`));
  Object.assign(vhostChoice.querySelector('select') ?? {}, { value: chosen });
}

/** @param {{error: unknown, shownAt: number}} [trouble] */
function showProblem(trouble) {
  if (needsLogin(trouble?.error)) return logInAgain('ended');
  // A dialog would be in the way if the cluster is back in a moment.
  const offer = isCutOff(trouble?.error) && ['. ', linkButton('Log in', () => logInAgain('cutOff'))];
  update(banner, trouble && [messageOf(trouble.error), offer, trouble.shownAt > 0 && `\nWhat is dimmed dates from ${timeOfDay(trouble.shownAt)}.`]);
}

/** @param {'ended' | 'cutOff'} reason */
function logInAgain(reason) {
  const name = user?.name ?? '';
  askToLogInAgain(name, reason, async () => ((await get('whoami')).name === name ? page?.refresh() : start()));
}

/** @param {string} text */
function showNotice(text) {
  update(notice, text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => update(notice), NOTICE_MILLIS);
}

addEventListener('hashchange', showPage);
addEventListener('visibilitychange', () => document.hidden || page?.refresh());
addEventListener('changed', event => {
  showNotice(/** @type {CustomEvent<string>} */ (event).detail);
  page?.refresh();
});
// A button's action has failed. A mistake in the console's own code also goes on to the browser's log.
addEventListener('unhandledrejection', event => {
  if (!(event.reason instanceof TypeError)) event.preventDefault();
  if (needsLogin(event.reason)) logInAgain('ended');
  else tell('That did not work', problem(messageOf(event.reason)));
});
addEventListener('keydown', event => {
  if (event.key === '/' && !(event.target instanceof Element && event.target.closest('input, textarea, select, dialog'))) {
    event.preventDefault();
    focus(content, '.filter');
  }
});
applyTheme();
finishLogin().then(start, error => showLogin(start, messageOf(error)));
