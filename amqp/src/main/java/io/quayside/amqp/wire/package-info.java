/**
 * What both versions of AMQP need of a socket.
 */
@NullMarked
package io.quayside.amqp.wire;

import org.jspecify.annotations.NullMarked;
