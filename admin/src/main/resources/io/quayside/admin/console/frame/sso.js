// Single sign-on: the browser's part of OAuth's authorization code flow, with PKCE.
import { forgetTokens, issuedTokens, requestTokens, send } from '../api/client.js';

const PENDING = 'quayside.pending-login';

const home = () => location.origin + location.pathname;
/** @param {Uint8Array} bytes */
const base64url = bytes => btoa(String.fromCharCode(...bytes)).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
const randomText = () => base64url(crypto.getRandomValues(new Uint8Array(32)));

/** @param {string} endpoint @param {Record<string, string | undefined>} parameters */
function goTo(endpoint, parameters) {
  const url = new URL(endpoint);
  Object.entries(parameters).forEach(([name, value]) => value && url.searchParams.set(name, value));
  location.assign(url);
}

export const isOffered = () => send('GET', 'oauth').then(answer => answer.enabled, () => false);

/** Leaves for the issuer's login page, which sends the browser back with a code. */
export async function beginLogin() {
  if (!isSecureContext) throw new Error('Single sign-on needs the console on https, or at localhost.');
  const client = await send('GET', 'oauth/client');
  const pending = { state: randomText(), verifier: randomText(), page: location.hash };
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(pending.verifier));
  sessionStorage.setItem(PENDING, JSON.stringify(pending));
  goTo(client.authorization_endpoint, {
    response_type: 'code',
    client_id: client.client_id,
    redirect_uri: home(),
    scope: client.scope,
    audience: client.audience,
    state: pending.state,
    code_challenge: base64url(new Uint8Array(digest)),
    code_challenge_method: 'S256',
  });
}

/** Does nothing unless the issuer has just sent the browser back. */
export async function finishLogin() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has('code') && !answer.has('error')) return;
  const pending = JSON.parse(sessionStorage.getItem(PENDING) ?? 'null');
  sessionStorage.removeItem(PENDING);
  history.replaceState(null, '', home() + (pending?.page ?? ''));
  // Without this check, another site could log the tab in as a user of its own choice.
  if (!pending || answer.get('state') !== pending.state) throw new Error('This tab did not begin that login. Try again.');
  if (answer.has('error')) throw new Error(`The identity provider refused: ${answer.get('error_description') ?? answer.get('error')}`);
  forgetTokens();
  await requestTokens({ code: answer.get('code'), code_verifier: pending.verifier, redirect_uri: home() });
}

/** Also ends the session at the issuer, which would otherwise log the next person in unasked. */
export async function endLogin() {
  const { id_token } = issuedTokens() ?? {};
  forgetTokens();
  const client = await send('GET', 'oauth/client');
  if (!client.end_session_endpoint) return;
  goTo(client.end_session_endpoint, { client_id: client.client_id, id_token_hint: id_token, post_logout_redirect_uri: home() });
}
