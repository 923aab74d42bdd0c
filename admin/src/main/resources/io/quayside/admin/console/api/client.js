// Calls the management API. The login is a token in this tab's storage, so no cookie goes with another site's request.

const TOKEN = 'quayside.token';
const ISSUED = 'quayside.issued';

export class ApiError extends Error {
  /** @param {string} reason @param {number} status 0 if the server did not answer */
  constructor(reason, status) {
    super(reason);
    this.status = status;
    this.needsLogin = status === 401 && reason.startsWith('Log in');
    this.isCutOff = status === 503 && reason.endsWith('Log in again with a password');
  }
}

/** @param {unknown} error */
export const needsLogin = error => error instanceof ApiError && error.needsLogin;

/** The node has lost its cluster. It takes the present login again when the cluster is back, and a new one at once. @param {unknown} error */
export const isCutOff = error => error instanceof ApiError && error.isCutOff;

/** @param {unknown} error */
export const messageOf = error => (error instanceof Error ? error.message : String(error));

/** For `catch`: gives null if there is no such resource. @param {unknown} error */
export function nullIfMissing(error) {
  if (error instanceof ApiError && error.status === 404) return null;
  throw error;
}

/**
 * A template tag that percent-encodes the values put into a path.
 * @param {TemplateStringsArray} texts
 * @param {(string | number | boolean)[]} values
 */
export const path = (texts, ...values) => String.raw({ raw: texts }, ...values.map(encodeURIComponent));

/** Keeps every digit of a 64-bit number, such as an id in a header, for when it is shown or sent back. @param {string} json */
export const parseJson = json =>
  JSON.parse(json, (key, value, /** @type {{source?: string}=} */ context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && context?.source ? JSON.rawJSON(context.source) : value);

/** @param {string} method @param {string} url @param {unknown} body @param {Record<string, string>} headers */
async function request(method, url, body, headers) {
  const response = await fetch(url, {
    method,
    body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
    credentials: 'omit',
    cache: 'no-store',
    headers: { ...headers, 'Content-Type': 'application/json', 'X-Requested-With': 'console' },
  }).catch(() => {
    throw new ApiError('The server does not answer.', 0);
  });
  if (response.ok) return response;
  // A proxy's error page is not JSON.
  const refusal = await response.json().catch(() => ({}));
  throw new ApiError(refusal.reason ?? `The server answered with status ${response.status}.`, response.status);
}

/** @param {Response} response @returns {Promise<any>} */
const readJson = response => response.text().then(text => text && parseJson(text));

/**
 * A call that needs no login.
 * @param {string} method
 * @param {string} url
 * @param {unknown} [body]
 * @param {Record<string, string>} [headers]
 */
export const send = (method, url, body, headers = {}) => request(method, url, body, headers).then(readJson);

/** @param {string} method @param {string} url @param {unknown} [body] @param {Record<string, string>} [headers] */
async function requestAsUser(method, url, body, headers = {}) {
  // A browser would resolve such a name as a relative path, and the call would reach another resource.
  if (/\/\.\.?(\/|\?|$)/.test(url)) throw new Error('A browser cannot ask for a name that is one or two dots. The command line can.');
  const token = sessionStorage.getItem(TOKEN);
  const attempt = () => request(method, `api/${url}`, body, { ...headers, Authorization: `Bearer ${sessionStorage.getItem(TOKEN) ?? ''}` });
  return attempt().catch(async error => {
    if (!needsLogin(error) || !issuedTokens()?.refresh_token) throw error;
    // Another call may have renewed the token meanwhile.
    if (sessionStorage.getItem(TOKEN) === token) await renewTokens();
    return attempt();
  });
}

/**
 * @param {string} method
 * @param {string} url relative to `api/`
 * @param {unknown} [body]
 * @param {Record<string, string>} [headers]
 */
export const call = (method, url, body, headers) => requestAsUser(method, url, body, headers).then(readJson);

/** @param {string} url */
export const get = url => call('GET', url);

/**
 * The server refuses if a new resource exists already, or an edited one has been deleted.
 * @param {string} url
 * @param {unknown} body
 * @param {boolean} isNew
 */
export const save = (url, body, isNew) => call('PUT', url, body, { [isNew ? 'If-None-Match' : 'If-Match']: '*' });

/**
 * Saves a response as a file.
 * @param {string} url
 * @param {string} fileName
 */
export async function download(url, fileName) {
  const href = URL.createObjectURL(await (await requestAsUser('GET', url)).blob());
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

/** @param {string} name @param {string} password */
export async function logIn(name, password) {
  const basic = btoa(String.fromCodePoint(...new TextEncoder().encode(`${name}:${password}`)));
  const session = await send('POST', 'api/session', undefined, { Authorization: `Basic ${basic}` });
  forgetTokens();
  sessionStorage.setItem(TOKEN, session.token);
}

/** Null after a login by password. @returns {{refresh_token?: string, id_token?: string} | null} */
export const issuedTokens = () => JSON.parse(sessionStorage.getItem(ISSUED) ?? 'null');

/** Trades a code or a refresh token. An issuer may answer a refresh with only a new access token. @param {object} grant */
export async function requestTokens(grant) {
  const issued = await send('POST', 'oauth/token', grant);
  const earlier = issuedTokens();
  sessionStorage.setItem(TOKEN, issued.access_token);
  sessionStorage.setItem(ISSUED, JSON.stringify({
    refresh_token: issued.refresh_token ?? earlier?.refresh_token,
    id_token: issued.id_token ?? earlier?.id_token,
  }));
}

/** @type {Promise<void> | null} */
let renewal = null;

/** Calls share one renewal, because an issuer may honour a refresh token only once. */
function renewTokens() {
  renewal ??= requestTokens({ refresh_token: issuedTokens()?.refresh_token })
    .catch(error => {
      if (needsLogin(error)) forgetTokens();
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
    if (!needsLogin(error)) throw error;
  });
}
