// The management API. The login is a token in this tab's storage, so no cookie goes with another site's request.

const TOKEN = 'quayside.token';
const ISSUED = 'quayside.issued';

/** A template tag that percent-encodes the values put into a path. */
export const path = (texts, ...values) => String.raw({ raw: texts }, ...values.map(encodeURIComponent));

export async function call(method, url, body) {
  // A browser would resolve such a name as a relative path, and the call would reach another resource.
  if (/\/\.\.?(\/|\?|$)/.test(url)) throw new Error('A browser cannot ask for a name that is one or two dots. The command line can.');
  const token = sessionStorage.getItem(TOKEN);
  const attempt = () => send(method, `api/${url}`, body, `Bearer ${sessionStorage.getItem(TOKEN) ?? ''}`);
  return attempt().catch(async error => {
    if (!error.needsLogin || !issuedTokens()?.refresh_token) throw error;
    // Another call may have renewed the token meanwhile.
    if (sessionStorage.getItem(TOKEN) === token) await renewTokens();
    return attempt();
  });
}

export async function send(method, url, body, authorization) {
  const response = await fetch(url, {
    method,
    body: body && JSON.stringify(body),
    credentials: 'omit',
    headers: { ...(authorization && { Authorization: authorization }), 'Content-Type': 'application/json', 'X-Requested-With': 'console' },
  }).catch(() => {
    throw new Error('The server does not answer.');
  });
  const text = await response.text();
  const answer = text && JSON.parse(text, keepLongNumbers);
  if (response.ok) return answer;
  throw Object.assign(new Error(answer.reason), { needsLogin: response.status === 401 && /^Log in/.test(answer.reason) });
}

/** A header may hold a 64-bit id, which a JavaScript number would round. */
const keepLongNumbers = (key, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;

export const get = url => call('GET', url);

export async function logIn(name, password) {
  const basic = btoa(String.fromCodePoint(...new TextEncoder().encode(`${name}:${password}`)));
  const session = await send('POST', 'api/session', undefined, `Basic ${basic}`);
  forgetTokens();
  sessionStorage.setItem(TOKEN, session.token);
}

/** The refresh token and the id token of a single sign-on, or null after a login by password. */
export const issuedTokens = () => JSON.parse(sessionStorage.getItem(ISSUED));

/** Trades a code or a refresh token. An issuer may answer a refresh with only a new access token. */
export async function requestTokens(grant) {
  const issued = await send('POST', 'oauth/token', grant);
  const earlier = issuedTokens();
  sessionStorage.setItem(TOKEN, issued.access_token);
  sessionStorage.setItem(ISSUED, JSON.stringify({
    refresh_token: issued.refresh_token ?? earlier?.refresh_token,
    id_token: issued.id_token ?? earlier?.id_token,
  }));
}

let renewal;

/** Calls share one renewal, because an issuer may honour a refresh token only once. */
function renewTokens() {
  renewal ??= requestTokens({ refresh_token: issuedTokens().refresh_token })
    .catch(error => {
      if (error.needsLogin) forgetTokens();
      throw error;
    })
    .finally(() => (renewal = null));
  return renewal;
}

export function forgetTokens() {
  sessionStorage.removeItem(TOKEN);
  sessionStorage.removeItem(ISSUED);
}

/** The tab forgets the token even if the server cannot revoke the token, in which case this throws. */
export async function logOut() {
  const ending = call('DELETE', 'session');
  forgetTokens();
  await ending.catch(error => {
    if (!error.needsLogin) throw error;
  });
}
