/** Connections, channels and consumers of every protocol. It may touch {@code api}, {@code api.node} and {@code http}. */
@NullMarked
package io.quayside.admin.api.clients;

import org.jspecify.annotations.NullMarked;
