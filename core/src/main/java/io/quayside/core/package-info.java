/**
 * Quayside's core: queues, exchanges, leases, users and the journal. It knows no protocol and no socket.
 * {@link io.quayside.core.Broker} is the way in.
 */
@NullMarked
package io.quayside.core;

import org.jspecify.annotations.NullMarked;
