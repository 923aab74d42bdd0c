// The login: as a page of its own, and as a dialog over a page whose session has ended.
import { get, logIn, needsLogin } from '../api/client.js';
import { focus, h } from '../ui/dom.js';
import { field } from '../ui/fields.js';
import { form, showDialog } from '../ui/forms.js';
import { problem } from '../ui/parts.js';
import { beginLogin, isOffered } from './sso.js';

export const brand = () => h('div.brand', h('img', { src: 'console/icon.svg', alt: '' }), 'Quayside');

/** @param {Content[]} content */
export const showAlone = (...content) => document.body.replaceChildren(h('main.login', h('div.card', brand(), content)));

/** @param {() => unknown} then @param {string} [name] */
async function loginForms(then, name) {
  const singleSignOn = (await isOffered()) && form([], h('button.primary', 'Single sign-on'), beginLogin);
  const fields = [
    field('User', 'user', { autocomplete: 'username', required: true, value: name }),
    field('Password', 'password', { type: 'password', autocomplete: 'current-password' }),
  ];
  return [singleSignOn, form(fields, h(singleSignOn ? 'button' : 'button.primary', 'Log in'), async ({ user, password }) => {
    await logIn(user, password).catch(error => {
      throw needsLogin(error) ? new Error('Wrong user or password. The guest logs in only from the server itself, at localhost and with no proxy.') : error;
    });
    await then();
  })];
}

/** @param {() => unknown} then @param {string} [why] */
export async function showLogin(then, why) {
  showAlone(why && problem(why), await loginForms(then));
  focus(document, 'button, input');
}

const REASONS = {
  ended: ['Your session has ended', 'It has expired, or was ended by a logout or by a change to your user. Log in to go on where you were.'],
  cutOff: ['This node is cut off from its cluster', 'It cannot know whether your session was ended at another node. Log in to see what it still knows.'],
};

let isAsking = false;

/**
 * The page and any open form stay as they are beneath the dialog.
 * @param {string} name
 * @param {keyof typeof REASONS} reason
 * @param {() => unknown} then
 */
export async function askToLogInAgain(name, reason, then) {
  if (isAsking) return;
  isAsking = true;
  // A part of the page may report a refusal that it got before the latest login.
  if (reason === 'ended' && await get('whoami').then(() => true, () => false)) {
    isAsking = false;
    return;
  }
  const forms = await loginForms(async () => {
    await then();
    dialog.close();
  }, name);
  const [title, why] = REASONS[reason];
  const dialog = showDialog(title, () => h('div.fields', h('p', why), forms));
  dialog.addEventListener('close', () => (isAsking = false));
  focus(dialog, '[name=password]');
}
