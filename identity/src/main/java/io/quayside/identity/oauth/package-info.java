/**
 * OAuth 2 and OpenID Connect: issuers' keys, access tokens, and the console's code flow. Calls only the issuers that the
 * server's options name, and the URLs that they publish.
 */
@NullMarked
package io.quayside.identity.oauth;

import org.jspecify.annotations.NullMarked;
