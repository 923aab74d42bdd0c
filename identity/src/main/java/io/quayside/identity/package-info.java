/**
 * Starts the identity providers that a server is configured with. Uses the core's access package, and knows no messaging
 * protocol.
 */
@NullMarked
package io.quayside.identity;

import org.jspecify.annotations.NullMarked;
